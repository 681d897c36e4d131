from __future__ import annotations

import tempfile
from typing import Any

from django.contrib import admin, messages
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from agent.models import Privacy
from agent.privacy.person import BadAddress, Person
from agent.privacy.services import NOT_FOUND, erase, export, summarise
from config.lib.admin import ReadOnlyAdmin, render_page, require, viewed_object
from tickets.inbox.views import staff_of


@admin.register(Privacy)
class PrivacyAdmin(ReadOnlyAdmin):
    """Exports or erases one person's data. Their email is sent by POST, to stay out of logs."""

    def changelist_view(self, request: HttpRequest, *_: object) -> HttpResponseBase:
        require(self.has_view_permission(request))
        if request.method != "POST":
            return self.page(request)
        try:
            return self.act(request, Person.with_email(request.POST.get("email", "")))
        except BadAddress as error:
            return self.page(request, error=error)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponseBase:
        customer = viewed_object(self, request, object_id)
        return self.act(request, Person.of(customer))

    def act(self, request: HttpRequest, person: Person) -> HttpResponseBase:
        action = request.POST.get("action")
        if action == "export":
            file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
            export(person, file, staff_of(request))
            file.seek(0)
            return FileResponse(file, as_attachment=True, filename="customer-data.zip")
        if action == "erase":
            require(request.user.has_perm("agent.delete_privacy"))
            kept = erase(person, staff_of(request))
            messages.success(request, "Erased.")
            if kept:
                return self.page(request, kept=kept)
            return redirect("admin:agent_privacy_changelist")
        summary, not_found = summarise(person), NOT_FOUND.format(person.email)
        return self.page(
            request, person=person, summary=summary, not_found=not_found, asks=action == "ask"
        )

    def page(self, request: HttpRequest, **context: Any) -> HttpResponseBase:
        return render_page(request, "privacy/page.html", "Privacy", context | {"opts": self.opts})
