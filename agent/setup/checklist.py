"""Tests the checklist's steps, and decides whether it "leads": whether managers land on it."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import Exists
from django.http import HttpRequest
from django.urls import reverse

from agent.demo.setup import own_conversations, own_orders
from agent.models import Setup
from agent.setup.steps import STEPS, Finding, Step
from config.lib.one_row import cached_settings

LABELS = {
    "todo": "To do",
    "working": "Under way",
    "failing": "Needs mending",
    "done": "Done",
    "skipped": "Skipped",
}


@dataclass(frozen=True)
class Row:
    step: Step
    finding: Finding
    is_skipped: bool

    @property
    def state(self) -> str:
        is_done = self.finding.state == "done"
        return "skipped" if self.is_skipped and not is_done else self.finding.state

    @property
    def label(self) -> str:
        return LABELS[self.state]

    @property
    def is_open(self) -> bool:
        return self.state not in ("done", "skipped")

    @property
    def links(self) -> list[tuple[str, str]]:
        links = [(words, reverse(page)) for words, page in self.step.pages.items()]
        if self.finding.link:
            words, page, pk = self.finding.link
            links.insert(0, (words, reverse(page, args=[pk])))
        return links


@dataclass(frozen=True)
class Checklist:
    rows: list[Row]
    is_leading: bool

    @property
    def open_rows(self) -> list[Row]:
        return [row for row in self.rows if row.is_open]

    @property
    def settled(self) -> int:
        return len(self.rows) - len(self.open_rows)


def current() -> Checklist:
    """Test every step. Once none is open, the checklist stops leading, whatever fails later."""
    setup = _stored()
    with cached_settings():
        rows = [Row(step, step.test(), step.name in setup.skipped) for step in STEPS]
    if setup.is_leading and not any(row.is_open for row in rows):
        put_away()
        return Checklist(rows, is_leading=False)
    return Checklist(rows, setup.is_leading)


def leads(request: HttpRequest) -> bool:
    """Tell whether this person lands on the checklist. The answer is kept for the request."""
    if not hasattr(request, "_setup_leads"):
        may_set_up = request.user.has_perm("agent.change_setup")
        vars(request)["_setup_leads"] = may_set_up and _is_leading()
    return bool(vars(request)["_setup_leads"])


@transaction.atomic
def skip(name: str, is_skipped: bool) -> bool:
    """Skip a step or take it up again. Return whether that changed anything."""
    setup = Setup.objects.select_for_update().get(pk=_stored().pk)
    if (name in setup.skipped) == is_skipped:
        return False
    setup.skipped = sorted({*setup.skipped} ^ {name})
    setup.save(update_fields=["skipped"])
    return True


def put_away() -> bool:
    return bool(Setup.objects.filter(pk=_stored().pk, is_leading=True).update(is_leading=False))


def _is_leading() -> bool:
    setup = Setup.current()
    return not settings.DESKHAND_DEMO and (setup.is_leading if setup.pk else not _is_in_use())


def _stored() -> Setup:
    if (setup := Setup.objects.filter(pk=1).first()) is None:
        setup, _ = Setup.objects.get_or_create(pk=1, defaults={"is_leading": not _is_in_use()})
    return setup


def _is_in_use() -> bool:
    """A shop that had orders and customers before anyone opened the checklist does not need it."""
    return own_orders().filter(Exists(own_conversations())).exists()
