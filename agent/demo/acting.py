"""Plays the customer and the member of staff in one scene. The agent plays itself."""

from datetime import datetime, timedelta

import time_machine
from django.contrib.auth.models import User

from agent.channels.terminal import answer
from agent.demo.purchases import Purchase
from agent.demo.stories import RETURNS_AFTER, Scene
from agent.models import Run
from orders.models import Order
from orders.statuses import OrderStatus
from tickets import ticketing
from tickets.conversations import services
from tickets.inbox import actions
from tickets.models import Conversation, Ticket

STAFF_LOGIN = "demo-history"
ANY_REPLY = "I have looked into this, and it is sorted out now."
TYPING = timedelta(seconds=40)


def play(scene: Scene, end: datetime) -> None:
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
            clock.shift(scene.staff_take)
            _see_to(services.lock(conversation.pk), story.staff)
    return conversation


def _see_to(conversation: Conversation, reply: str) -> None:
    tickets = list(conversation.tickets.unresolved())
    if not (tickets or conversation.needs_person):
        return
    staff, _ = User.objects.get_or_create(
        username=STAFF_LOGIN, defaults={"is_active": False, "password": "!"}
    )
    if reply or conversation.needs_person:
        actions.reply(conversation, staff, reply or ANY_REPLY)
        actions.resolve(conversation, staff)
    for ticket in tickets:
        ticketing.change(ticket, staff, owner=staff, status=Ticket.Status.RESOLVED)


def _deliver(purchase: Purchase, end: datetime) -> None:
    if not Order.objects.filter(number=purchase.number, status=OrderStatus.CANCELLED).exists():
        with time_machine.travel(purchase.arrives_at.timestamp()):
            purchase.save(end)
