"""Says whether the model, mail and the shop's basics are set and working, with no network call."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from agent.channels.email import mailbox
from agent.deciders.model.client import configured_model
from agent.deciders.model.decider import OUTAGE
from config.lib import shop_time
from config.lib.encryption import Unreadable, unreadable
from config.lib.site_settings import SiteSettings, given
from orders.models import Outage
from tickets.mail import outbox, servers
from tickets.models import DeskSettings

MODEL, SENDING, MAILBOX = OUTAGE, outbox.SOURCE, mailbox.SOURCE  # as their outages are named

State = Literal["unset", "untested", "works", "failing"]


@dataclass(frozen=True)
class Status:
    state: State
    text: str  # one or more full sentences for staff
    variables: list[str] = field(default_factory=list)  # the environment's, if it sets this
    at: datetime | None = None  # when it was last tested, or began to fail

    @property
    def is_set(self) -> bool:
        return self.state != "unset"


def basics() -> Status:
    row, variables = SiteSettings.current(), given(shop_time.TIME_ZONE.name)
    name = DeskSettings.current().shop_name
    parts = {"name": name, "time zone": variables or row.time_zone, "currency": row.currency}
    if missing := [part for part, value in parts.items() if not value]:
        return Status("unset", f"Still to choose: the shop's {', '.join(missing)}.", variables)
    text = f"{name} keeps {shop_time.zone_name()} time and sells in {row.currency}."
    return Status("works", text, variables)


def model() -> Status:
    if (client := configured_model()) is None:
        return Status(
            "unset",
            "No model is set. The agent answers plain requests, and offers buttons for the rest.",
        )
    if isinstance(client.api_key, Unreadable):
        return Status("failing", unreadable("key", "Model"))
    names = [name for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL") if getattr(settings, name)]
    return _last_result(MODEL, f"The model is {client.name}.", names)


def sending() -> Status:
    if servers.environment_sends():
        names = given("DESKHAND_MAIL_PROVIDER") or ["EMAIL_URL"]
        return _last_result(SENDING, f"Mail is sent from {servers.sender()}.", names)
    if (server := servers.saved_smtp()) is None:
        return Status("unset", "No mail server is set, so customers get no codes and no mail.")
    if isinstance(server.password, Unreadable):
        return Status("failing", unreadable("password", "Mail"))
    return _last_result(SENDING, f"Mail is sent from {servers.sender()} by {server.host}.", [])


def receiving() -> Status:
    if (server := servers.imap()) is None:
        return Status("unset", "No mailbox is set, so none is checked for customers' mail.")
    if isinstance(server.password, Unreadable):
        return Status("failing", unreadable("password", "Mail"))
    names = [] if server.is_saved else ["IMAP_URL"]
    return _last_result(MAILBOX, f"Mail is fetched from {server.host}.", names)


@transaction.atomic
def record_test(source: str, fault: str) -> None:
    """Store a test's result. A failure is an outage, so the next successful use ends it."""
    row, _ = SiteSettings.objects.select_for_update().get_or_create(pk=1)
    row.last_tests[source] = {"of": _fingerprint(source), "at": timezone.now().isoformat()}
    row.save(update_fields=["last_tests"])
    if fault:
        Outage.report(source, fault)
    else:
        Outage.clear(source)


def _last_result(source: str, what: str, variables: list[str]) -> Status:
    if outage := Outage.objects.filter(source=source).first():
        return Status("failing", outage.cause, variables, outage.since)
    test = SiteSettings.current().last_tests.get(source)
    if test and test["of"] == _fingerprint(source):
        return Status("works", what, variables, datetime.fromisoformat(test["at"]))
    return Status("untested", f"{what} It has not been tested yet.", variables)


def _fingerprint(source: str) -> str:
    """Identifies the settings in use, so that a test of other settings does not count."""
    used: object = configured_model() if source == MODEL else servers.imap()
    if source == SENDING:
        environment = (settings.EMAIL_BACKEND, settings.EMAIL_HOST, settings.EMAIL_HOST_USER)
        used = servers.saved_smtp() or environment, servers.sender()
    return salted_hmac(source, repr(used), algorithm="sha256").hexdigest()[:16]
