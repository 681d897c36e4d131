"""The staff pages that edit help articles, and import them from files and the shop's website."""

from __future__ import annotations

import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from config.lib.admin import ChangeOnlyAdmin, render_page, require
from config.lib.text_files import MEGABYTE, Unreadable
from orders.admin.imports import DETECT, ENCODINGS
from tickets.models import Article, Website

MAX_FILES = 100  # Django refuses a form with more
MESSAGES_SHOWN = 50
PAGE_WORDS = {
    r"use --encoding( to name its encoding)?": "choose its encoding under “More options”",
    r"Use --overwrite to replace it": "To replace it, tick the box under “More options”",
}
NEEDS = {
    "view": ["tickets.view_website"],
    "upload": ["tickets.add_article", "tickets.change_article"],
    "add": ["tickets.add_website", "tickets.add_article", "tickets.change_article"],
    "refresh": ["tickets.change_website"],
    "remove": ["tickets.delete_website", "tickets.delete_article"],
}


class UploadOptions(forms.Form):
    encoding = forms.ChoiceField(choices=[DETECT, *ENCODINGS.items()], required=False)
    overwrite = forms.BooleanField(required=False)


@admin.register(Article)
class ArticleAdmin(ModelAdmin):
    list_display = ["title", "published", "is_demo", "updated_at"]
    list_filter = ["published", "is_demo"]
    search_fields = ["title", "body", "other_ways_to_ask"]
    ordering = ["title"]
    readonly_fields = ["is_demo", "updated_at", "answers"]
    list_before_template = "articles/import_link.html"

    def answers(self, article: Article) -> str:
        if article.pk is None:
            return "None yet."
        url = f"{reverse('admin:agent_run_changelist')}?view=all&article={article.pk}"
        return format_html('<a class="link" href="{}">Every conversation that it answered</a>', url)


@admin.register(Website)
class WebsiteAdmin(ChangeOnlyAdmin):
    """The readers of HTML are slow to import, so each view imports them only when it must."""

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        _require(request, "view")
        if request.method != "POST":
            return self._start_page(request)
        return self._add(request) if "address" in request.POST else self._upload(request)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        _require(request, "view")
        if (website := self.get_object(request, object_id)) is None:
            messages.info(request, "That website has been removed.")
            response = redirect("admin:tickets_website_changelist")
            if "HX-Request" in request.headers:
                return HttpResponse(headers={"HX-Redirect": response.url})
            return response
        if request.method != "POST":
            return self._render(request, "website", original=website)
        from tickets.articles.website import sources

        if "remove" in request.POST:
            _require(request, "remove")
            with transaction.atomic():
                self.log_deletions(request, Website.objects.filter(pk=website.pk))
                count = sources.remove(website, with_articles=request.POST["remove"] == "articles")
            messages.success(request, f"{website} is no longer read. Articles deleted: {count}.")
            return redirect("admin:tickets_website_changelist")
        _require(request, "refresh")
        sources.refresh_soon(website)
        self.log_change(request, website, "Asked for a refresh.")
        return redirect(request.path)

    def _add(self, request: HttpRequest) -> HttpResponse:
        from tickets.articles.website import addresses, sources

        _require(request, "add")
        typed = request.POST["address"]
        try:
            website = sources.add(addresses.typed_address(typed))
        except Unreadable as problem:
            return self._start_page(request, address=typed, address_problem=problem)
        self.log_addition(request, website, "Asked for it to be read.")
        return redirect("admin:tickets_website_change", website.pk)

    def _upload(self, request: HttpRequest) -> HttpResponse:
        from tickets.articles.importer import import_uploads

        _require(request, "upload")
        options = UploadOptions(request.POST)
        if not (files := request.FILES.getlist("files")) or not options.is_valid():
            return self._start_page(request, problems=["Choose one or more files."])
        report = import_uploads(files, **options.cleaned_data)
        if report.problems:
            return self._start_page(request, options=options, problems=_for_page(report.problems))
        if report.changed:
            note = "Imported from an uploaded file."
            LogEntry.objects.log_actions(request.user.pk or 0, report.changed, CHANGE, note)
        messages.success(request, report.summary)
        for note in _for_page(report.notes):
            messages.warning(request, note)
        return redirect(request.path)

    def _start_page(self, request: HttpRequest, **context: object) -> HttpResponse:
        from tickets.articles import importer

        limits = {
            "files": MAX_FILES,
            "megabytes": importer.MAX_UPLOAD_BYTES // MEGABYTE,
            "document_megabytes": importer.MAX_DOCUMENT_BYTES // MEGABYTE,
            "articles": importer.MAX_ARTICLES,
        }
        context.setdefault("options", UploadOptions())
        websites = Website.objects.defer("report").order_by("address")
        return self._render(request, "import", websites=websites, limits=limits, **context)

    def _render(self, request: HttpRequest, page: str, **context: Any) -> HttpResponse:
        may = {action: request.user.has_perms(needs) for action, needs in NEEDS.items()}
        context["may"] = may
        return render_page(request, f"articles/{page}.html", "Import articles", context)


def _require(request: HttpRequest, action: str) -> None:
    require(request.user.has_perms(NEEDS[action]))


def _for_page(lines: list[str]) -> list[str]:
    """Return the first of the importer's messages, naming the page's options and not the flags."""
    for pattern, words in PAGE_WORDS.items():
        lines = [re.sub(pattern, words, line) for line in lines]
    more = len(lines) - MESSAGES_SHOWN
    return lines[:MESSAGES_SHOWN] + ([f"And {more:,} more."] if more > 0 else [])
