"""Records answers to proposed changes, and opens the task that each one leaves for staff."""

from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders import changes
from orders.changes.kinds import get_kind, get_store_kind
from orders.models import OrderChange, ShopPolicy, address_line
from orders.numbers import item_label
from orders.statuses import ChangeStatus
from tickets import from_conversations, ticketing
from tickets.conversations import services
from tickets.models import Conversation, Ticket

FOR_STAFF = (ChangeStatus.REQUESTED, ChangeStatus.TO_MAKE)


def answer(locked: Conversation, key: UUID, *, agreed: bool, now: datetime) -> OrderChange:
    change, leaves_work = changes.answer(key, agreed=agreed, now=now)
    if leaves_work:
        _follow_up(locked, change)
    return change


@transaction.atomic
def decide(change: OrderChange, staff: User, *, approved: bool, note: str = "") -> OrderChange:
    locked = services.lock(change.origin)  # before the order's lock, as a run takes them
    change, leaves_work = changes.decide(
        change.pk, staff, approved=approved, note=note, now=timezone.now()
    )
    if leaves_work:
        _follow_up(locked, change)
    return change


@transaction.atomic
def follow_up(key: str) -> None:
    """Opens the task for a change that its store has made, refused or contradicted."""
    change = OrderChange.objects.get(pk=key)
    if change.status not in changes.LEAVES_WORK:
        return
    # The retention period may have taken the conversation.
    origin = Conversation.objects.select_for_update().filter(pk=change.origin)
    _follow_up(origin.first(), change, "the store")


def task(change: OrderChange) -> str:
    """Returns what staff have to do about an agreed change."""
    if change.status == ChangeStatus.TO_MAKE:
        failed = change.trouble and f"Deskhand could not make it. {change.trouble} "
        store = change.order.store or "the store"
        to_do = get_store_kind(change.kind).store_task.format(store=store)
        return f"{change} is requested. {failed}{to_do} Then mark it made, under Approvals."
    if change.trouble:
        return (
            f"{change}: the customer was told that this is done. {change.trouble} "
            "Put it right, or tell them."
        )
    return f"{change} is agreed. {get_kind(change.kind).task}"


def details(change: OrderChange) -> str:
    items = ", ".join(item_label(item["name"], item["quantity"]) for item in change.items)
    amount = change.order.money(change.amount)
    resolution = change.resolution.replace("_", " ").capitalize()
    parts = [
        address_line(change.address) and f"To {address_line(change.address)}",
        resolution and f"{resolution} for {items or 'everything'}",
        change.wanted and f"Wanted instead: {change.wanted}",
        change.reason and f"Reason: {change.reason}",
        amount is not None and f"Amount: {amount} {change.order.currency}".strip(),
    ]
    if change.status == ChangeStatus.REQUESTED:
        parts.append(get_kind(change.kind).to_check(change, ShopPolicy.current()))
    return "".join(f"{part.rstrip('.')}. " for part in parts if part).strip()


def _follow_up(
    locked: Conversation | None, change: OrderChange, cause: str = "an agreed change"
) -> None:
    """Opens the change's one task, or reopens it if the change needs more work."""
    issue = f"{task(change)} {details(change)}".strip()
    facts = {"category": Ticket.Category.TASK, "order": change.order, "task_for": change}
    if ticket := Ticket.objects.filter(task_for=change).first():
        if issue not in ticket.issue:
            ticketing.change(ticket, cause, issue=f"{issue}\n\nEarlier: {ticket.issue}")
        ticketing.await_staff(ticket, cause)
    elif locked:
        from_conversations.new_ticket(locked, {"issue": issue, **facts}, cause, timezone.now())
    else:
        ticketing.create(Ticket(issue=issue, **facts), cause)
