"""Changes as the help desk sees them: a yes or a no, and the work that a yes leaves for staff."""

from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders import changes
from orders.models import OrderChange, address_line
from orders.statuses import ChangeKind
from tickets import reports, services
from tickets.models import Conversation, Ticket

LEFT_TO_DO = {
    ChangeKind.CANCELLATION: "If it was paid for, refund it.",
    ChangeKind.ADDRESS: "See that whoever packs it has the new address.",
    ChangeKind.RETURN: "Tell the customer how to send it back.",
}


def answer(locked: Conversation, key: UUID, *, agreed: bool, now: datetime) -> OrderChange:
    change, made = changes.answer(key, agreed=agreed, now=now)
    if made:
        _follow_up(locked, change)
    return change


@transaction.atomic
def decide(change: OrderChange, staff: User, *, approved: bool, note: str = "") -> OrderChange:
    locked = services.lock(change.origin)  # before the order's lock, as a run takes them
    change, made = changes.decide(
        change.pk, staff, approved=approved, note=note, now=timezone.now()
    )
    if made:
        _follow_up(locked, change)
    return change


def details(change: OrderChange) -> str:
    items = ", ".join(f"{item['quantity']} × {item['name']}" for item in change.items)
    amount = change.order.money(change.amount)
    parts = [
        address_line(change.address) and f"To {address_line(change.address)}",
        change.resolution and f"{change.resolution.capitalize()} for {items or 'everything'}",
        change.reason and f"Reason: {change.reason}",
        amount is not None and f"Amount: {amount} {change.order.currency}".strip(),
    ]
    return "".join(f"{part}. " for part in parts if part).strip()


def _follow_up(locked: Conversation, change: OrderChange) -> None:
    issue = f"{change} is agreed. {LEFT_TO_DO[ChangeKind(change.kind)]} {details(change)}"
    reports.open_ticket(locked, issue, Ticket.Category.CHANGE, change.order)
