"""The staff pages for the shop's instructions to the model: versions, changes and rollback."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator
from unfold.admin import ModelAdmin

from agent.admin import cases
from agent.models import Instructions
from config.lib.admin import require, viewed_object
from config.lib.differences import differences
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of


@admin.register(Instructions)
class InstructionsAdmin(ModelAdmin):
    """Saves every edit as a new version."""

    list_display = ["__str__", "status", "first_words", "note", "author", "created_at"]
    list_select_related = ["author"]
    list_per_page = 20
    list_before_template = "cases/instructions_intro.html"

    def status(self, version: Instructions) -> str:
        if version == Instructions.in_use():
            return format_html('<span class="tag good">{}</span>', "In use")
        return "Only for replays" if version.is_trial else "Replaced"

    def first_words(self, version: Instructions) -> str:
        return Truncator(version.text).chars(60)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, str]:
        start = self.get_object(request, request.GET.get("from", "")) or Instructions.in_use()
        return {"text": start.text if start else ""}

    def save_model(self, request: HttpRequest, obj: Instructions, form: Any, change: bool) -> None:
        obj.author, obj.text = staff_of(request), obj.text.replace("\r\n", "\n")
        obj.save()

    def response_add(self, request: HttpRequest, obj: Instructions, *_: object) -> HttpResponse:
        return redirect("admin:agent_instructions_change", obj.pk)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        version = viewed_object(self, request, object_id)
        if request.method == "POST":
            require(self.has_add_permission(request))
            in_use = put_in_use(version, staff_of(request))
            messages.success(request, f"That text is in use, as version {in_use.pk}.")
            return redirect("admin:agent_instructions_change", in_use.pk)
        before = Instructions.objects.filter(pk__lt=version.pk, is_trial=False).first()
        return cases.page(
            request,
            "cases/instructions.html",
            version,
            before=before,
            is_in_use=version == Instructions.in_use(),
            differences=differences(before.text if before else "", version.text),
        )

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


def put_in_use(version: Instructions, staff: User) -> Instructions:
    """Copies the version to a new one, so that the list shows which text was in use when."""
    in_use = Instructions.in_use()
    if in_use and in_use.text == version.text:
        return in_use
    note = f"{'From trial' if version.is_trial else 'Back to'} version {version.pk}."
    copy = Instructions.objects.create(text=version.text, note=note, author=staff)
    record(staff, copy, note)
    return copy
