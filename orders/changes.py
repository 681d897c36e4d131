"""A change's life: proposed, confirmed by the customer, approved if need be, and made.

An order that came from a store changes there first: by write-back, or at the hands of staff.
"""

from datetime import datetime, timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders.models import Event, Order, OrderChange, ShopPolicy
from orders.rules import broken_rule, clash, needs_approval
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus, Rule
from orders.webhooks import announce_change

PROPOSAL_LIFE = timedelta(minutes=30)
LEAVES_WORK = (ChangeStatus.DONE, ChangeStatus.TO_MAKE)


def objection(change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
    kind = ChangeKind(change.kind)
    return broken_rule(change.order, kind, policy, now, change.items) or clash(change)


@transaction.atomic
def propose(change: OrderChange, now: datetime) -> None:
    """A conversation has one open proposal, so that a yes can mean only one thing."""
    close_proposal(change.origin)
    change.customer_id = change.order.customer_id
    change.expires_at = now + PROPOSAL_LIFE
    change.save()


def close_proposal(conversation_id: UUID) -> None:
    proposed = OrderChange.objects.filter(origin=conversation_id, status=ChangeStatus.PROPOSED)
    proposed.update(status=ChangeStatus.WITHDRAWN)


@transaction.atomic
def answer(key: UUID, *, agreed: bool, now: datetime) -> tuple[OrderChange, bool]:
    """The customer's yes or no. True if this call left staff something to do."""
    change, policy = _lock(key), ShopPolicy.current()
    if change.status != ChangeStatus.PROPOSED:
        return change, False
    if not agreed:
        change.status = ChangeStatus.WITHDRAWN
    elif now > change.expires_at:
        change.status = ChangeStatus.EXPIRED
    else:
        change.confirmed_at = now
        if change.kind == ChangeKind.ADDRESS:
            change.former_address = change.order.address
        if not _still_allowed(change, policy):
            change.status = ChangeStatus.STOPPED
        elif needs_approval(change, policy):
            change.status = ChangeStatus.REQUESTED
        else:
            _carry_out(change)
    change.save()
    announce_change(change)
    return change, change.status in LEAVES_WORK


@transaction.atomic
def decide(
    key: UUID, staff: User, *, approved: bool, note: str, now: datetime
) -> tuple[OrderChange, bool]:
    """Staff's yes or no. True if this call left staff something to do."""
    change = _lock(key)
    if change.status != ChangeStatus.REQUESTED:
        return change, False
    if not approved:
        change.status = ChangeStatus.DECLINED
    elif _still_allowed(change, ShopPolicy.current()):
        _carry_out(change)
    else:
        change.status, note = ChangeStatus.STOPPED, ""  # the note was written for a yes
    change.decided_by, change.note = staff, note
    _save_decision(change, now)
    return change, change.status in LEAVES_WORK


@transaction.atomic
def conclude(key: UUID, staff: User, *, made: bool, note: str, now: datetime) -> bool:
    """Staff have made it in the store, or will not. False if it was no longer theirs to make."""
    change = _lock(key)
    if change.status != ChangeStatus.TO_MAKE:
        return False
    if made:
        _make(change)
        change.write_backs.create()  # which only reads the order back
    else:
        change.status = ChangeStatus.DECLINED
    change.decided_by, change.note, change.trouble = staff, note, ""
    _save_decision(change, now)
    return True


@transaction.atomic
def may_send(key: UUID) -> bool:
    """The last check, on the order as just read from its store. A change that fails it stops."""
    change = _lock(key)
    if change.status == ChangeStatus.SENDING and not _still_allowed(change, ShopPolicy.current()):
        change.status, change.note = ChangeStatus.STOPPED, ""
        _save_decision(change, timezone.now())
    return change.status == ChangeStatus.SENDING


@transaction.atomic
def leave_to_staff(key: UUID, trouble: str) -> None:
    change = _lock(key)
    if change.status == ChangeStatus.SENDING:
        change.status = ChangeStatus.TO_MAKE
        flag(change, trouble or "The store did not confirm it.")
        announce_change(change)


def found_in_store(locked: OrderChange) -> None:
    if locked.kind == ChangeKind.CANCELLATION and locked.status != ChangeStatus.TO_MAKE:
        _ask_staff(locked)  # to refund it, as a task would have said already
    _make(locked)
    locked.trouble = ""
    _save_decision(locked, timezone.now())


def flag(locked: OrderChange, trouble: str) -> None:
    """Staff hear of each trouble once, however many syncs repeat it. A blank one ends it."""
    if trouble != locked.trouble:
        locked.trouble = trouble
        locked.save()
        if trouble:
            _ask_staff(locked)


def _ask_staff(change: OrderChange) -> None:
    Event.objects.create(kind=Event.Kind.CHANGE_NEEDS_STAFF, subject=str(change.pk))


def _save_decision(change: OrderChange, now: datetime) -> None:
    """The customer hears the result, and nothing of the steps towards it."""
    change.decided_at = now
    change.save()
    announce_change(change)
    if change.status not in ChangeStatus.waiting():
        Event.objects.create(kind=Event.Kind.CHANGE_DECIDED, subject=str(change.pk))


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


def _carry_out(change: OrderChange) -> None:
    store = change.order.store
    if change.kind == ChangeKind.ADDRESS:
        change.former_address = change.order.address
    if store is None or change.kind == ChangeKind.RETURN:
        _make(change)
    elif store.writes_back:
        change.status = ChangeStatus.SENDING
        change.write_backs.create()
    else:
        change.status = ChangeStatus.TO_MAKE


def _make(change: OrderChange) -> None:
    """A return changes nothing in the order until the goods are back."""
    if change.kind == ChangeKind.CANCELLATION:
        change.order.status = OrderStatus.CANCELLED
    elif change.kind == ChangeKind.ADDRESS:
        change.order.address = change.address
    change.order.save()
    change.status = ChangeStatus.DONE
