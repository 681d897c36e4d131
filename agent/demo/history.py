"""Makes the history, a part at a time. It sets the process's clock, so it needs one of its own."""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial

import time_machine
from django.db import transaction
from django.test import override_settings

from agent.deciders.router import warm_up
from agent.demo import acting, stories
from agent.demo.purchases import Purchase
from agent.models import DemoHistory
from agent.review.dashboard import summaries
from config.lib import jobs
from tickets.models import DeskSettings

ORDERS_IN_A_PART = 20
PAUSE_SECONDS = 0.1  # SQLite's longest sleep between tries for a lock, so that customers get it
CUT_OFF = {
    "OPENAI_API_KEY": "",
    "OPENAI_BASE_URL": "",
    "DESKHAND_PLAYBOOKS": True,
    "DESKHAND_ENCODER": False,
    "DESKHAND_TOOLS": [],
    "DESKHAND_EASYPOST_KEY": "",
    "DESKHAND_WEBHOOK_URL": "",
    "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
}


def make() -> None:
    """Go on from the last part that was made. While the agent is off or drafts, the rest waits."""
    history = DemoHistory.objects.filter(is_whole=False).first()
    if history is None:
        return
    parts = _parts(history.ends_at)
    with override_settings(**CUT_OFF):
        warm_up()
        while DeskSettings.current().agent == DeskSettings.Mode.ON and _make_next(parts):
            time.sleep(PAUSE_SECONDS)
    summaries.refresh(everything=True)


def _parts(end: datetime) -> list[Callable[[], None]]:
    quiet, scenes = stories.plan(end)
    batches = (quiet[n : n + ORDERS_IN_A_PART] for n in range(0, len(quiet), ORDERS_IN_A_PART))
    return [
        *(partial(_save, batch) for batch in batches),
        *(partial(acting.play, scene, end) for scene in scenes),
    ]


@transaction.atomic
def _make_next(parts: list[Callable[[], None]]) -> bool:
    """A part commits whole, so no worker sees a run, a parcel or a ticket that it could take up."""
    history = DemoHistory.objects.select_for_update().get()
    if history.parts_made < len(parts):
        parts[history.parts_made]()
        _delete_jobs(before=history.ends_at)
        history.parts_made += 1
    history.is_whole = history.parts_made >= len(parts)
    history.save()
    return not history.is_whole


def _save(purchases: list[Purchase]) -> None:
    for purchase in purchases:
        with time_machine.travel(purchase.arrives_at.timestamp()):
            purchase.save(purchase.arrives_at)


def _delete_jobs(before: datetime) -> None:
    """The database was empty until then, so whatever is older is the history's own."""
    for kind in jobs.kinds():
        kind._default_manager.filter(created_at__lt=before).delete()
