"""The life cycle of a change: proposed, confirmed by the customer, approved if need be, and made.

Staff can also make one themselves, which needs neither a yes nor an approval.
An order that came from a store is changed there first, by write-back or by staff.
One of the shop's own actions is made by its call, which the same job sends.
"""

from datetime import datetime, timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from orders.changes.kinds.base import LEAVES_WORK
from orders.models import Customer, Event, Order, OrderChange, ShopPolicy
from orders.records import OrderRecord
from orders.statuses import ChangeStatus, Progress, Rule
from orders.webhooks import announce_change

PROPOSAL_LIFE = timedelta(minutes=30)


def forbidden_by(change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
    """Checks a change against the policy and the order's other changes. Every stage repeats it."""
    kind = change.its_kind
    return kind.broken_rule(change, policy, now) or kind.clash(change)


@transaction.atomic
def propose(change: OrderChange, now: datetime) -> None:
    """Saves a proposal and closes the conversation's last one, so that a yes means one thing."""
    assert change.origin
    close_proposal(change.origin)
    if change.order:
        change.customer_id = change.order.customer_id
    change.expires_at = now + PROPOSAL_LIFE
    change.save()


def request(change: OrderChange, now: datetime) -> None:
    """Saves a claim for staff to decide. It needs no yes, since only staff can act on it."""
    change.customer_id, change.status = change.its_order.customer_id, ChangeStatus.REQUESTED
    change.confirmed_at = change.confirmed_at or now
    change.expires_at = now
    change.save()
    announce_change(change)


def close_proposal(conversation_id: UUID) -> None:
    proposed = OrderChange.objects.filter(origin=conversation_id, status=ChangeStatus.PROPOSED)
    proposed.update(status=ChangeStatus.WITHDRAWN)


@transaction.atomic
def answer(key: UUID, *, agreed: bool, now: datetime) -> tuple[OrderChange, bool]:
    """Records the customer's yes or no. Also returns whether that left staff a task."""
    change, policy = lock(key), ShopPolicy.current()
    if change.status != ChangeStatus.PROPOSED:
        return change, False
    if not agreed:
        change.status = ChangeStatus.WITHDRAWN
    elif now > change.expires_at:
        change.status = ChangeStatus.EXPIRED
    else:
        kind = change.its_kind
        change.confirmed_at = now
        kind.remember_former(change)
        if not _is_still_allowed(change, policy):
            change.status = ChangeStatus.STOPPED
        elif kind.needs_approval(change, policy):
            change.status = ChangeStatus.REQUESTED
        else:
            _carry_out(change)
    change.save()
    announce_change(change)
    return change, change.status in LEAVES_WORK


@transaction.atomic
def decide(
    key: UUID, staff: User, *, approved: bool, note: str, now: datetime, remedy: str = ""
) -> tuple[OrderChange, bool]:
    """Records that staff approved or declined. Also returns whether that left them a task."""
    change = lock(key)
    if change.status != ChangeStatus.REQUESTED:
        return change, False
    change.resolution = remedy or change.resolution
    if not approved:
        change.status = ChangeStatus.DECLINED
    elif _is_still_allowed(change, ShopPolicy.current()):
        _carry_out(change)
    else:
        change.status, note = ChangeStatus.STOPPED, ""  # the note was written for a yes
    change.decided_by, change.note = staff, note
    _save_decision(change, now)
    return change, change.status in LEAVES_WORK


def make_for_staff(change: OrderChange, now: datetime) -> bool:
    """Carries out an unsaved change that staff made. Returns whether that left them a task.

    The caller holds the order's lock, and has checked the change with `forbidden_by`.
    """
    proposed = change.its_order.changes.filter(status=ChangeStatus.PROPOSED)
    pointless = proposed if change.its_kind.ends_order else proposed.filter(kind=change.kind)
    pointless.update(status=ChangeStatus.STOPPED)
    change.customer_id, change.status = change.its_order.customer_id, ChangeStatus.REQUESTED
    change.confirmed_at = change.expires_at = now
    change.decided_by = change.made_by
    change.save(force_insert=True)
    _carry_out(change)
    _save_decision(change, now)
    return change.status in LEAVES_WORK


@transaction.atomic
def conclude(key: UUID, staff: User, *, made: bool, note: str, now: datetime) -> bool:
    """Records whether staff made the change in the store. Returns False if it no longer waits."""
    change = lock(key)
    if change.status != ChangeStatus.TO_MAKE:
        return False
    if made:
        _make(change)
        change.its_kind.made_by_hand(change)
    else:
        change.status = ChangeStatus.DECLINED
    change.decided_by, change.note, change.trouble = staff, note, ""
    _save_decision(change, now)
    return True


@transaction.atomic
def may_send(key: UUID) -> bool:
    """Checks the policy once more, just before write-back. A change that fails is stopped."""
    change = lock(key)
    policy = ShopPolicy.current()
    if change.status == ChangeStatus.SENDING and not _is_still_allowed(change, policy):
        change.status, change.note = ChangeStatus.STOPPED, ""
        _save_decision(change, timezone.now())
    return change.status == ChangeStatus.SENDING


@transaction.atomic
def made_by_call(key: UUID, answer: dict[str, str]) -> None:
    """Records that the shop's system made an action. One that staff have by now stays theirs."""
    change = lock(key)
    if change.status == ChangeStatus.SENDING:
        change.answer = answer
        _make(change)
        _save_decision(change, timezone.now())


@transaction.atomic
def leave_to_staff(key: UUID, trouble: str) -> None:
    change = lock(key)
    if change.status == ChangeStatus.SENDING:
        change.status = ChangeStatus.TO_MAKE
        flag(change, trouble or "The store did not confirm it.")
        announce_change(change)


def compare_with_store(locked: Order, record: OrderRecord, as_of: datetime) -> None:
    """Marks the changes that a synced order shows as done, and flags done ones that it lacks."""
    agreed = locked.changes.filter(status__in=[*ChangeStatus.waiting(), ChangeStatus.DONE])
    # Only the newest of each kind counts, since a new address replaces an older one.
    for change in {each.kind: each for each in agreed}.values():
        kind = change.its_kind
        if change.status != ChangeStatus.DONE and kind.is_in_store(change, record):
            # Deskhand pays no refund by itself. A change left for staff has its task already.
            if kind.refund_due(change) != 0 and change.status != ChangeStatus.TO_MAKE:
                ask_staff(change)
            _make(change)
            change.trouble = ""
            _save_decision(change, timezone.now())
        if change.status == ChangeStatus.DONE:
            flag(change, kind.store_conflict(change, record, as_of))


def compare_with_parcels(locked: Order) -> None:
    """Flags the done changes that a new parcel contradicts."""
    for change in locked.changes.filter(status=ChangeStatus.DONE):
        if conflict := change.its_kind.parcel_conflict(change):
            flag(change, conflict)


def flag(locked: OrderChange, trouble: str) -> None:
    """Tells staff of a trouble once, however many syncs repeat it. An empty one clears it."""
    if trouble != locked.trouble:
        locked.trouble = trouble
        locked.save()
        if trouble:
            ask_staff(locked)


def _is_still_allowed(change: OrderChange, policy: ShopPolicy) -> bool:
    """Checks a confirmed change as of the customer's yes, so a slow approval costs them nothing."""
    assert change.confirmed_at
    is_anothers = change.order and change.order.customer_id != change.customer_id
    if is_anothers or change.its_kind.is_outdated(change):
        return False
    return not forbidden_by(change, policy, change.confirmed_at)


def ask_staff(change: OrderChange) -> None:
    Event.objects.create(kind=Event.Kind.CHANGE_NEEDS_STAFF, subject=str(change.pk))


def _save_decision(change: OrderChange, now: datetime) -> None:
    """Saves the change. The customer is told only of a final result."""
    change.decided_at = now
    change.save()
    announce_change(change)
    if change.status not in ChangeStatus.waiting():
        Event.objects.create(kind=Event.Kind.CHANGE_DECIDED, subject=str(change.pk))


def lock_order(order_id: int) -> Order:
    """Locks an order for a change, and still lets other transactions save rows that point to it.

    A change goes on to write to tickets, so a stronger lock would deadlock with their editors.
    """
    return Order.objects.select_for_update(no_key=True).get(pk=order_id)


def lock(key: UUID) -> OrderChange:
    """Locks the change through its order, which imports and other changes also lock.

    One with no order is locked through its customer.
    """
    orders = Order.objects.select_for_update(of=["self"], no_key=True)  # as in `lock_order`
    if order := orders.filter(changes=key).first():
        return order.changes.get(pk=key)
    change = OrderChange.objects.filter(pk=key)
    Customer.objects.select_for_update(no_key=True).filter(pk__in=change.values("customer")).first()
    return change.get()


def _carry_out(change: OrderChange) -> None:
    change.its_kind.remember_former(change)
    if (status := change.its_kind.route(change)) is ChangeStatus.DONE:
        _make(change)
    else:
        change.status = status
    if status is ChangeStatus.SENDING:
        change.write_backs.create()


def _make(change: OrderChange) -> None:
    kind = change.its_kind
    kind.apply(change)
    if change.order:
        change.order.save()
    change.status = ChangeStatus.DONE
    if kind.stages(change):
        change.progress, change.progress_at = Progress.APPROVED, timezone.now()
