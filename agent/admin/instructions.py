from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator
from unfold.admin import ModelAdmin

from agent.evaluation.cases import instructions, views
from agent.models import Instructions
from tickets.inbox.views import staff_of


@admin.register(Instructions)
class InstructionsAdmin(ModelAdmin):
    """Every edit is a new version."""

    list_display = ["__str__", "standing", "begins", "note", "author", "created_at"]
    list_select_related = ["author"]
    list_per_page = 20
    list_before_template = "cases/instructions_intro.html"

    def standing(self, version: Instructions) -> str:
        if version == Instructions.in_use():
            return format_html('<span class="tag good">{}</span>', "In use")
        return "Only for replays" if version.is_trial else "Replaced"

    def begins(self, version: Instructions) -> str:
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
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (version := self.get_object(request, object_id)) is None:
            raise Http404
        if request.method == "POST":
            if not self.has_add_permission(request):
                raise PermissionDenied
            in_use = instructions.put_in_use(version, staff_of(request))
            messages.success(request, f"That text is in use, as version {in_use.pk}.")
            return redirect("admin:agent_instructions_change", in_use.pk)
        before = instructions.predecessor(version)
        return views.page(
            request,
            "cases/instructions.html",
            version,
            before=before,
            is_in_use=version == Instructions.in_use(),
            differences=instructions.differences(before.text if before else "", version.text),
        )

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
