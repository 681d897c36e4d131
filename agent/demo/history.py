"""Makes the demo's history by playing sample conversations against the real agent.

It changes the process's clock, so it must run in a process of its own.
"""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

import time_machine
from django.contrib.auth.models import User
from django.db import transaction
from django.test import override_settings

from agent.channels.terminal import answer
from agent.deciders.router import warm_up
from agent.demo import stories
from agent.demo.stories import RETURNS_AFTER, Purchase, Scene
from agent.models import DemoHistory, Run
from agent.review.dashboard import summaries
from config.lib import jobs
from orders.changes import progress
from orders.models import Order, OrderChange
from orders.statuses import OrderStatus
from tickets import approvals, ticketing
from tickets.conversations import services
from tickets.inbox import actions
from tickets.models import Conversation, DeskSettings, Ticket

ORDERS_IN_A_PART = 20
PAUSE_SECONDS = 0.1  # long enough for a waiting customer's request to get SQLite's lock
STAFF_LOGIN = "demo-history"
ANY_REPLY = "I have looked into this, and it is sorted out now."
TYPING = timedelta(seconds=40)
OFFLINE_SETTINGS = {
    "OPENAI_API_KEY": "",
    "OPENAI_BASE_URL": "",
    "DESKHAND_SAVED_CONNECTIONS": False,
    "DESKHAND_PLAYBOOKS": True,
    "DESKHAND_ENCODER": False,
    "DESKHAND_TOOLS": [],
    "DESKHAND_EASYPOST_KEY": "",
    "DESKHAND_WEBHOOK_URL": "",
    "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
}


def make() -> None:
    """Makes the missing parts. It stops early if the agent is off or in draft mode."""
    history = DemoHistory.objects.filter(is_whole=False).first()
    if history is None:
        return
    parts = _parts(history.ends_at)
    with override_settings(**OFFLINE_SETTINGS):
        warm_up()
        while DeskSettings.current().agent == DeskSettings.Mode.ON and _make_next(parts):
            time.sleep(PAUSE_SECONDS)
    summaries.refresh(everything=True)


def _parts(end: datetime) -> list[Callable[[], None]]:
    other_orders, scenes = stories.plan(end)
    starts = range(0, len(other_orders), ORDERS_IN_A_PART)
    saves = [partial(_save, other_orders[start : start + ORDERS_IN_A_PART]) for start in starts]
    return [*saves, *(partial(play, scene, end) for scene in scenes)]


@transaction.atomic
def _make_next(parts: list[Callable[[], None]]) -> bool:
    """Makes one part in one transaction, so that workers never pick up its runs or tickets."""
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
    """Deletes the jobs that the history caused. The database held nothing real before `before`."""
    for kind in jobs.kinds().values():
        kind._default_manager.filter(created_at__lt=before).delete()


def play(scene: Scene, end: datetime) -> None:
    """Plays the customer and the member of staff in one scene."""
    story, purchase = scene.story, scene.purchase
    conversation = _visit(scene, scene.at, story.says)
    if story.rating:
        locked = services.lock(conversation.pk)
        locked.advance(rating=story.rating, rating_comment=story.comment)
        Run.take_rating(locked)
    if story.again:
        _visit(scene, scene.at + RETURNS_AFTER, story.again)
    if story.order != "large":
        _deliver(purchase, end)


def _visit(scene: Scene, at: datetime, messages: list[str]) -> Conversation:
    story, purchase = scene.story, scene.purchase
    blanks = {"order": purchase.number, "email": purchase.email, "item": purchase.items[0].lower()}
    with time_machine.travel(at.timestamp()) as clock:
        purchase.save(at)
        conversation = services.start_conversation("chat", "" if story.guest else purchase.email)
        conversation.advance(is_demo=True)
        for message in messages:
            answer(conversation, message.format(**blanks))
            clock.shift(TYPING)
        if not story.left_open:
            clock.shift(scene.staff_delay)
            _handle_as_staff(services.lock(conversation.pk), story.staff)
    return conversation


def _handle_as_staff(conversation: Conversation, reply: str) -> None:
    tickets = list(conversation.tickets.unresolved())
    if not (tickets or conversation.needs_person):
        return
    staff, _ = User.objects.get_or_create(
        username=STAFF_LOGIN, defaults={"is_active": False, "password": "!"}
    )
    for change in OrderChange.objects.filter(origin=conversation.pk):
        if change.its_kind.remedies:
            remedy = change.resolution or change.its_kind.remedies[0]
            change = approvals.decide(change, staff, approved=True, remedy=remedy)
        for stage in progress.next_stages(change)[-1:]:
            progress.move(change.pk, stage)
    if reply or conversation.needs_person:
        actions.reply(conversation, staff, reply or ANY_REPLY)
        actions.resolve(conversation, staff)
    for ticket in tickets:
        ticketing.change(ticket, staff, owner=staff, status=Ticket.Status.RESOLVED)


def _deliver(purchase: Purchase, end: datetime) -> None:
    if not Order.objects.filter(number=purchase.number, status=OrderStatus.CANCELLED).exists():
        with time_machine.travel(purchase.arrives_at.timestamp()):
            purchase.save(end)
