"""The admin pages that upload an order or product file, preview it and show its progress."""

from __future__ import annotations

import re
from argparse import ArgumentTypeError
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from config.lib.admin import ChangeOnlyAdmin, render_page, require, viewed_object
from config.lib.text_files import MEGABYTE
from orders.catalogue.importers.columns import OFFERED
from orders.catalogue.importers.product_files import currency_code, shop_address
from orders.importers import uploads
from orders.importers.base import MAX_BYTES, Options
from orders.importers.checked_files import CheckedFile, summary
from orders.importers.columns import FIELDS
from orders.models import OrderImport, ProductImport
from orders.models.imports import Holds
from orders.statuses import OrderStatus

COLUMNS_SHOWN = 300  # Django refuses a form of more than 1,000 fields
DETECT = ("", "Tell from the file")
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "cp1258": "Vietnamese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
LABELS = {
    Holds.ORDERS: {"number": "Order number", "name": "Customer's name", "item_sku": "Item SKU"},
    Holds.PRODUCTS: {"id": "ID", "sku": "SKU", "url": "Link", "tracker": "Stock tracker"},
}
CONTROLS = {
    "date-order": "choose the date order",
    "decimal-mark": "choose the decimal mark",
    "encoding": "choose its encoding",
    "column": "choose its column",
    "status": "choose what it means",
    "currency": "enter the currency",
}
ADVICE = re.compile(rf"\buse --({'|'.join(CONTROLS)})\b.*?(?=\.?$)")
OTHER_COMMAND = re.compile(r"\buse import_(orders|products)\b")
FIELD_PATH = re.compile(r"(?<=[:;] )[a-z_]+(\.\w+)+(?=: )")  # such as items.0.unit_price


class UploadForm(forms.Form):
    file = forms.FileField(
        max_length=255,
        error_messages={
            "required": "Choose a file first.",
            "empty": "This file is empty. Export it again, and upload the new one.",
        },
    )

    def clean_file(self) -> object:
        file = self.cleaned_data["file"]
        if file.size > MAX_BYTES:
            raise forms.ValidationError(f"This file is larger than {MAX_BYTES // MEGABYTE} MB.")
        return file


class OptionsForm(forms.Form):
    date_order = forms.ChoiceField(
        choices=[DETECT, ("dmy", "Day first: 31/12"), ("mdy", "Month first: 12/31")], required=False
    )
    decimal_mark = forms.ChoiceField(
        choices=[DETECT, ("point", "Point: 1,234.50"), ("comma", "Comma: 1.234,50")], required=False
    )
    encoding = forms.ChoiceField(choices=[DETECT, *ENCODINGS.items()], required=False)
    skip_bad_rows = forms.BooleanField(required=False)
    overwrite = forms.BooleanField(required=False)
    currency = forms.CharField(required=False, widget=forms.TextInput({"size": 4}))
    shop_url = forms.CharField(required=False)

    def clean_currency(self) -> str:
        return self._read("currency", currency_code)

    def clean_shop_url(self) -> str:
        return self._read("shop_url", shop_address)

    def _read(self, name: str, read: Callable[[str], str]) -> str:
        try:
            return read(self.cleaned_data[name]) if self.cleaned_data[name] else ""
        except ArgumentTypeError as error:
            raise forms.ValidationError(f"{error}.") from error


def posted_options(form: OptionsForm) -> Options:
    """Read the preview's form. A column that staff did not change is posted as `auto`."""
    posted = form.data
    form.is_valid()
    columns = _prefixed(posted, "column:")
    return Options(
        columns={title: field for title, field in columns.items() if field != "auto"},
        statuses={word: status for word, status in _prefixed(posted, "status:").items() if status},
        **form.cleaned_data,
    )


def column_rows(file: CheckedFile[Any], holds: Holds) -> Iterator[dict[str, Any]]:
    places = file.columns.places if file.columns else {}
    fields = {place: field for field, place in places.items()}
    for place, title in enumerate(file.titles[:COLUMNS_SHOWN]):
        if title and title not in file.titles[:place]:
            field = fields.get(place, "")
            yield {
                "title": title,
                "place": place,
                "example": file.examples[place],
                "recognised": "" if title in file.options.columns else _label(field, holds),
                "chosen": file.options.columns.get(title, "auto"),
                "is_used": bool(field or file.options.columns.get(title)),
            }


