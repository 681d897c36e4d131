"""The staff pages that list the mail that was sent and received."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import F, QuerySet
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from config.lib.admin import ReadOnlyAdmin, page_urls, require
from tickets.conversations import attachments
from tickets.mail import incoming
from tickets.mail.parser import Unreadable
from tickets.models import Attachment, IncomingMail, Mail


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    """The body is neither shown nor searched: it may hold the code that proves who someone is."""

    list_display = fields = ["to", "subject", "state", "done_at", "attempts", "error"]
    search_fields = ["to", "subject"]
    ordering = [F("done_at").desc(nulls_first=True)]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return False


class SetAside(admin.SimpleListFilter):
    title = "result"
    parameter_name = "aside"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [("yes", "Set aside")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.exclude(set_aside="") if self.value() else queryset


@admin.register(IncomingMail)
class IncomingMailAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "sender", "received", "result"]
    fields = ["sender", "subject", "received", "source", "result", "text", "files"]
    list_filter = [SetAside]
    list_select_related = ["message"]
    search_fields = ["sender", "subject"]
    ordering = ["-created_at"]
    actions = ["move_to_inbox"]

    @admin.display(ordering="created_at")
    def received(self, mail: IncomingMail) -> str:
        return date_format(timezone.localtime(mail.created_at), "DATETIME_FORMAT")

    def result(self, mail: IncomingMail) -> str:
        if mail.message:
            url = reverse("admin:tickets_conversation_change", args=[mail.message.conversation_id])
            return format_html('<a class="link" href="{}">In the inbox</a> {}', url, mail.set_aside)
        if mail.set_aside:
            return format_html('<span class="tag waiting">Set aside</span> {}', mail.set_aside)
        return f"Waiting to be processed. {mail.error}"

    @admin.display(description="Whole text")
    def text(self, mail: IncomingMail) -> str:
        text = "It cannot be shown. Download the original."
        with suppress(Unreadable):
            text = incoming.read(mail).whole_text
        return format_html('<div class="desk"><p class="written" dir="auto">{}</p></div>', text)

    def files(self, mail: IncomingMail) -> str:
        return render_to_string("email/files.html", {"mail": mail, "with_original": True})

    @admin.action(description="Move to the inbox, for a person to answer", permissions=["move"])
    def move_to_inbox(self, request: HttpRequest, mails: QuerySet[IncomingMail]) -> None:
        for mail in mails.exclude(set_aside=""):
            try:
                incoming.move_to_inbox(mail)
            except Unreadable as error:
                messages.error(request, f"{mail} was not moved. {error}")
            else:
                self.log_change(request, mail, "Moved to the inbox.")
                messages.success(request, f"{mail} is in the inbox.")

    def has_move_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("tickets.change_incomingmail")

    def get_urls(self) -> list[URLPattern]:
        routes = ("<uuid:mail_id>/original/", "<uuid:mail_id>/attachments/<int:index>/")
        downloads = page_urls(self, [(route, self.download, "download") for route in routes])
        return [*downloads, *super().get_urls()]

    def download(
        self, request: HttpRequest, mail_id: UUID, index: int | None = None
    ) -> FileResponse:
        """Serve a file as a download only, or a stranger's HTML would run in a staff session."""
        require(self.has_view_permission(request))
        mail = get_object_or_404(IncomingMail, pk=mail_id)
        if index is None:
            name, content = "original.eml", bytes(mail.original.content)
        elif index < len(mail.attachments):
            attachment = incoming.read(mail).attachments[index]
            name, content = attachment.name, attachment.content
        else:
            raise Http404
        file = Attachment(name=name, content=content, content_type="application/octet-stream")
        return attachments.download(file)
