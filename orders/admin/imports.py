from __future__ import annotations

from collections import Counter
from dataclasses import asdict

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from unfold.admin import ModelAdmin

from config.lib.text_files import MEGABYTE
from orders.admin import import_forms as forms
from orders.importers import uploads
from orders.importers.base import MAX_BYTES, Options
from orders.importers.order_files import summary
from orders.models import OrderImport
from orders.statuses import OrderStatus


@admin.register(OrderImport)
class OrderImportAdmin(ModelAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        self._require(self.has_view_permission(request))
        form = forms.UploadForm()
        if request.method == "POST":
            self._require(self._may_import(request))
            assert isinstance(request.user, User)
            if (form := forms.UploadForm(request.POST, request.FILES)).is_valid():
                return _page_of(uploads.receive(form.cleaned_data["file"], request.user))
        recent = OrderImport.objects.select_related("uploaded_by")[:20]
        limit = MAX_BYTES // MEGABYTE
        return self._render(request, "upload", form=form, recent=recent, megabytes=limit)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        self._require(self.has_view_permission(request))
        if (upload := self.get_object(request, object_id)) is None:
            raise Http404
        if not upload.is_draft:
            return self._progress(request, upload)
        self._require(self._may_import(request))
        if request.method != "POST":
            return self._preview(request, upload, Options(**upload.options))
        options = forms.posted_options(request.POST)
        if "start" in request.POST:
            uploads.start(upload, options)
            self.log_change(request, upload, "Started the import.")
        elif "discard" in request.POST:
            uploads.discard(upload)
        else:
            return self._preview(request, upload, options)
        return _page_of(upload)

    def _progress(self, request: HttpRequest, upload: OrderImport) -> HttpResponse:
        return self._render(
            request,
            "progress",
            original=upload,
            result=summary(Counter(upload.counts)),
            notes=forms.in_page_words(upload.notes),
            problems=forms.in_page_words(upload.problems),
        )

    def _preview(self, request: HttpRequest, upload: OrderImport, options: Options) -> HttpResponse:
        file = uploads.preview(upload, options)
        columns = list(forms.column_rows(file.check, options))
        words = {word: list(OrderStatus) for word in options.statuses}
        words |= upload.unknown_statuses | file.check.unknown_statuses
        was_refused = upload.problems and options == Options(**upload.options)
        problems = upload.problems if was_refused else file.check.listed_problems
        return self._render(
            request,
            "preview",
            original=upload,
            file=file,
            notes=forms.in_page_words(file.check.notes),
            problems=forms.in_page_words(problems),
            form=forms.OptionsForm(initial=asdict(options)),
            used=[column for column in columns if column["is_used"]],
            unused=[column for column in columns if not column["is_used"]],
            fields=forms.field_choices(),
            statuses=[(word, words[word], options.statuses.get(word)) for word in words],
            preview_rows=uploads.PREVIEW_ROWS,
        )

    def _render(self, request: HttpRequest, page: str, **context: object) -> HttpResponse:
        context |= {"title": "Import orders", "opts": self.opts}
        context |= {"may_import": self._may_import(request)}
        return render(
            request, f"imports/{page}.html", self.admin_site.each_context(request) | context
        )

    def _may_import(self, request: HttpRequest) -> bool:
        return request.user.has_perms(["orders.add_orderimport", "orders.change_order"])

    def _require(self, is_allowed: bool) -> None:
        if not is_allowed:
            raise PermissionDenied

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


def _page_of(upload: OrderImport) -> HttpResponse:
    return redirect("admin:orders_orderimport_change", upload.pk)