def in_page_words(messages: Iterable[str]) -> list[str]:
    """Replace commands, options and field names with the words that the pages use."""

    def reworded(message: str) -> str:
        message = ADVICE.sub(lambda advice: f"{CONTROLS[advice[1]]} in the preview", message)
        message = OTHER_COMMAND.sub(r"upload it under Import \1", message)
        message = FIELD_PATH.sub(lambda path: re.sub(r"(\.\d+)?[._]", " ", path[0]), message)
        return re.sub(": (Input|String) should", ": it should", message)

    return [reworded(message) for message in messages]


def _label(field: str, holds: Holds) -> str:
    words = field.replace("ship_", "shipping ").replace("bill_", "billing ").replace("_", " ")
    return LABELS[holds].get(field) or re.sub(r"\bline(?=\d)", "address line ", words).capitalize()


def _prefixed(posted: Mapping[str, Any], prefix: str) -> dict[str, str]:
    names = (name for name in posted if name.startswith(prefix) and "\0" not in name + posted[name])
    return {name.removeprefix(prefix): posted[name] for name in names}


@admin.register(OrderImport)
class OrderImportAdmin(ChangeOnlyAdmin):
    holds = Holds.ORDERS
    offered_fields = list(FIELDS)
    needs = ["orders.add_orderimport", "orders.change_order"]

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        require(self.has_view_permission(request))
        form = UploadForm()
        if request.method == "POST":
            require(self._may_import(request))
            assert isinstance(request.user, User)
            if (form := UploadForm(request.POST, request.FILES)).is_valid():
                return _page_of(
                    uploads.receive(form.cleaned_data["file"], request.user, self.holds)
                )
        recent = OrderImport.objects.filter(holds=self.holds).select_related("uploaded_by")[:20]
        limit = MAX_BYTES // MEGABYTE
        return self._render(request, "upload", form=form, recent=recent, megabytes=limit)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        upload = viewed_object(self, request, object_id)
        if upload.holds != self.holds:  # Failed jobs and the activity log link to either kind here
            return _page_of(upload)
        if not upload.is_draft:
            return self._progress(request, upload)
        require(self._may_import(request))
        if request.method != "POST":
            options = Options(**upload.options)
            return self._preview(request, upload, options, OptionsForm(initial=asdict(options)))
        options = posted_options(form := OptionsForm(request.POST))
        if "start" in request.POST and form.is_valid():
            uploads.start(upload, options)
            self.log_change(request, upload, "Started the import.")
        elif "discard" in request.POST:
            uploads.discard(upload)
        else:
            return self._preview(request, upload, options, form)
        return _page_of(upload)

    def _progress(self, request: HttpRequest, upload: OrderImport) -> HttpResponse:
        return self._render(
            request,
            "progress",
            original=upload,
            result=summary(Counter(upload.counts)),
            notes=in_page_words(upload.notes),
            problems=in_page_words(upload.problems),
        )

    def _preview(
        self, request: HttpRequest, upload: OrderImport, options: Options, form: OptionsForm
    ) -> HttpResponse:
        file = uploads.preview(upload, options)
        columns = list(column_rows(file, self.holds))
        words = {word: list(OrderStatus) for word in options.statuses}
        words |= upload.unknown_statuses | file.unknown_statuses
        was_refused = upload.problems and options == Options(**upload.options)
        problems = upload.problems if was_refused else file.problems
        return self._render(
            request,
            "preview",
            original=upload,
            file=file,
            notes=in_page_words(file.notes),
            problems=in_page_words(problems),
            form=form,
            used=[column for column in columns if column["is_used"]],
            unused=[column for column in columns if not column["is_used"]],
            fields=[(field, _label(field, self.holds)) for field in self.offered_fields],
            statuses=[(word, words[word], options.statuses.get(word)) for word in words],
            preview_rows=uploads.PREVIEW_ROWS,
        )

    def _render(self, request: HttpRequest, page: str, **context: object) -> HttpResponse:
        context |= {"opts": self.opts, "may_import": self._may_import(request), "holds": self.holds}
        return render_page(request, f"imports/{page}.html", f"Import {self.holds}", context)

    def _may_import(self, request: HttpRequest) -> bool:
        return request.user.has_perms(self.needs)


@admin.register(ProductImport)
class ProductImportAdmin(OrderImportAdmin):
    holds = Holds.PRODUCTS
    offered_fields = OFFERED
    needs = ["orders.add_productimport", "orders.change_product"]


def _page_of(upload: OrderImport) -> HttpResponse:
    return redirect(upload.page, upload.pk)
