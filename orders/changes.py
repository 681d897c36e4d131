"""A change's life: proposed, confirmed by the customer, approved if need be, and made."""

from datetime import datetime, timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from orders.models import Event, Order, OrderChange, ShopPolicy
from orders.rules import broken_rule, clash, needs_approval
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus, Rule

PROPOSAL_LIFE = timedelta(minutes=30)


def objection(change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
    return broken_rule(change.order, ChangeKind(change.kind), policy, now) or clash(change)


@transaction.atomic
def propose(change: OrderChange, now: datetime) -> None:
    """A conversation has one open proposal, so that a yes can mean only one thing."""
    earlier = OrderChange.objects.filter(origin=change.origin, status=ChangeStatus.PROPOSED)
    earlier.update(status=ChangeStatus.WITHDRAWN)
    change.customer_id = change.order.customer_id
    change.expires_at = now + PROPOSAL_LIFE
    change.save()


@transaction.atomic
def answer(key: UUID, *, agreed: bool, now: datetime) -> tuple[OrderChange, bool]:
    """The customer's yes or no. True if this call made the change."""
    change, policy = _lock(key), ShopPolicy.current()
    if change.status != ChangeStatus.PROPOSED:
        return change, False
    if not agreed:
        change.status = ChangeStatus.WITHDRAWN
    elif now > change.expires_at:
        change.status = ChangeStatus.EXPIRED
    else:
        change.confirmed_at = now
        if not _still_allowed(change, policy):
            change.status = ChangeStatus.STOPPED
        elif needs_approval(change, policy):
            change.status = ChangeStatus.REQUESTED
        else:
            _make(change)
    change.save()
    return change, change.status == ChangeStatus.DONE


@transaction.atomic
def decide(
    key: UUID, staff: User, *, approved: bool, note: str, now: datetime
) -> tuple[OrderChange, bool]:
    """Staff's yes or no. True if this call made the change."""
    change = _lock(key)
    if change.status != ChangeStatus.REQUESTED:
        return change, False
    if not approved:
        change.status = ChangeStatus.DECLINED
    elif _still_allowed(change, ShopPolicy.current()):
        _make(change)
    else:
        change.status, note = ChangeStatus.STOPPED, ""  # the note was written for a yes
    change.decided_by, change.decided_at, change.note = staff, now, note
    change.save()
    Event.objects.create(kind=Event.Kind.CHANGE_DECIDED, subject=str(change.pk))
    return change, change.status == ChangeStatus.DONE


def _lock(key: UUID) -> OrderChange:
    """Through its order, which an import and the order's other changes lock as well."""
    order = Order.objects.select_for_update(of=["self"]).get(changes=key)
    return order.changes.get(pk=key)


def _still_allowed(change: OrderChange, policy: ShopPolicy) -> bool:
    """The return window is judged as of the customer's yes: a slow approval is not their fault."""
    assert change.confirmed_at
    order = change.order
    same_amount = change.kind == ChangeKind.RETURN or change.amount == order.total
    same_order = same_amount and order.customer_id == change.customer_id
    return same_order and not objection(change, policy, change.confirmed_at)


def _make(change: OrderChange) -> None:
    """A return changes nothing in the order until the goods are back."""
    if change.kind == ChangeKind.CANCELLATION:
        change.order.status = OrderStatus.CANCELLED
    elif change.kind == ChangeKind.ADDRESS:
        change.former_address, change.order.address = change.order.address, change.address
    change.order.save()
    change.status = ChangeStatus.DONE
