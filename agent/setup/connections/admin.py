"""The Shop basics, Model and Mail pages. They have no list, filter or history to show a secret."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables

from agent.models import MailSettings, ModelSettings, ShopBasics
from agent.setup.connections import checks, status
from agent.setup.connections.forms import BasicsForm, ConnectionForm, SettingsForm
from agent.setup.connections.mail_forms import MailboxForm, SenderForm, SendingForm
from agent.setup.connections.model_form import ModelForm
from agent.setup.connections.status import Status
from config.lib import outages
from config.lib.admin import ChangeOnlyAdmin, Page, page_urls, render_page, require
from config.lib.one_row import cached_settings
from orders.models import Outage, SiteSettings
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of

ON_HOLD = "This is a restored copy on hold, so it contacts no mail server. Nothing was tested."


@dataclass(frozen=True)
class Section:
    """A part of a page, with its own form, status and test."""

    name: str
    status: Callable[[], Status]
    form: type[SettingsForm]
    title: str = ""
    about: str = ""
    check: Callable[[User], checks.Result] | None = None
    source: str = ""  # of its outage
    rest: type[SettingsForm] | None = None  # what can be edited when the environment sets it

    def editable_form(self, now: Status) -> type[SettingsForm] | None:
        if self.check is None:
            return self.form
        if not settings.DESKHAND_SAVED_CONNECTIONS:
            return None
        return self.rest if now.variables else self.form


class SettingsPage(ChangeOnlyAdmin):
    SECTIONS: ClassVar[list[Section]]
    FOOTNOTE = ""

    def get_urls(self) -> list[URLPattern]:
        page_name = f"admin:agent_{self.opts.model_name}_changelist"
        pages: list[Page] = [
            ("", self.page, "changelist"),
            ("add/", self.add_view, "add"),  # which refuses
            ("<pk>/change/", lambda request, pk: redirect(page_name), "change"),
        ]
        return page_urls(self, pages)

    @method_decorator([sensitive_post_parameters(), sensitive_variables()])
    def page(self, request: HttpRequest) -> HttpResponse:
        may = self.has_change_permission if request.method == "POST" else self.has_view_permission
        require(may(request))
        if request.method != "POST":
            return self.show(request)
        section = {each.name: each for each in self.SECTIONS}.get(request.POST.get("section", ""))
        action = request.POST.get("action", "save")
        if section is None or action not in ("save", "remove", "test"):
            raise BadRequest
        if action != "test":
            if (kind := section.editable_form(section.status())) is None:
                messages.error(request, "The environment sets this, so nothing was changed.")
                return redirect(request.path)
            form = kind(SiteSettings.current(), request.POST)
            if action == "remove":
                self.remove(request, section, form)
            elif form.is_valid():
                self.save(request, section, form)
            else:
                return self.show(request, {section.name: form})
        if action != "remove":
            self.test(request, section)
        return redirect(request.path)

    @transaction.atomic
    def save(self, request: HttpRequest, section: Section, form: SettingsForm) -> None:
        form.save()
        if labels := [str(form.fields[name].label).lower() for name in form.changed_data]:
            Outage.clear(section.source)  # it was about the old settings
            self.log(request, section, f"Changed {', '.join(labels)}.")
        messages.success(request, "Saved.")

    @transaction.atomic
    def remove(self, request: HttpRequest, section: Section, form: SettingsForm) -> None:
        if isinstance(form, ConnectionForm) and section.status().is_set:
            form.remove()
            Outage.clear(section.source)
            self.log(request, section, "Removed the settings.")
            messages.success(request, "Removed.")

    def test(self, request: HttpRequest, section: Section) -> None:
        if section.check is None or not section.status().is_set:
            return
        if section.source in (status.SENDING, status.MAILBOX) and outages.is_on_hold():
            messages.warning(request, ON_HOLD)
            return
        result = section.check(staff_of(request))
        status.record_test(section.source, "" if result.works else result.text)
        if result.works:
            messages.success(request, result.text)
        else:
            messages.error(request, f"The test failed. {result.text}")

    def log(self, request: HttpRequest, section: Section, what: str) -> None:
        record(staff_of(request), self.model.current(), f"{section.title}: {what}".lstrip(": "))

    def show(
        self, request: HttpRequest, refused: dict[str, SettingsForm] | None = None
    ) -> HttpResponse:
        parts: list[dict[str, Any]] = []
        with cached_settings():
            for section in self.SECTIONS:
                now = section.status()
                kind = section.editable_form(now)
                blank = kind and kind(SiteSettings.current(), None)
                form = (refused or {}).get(section.name, blank)
                parts.append({"section": section, "status": now, "form": form})
        context = {
            "opts": self.opts,
            "parts": parts,
            "footnote": self.FOOTNOTE,
            "may_change": self.has_change_permission(request),
            "is_off": not settings.DESKHAND_SAVED_CONNECTIONS,
        }
        title = str(self.opts.verbose_name).capitalize()
        return render_page(request, "connections/page.html", title, context)


@admin.register(ShopBasics)
class ShopBasicsPage(SettingsPage):
    SECTIONS = [Section("basics", status.basics, BasicsForm)]


@admin.register(ModelSettings)
class ModelPage(SettingsPage):
    SECTIONS = [
        Section(
            "model",
            status.model,
            ModelForm,
            about="A model answers what the built-in playbooks and your articles do not settle. "
            "Customers' messages and order details are sent to it. Any server with OpenAI's API "
            "will do.",
            check=checks.check_model,
            source=status.MODEL,
        )
    ]


@admin.register(MailSettings)
class MailPage(SettingsPage):
    SECTIONS = [
        Section(
            "sending",
            status.sending,
            SendingForm,
            title="Sending (SMTP)",
            about="Replies and customers' sign-in codes go out through this server. The test sends "
            "you a mail.",
            check=checks.check_sending,
            source=status.SENDING,
            rest=SenderForm,
        ),
        Section(
            "mailbox",
            status.receiving,
            MailboxForm,
            title="Mailbox (IMAP)",
            about="Use a mailbox that is only for customers. Once it is saved, unread mail of the "
            "last 14 days is fetched, marked as read and answered.",
            check=checks.check_mailbox,
            source=status.MAILBOX,
        ),
    ]
    FOOTNOTE = (
        "Microsoft 365, and providers' APIs such as Postmark's or Mailgun's, are set in the "
        "environment and not here. The manual's page on email has the steps."
    )
