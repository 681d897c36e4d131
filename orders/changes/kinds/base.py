"""The base classes for a kind of change. docs/changes.md shows how to add one."""

# ruff: noqa: B027 (the empty methods are optional hooks)

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import Q
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from orders.delivery import current_status
from orders.models import Order, OrderChange, ShopPolicy, WriteBack
from orders.payments import prices_leave_out_tax
from orders.records import OrderRecord
from orders.statuses import ChangeStatus, OrderStatus, Progress, Rule
from orders.stores.platform import Platform, Refused

LEAVES_WORK = (ChangeStatus.DONE, ChangeStatus.TO_MAKE)
# An order that has not shipped may not be paid for yet.
REFUND_IF_PAID = _("If you have paid, our team will refund %(amount)s.")


@dataclass(frozen=True, kw_only=True)
class Wording:
    """What the customer reads. A sentence may use %(order)s, %(address)s and %(items)s."""

    question: str | Promise
    requested: str | Promise
    done: str | Promise
    refused: str | Promise
    requested_receipt: str | Promise
    done_receipt: str | Promise
    not_made: Mapping[ChangeStatus, str | Promise] = field(default_factory=dict)  # if not the usual
    progress: Mapping[Progress, str | Promise] = field(default_factory=dict)  # if not the usual
    left_to_staff: str | Promise = ""  # why it waits, if sending it may have failed
    # These three use %(amount)s.
    to_get: str | Promise = REFUND_IF_PAID
    to_pay_first: str | Promise = ""
    to_pay_later: str | Promise = ""


@dataclass(frozen=True, kw_only=True)
class StaffWording:
    """What staff read of a change on its way. The defaults speak of the order's store."""

    to_make: str = "To make"  # the status of one that is left to them
    statuses: Mapping[str, str] = field(default_factory=dict)  # on an order's card, if unusual
    approved: Mapping[str, str] = field(default_factory=dict)  # by the status after it, if unusual
    job: str = "Write-back of"
    sender: str = "the store"  # in a ticket's history
    first_step: str = ""  # if that is not to make it in the store
    last_step: str = "mark it made"
    made_button: str = "I have made it in the store"
    not_made_button: str = "Decline"
    marked_made: str = "Marked as made in the store."
    marked_not_made: str = "Declined."


class ChangeKind(ABC):
    """Holds everything that differs from one kind of change to another."""

    name: str  # stored in OrderChange.kind
    label: str  # for staff
    noun: str  # for the model, as in "The cancellation of order 123 is agreed."
    subject = "The {noun} of order {order}"  # of such a sentence
    standing: Mapping[ChangeStatus, str] = {}  # the rest of it, if not the usual
    task: str  # what staff have to do once the change is made
    tool = ""  # the name of the tool that proposes it, unless it is reported or is an action
    tool_title = ""  # for staff, in the trace
    wording: Wording
    staff_wording = StaffWording()
    arguments: tuple[str, ...] = ()  # the fields of OrderChange that a proposal may set
    is_worth_the_total = True  # if so, its amount is the order's total, and must stay so
    involves_refund = False  # if so, the proposal shows its value
    remedies: tuple[str, ...] = ()  # staff choose one of these resolutions as they approve
    is_open_to_guests = False  # if so, a guest who only looked the order up may ask for it
    is_sent_at_once = False  # if so, the run that takes the yes sends it and tells the result
    is_after_delivery = False  # if so, it is refused as too early until the order has arrived
    is_before_shipping = False  # if so, staff cannot make it once the order has shipped
    is_for_packers = False  # if so, its task has no point once the order is cancelled
    ends_order = False  # if so, it makes every proposal for its order pointless
    possible_statuses: tuple[str, ...] = ()  # staff may make it in these, whatever the policy says

    def build(self, order: Order, **arguments: Any) -> OrderChange:
        """Returns an unsaved change. Its amount is the order's total, unless one is given."""
        if unknown := arguments.keys() - self.arguments:
            raise TypeError(f"The {self.noun} takes no argument named {min(unknown)!r}.")
        change = OrderChange(order=order, kind=self.name, **{"amount": order.total, **arguments})
        if change.items or change.replacements:
            change.is_before_tax = prices_leave_out_tax(order)
        return change

    # What customers, staff and the shop's own system are told.

    def wording_for(self, resolution: str) -> Wording:
        return self.wording

    def noun_for(self, resolution: str) -> str:
        return self.noun

    def label_for(self, change: OrderChange) -> str:
        return self.label

    def title(self, change: OrderChange) -> str:
        return f"{self.label_for(change)} of order {change.its_order.number}"

    def describe(self, change: OrderChange) -> list[str]:
        """Returns the change's details and amounts for staff. Empty texts are left out."""
        return state_amounts(change, {"Amount": change.amount})

    def task_for(self, change: OrderChange, policy: ShopPolicy) -> str:
        return self.task

    def task_to_make(self, change: OrderChange) -> str:
        """Returns the task for a change that was left for staff to make."""
        raise NotImplementedError(f"The {self.noun} is never left for staff to make.")

    def webhook_fields(self, change: OrderChange) -> dict[str, object]:
        """Returns what its webhooks hold besides the fields that every change has."""
        return {}

    # Whether it may be made.

    @abstractmethod
    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        """Returns the statuses in which an order may have this change."""

    def statuses_for(self, change: OrderChange, policy: ShopPolicy) -> list[str]:
        """Returns the allowed statuses, and any more for which staff made an exception."""
        excepted = self.possible_statuses if Rule.STATUS in change.exceptions else ()
        return [*self.allowed_statuses(policy), *excepted]

    def broken_rule(self, change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
        """Checks the shop's policy. An unknown status breaks no rule, because staff check it."""
        allowed, status = self.statuses_for(change, policy), current_status(change.its_order)
        if change.made_by_id and self.is_before_shipping and status.has_shipped:
            return Rule.SHIPPED
        if status in allowed or (allowed and status is OrderStatus.UNKNOWN):
            return None
        return Rule.SHIPPED if status.has_shipped else Rule.STATUS

    def clash(self, change: OrderChange) -> Rule | None:
        """Checks that the order's other changes leave room for this one."""
        waiting = change.its_order.changes.filter(kind=self.name, status__in=ChangeStatus.waiting())
        return Rule.ALREADY_REQUESTED if waiting.exclude(pk=change.pk).exists() else None

    def is_outdated(self, change: OrderChange) -> bool:
        """Returns whether the order is no longer what the customer agreed to change."""
        return self.is_worth_the_total and change.amount != change.its_order.total

    def to_check(self, change: OrderChange, policy: ShopPolicy) -> str:
        """Returns what staff have to check because the records do not say it, or ""."""
        order = change.its_order
        if order.status == OrderStatus.UNKNOWN and not order.shipments.exists():
            return "The order's status is unknown, so check whether it has shipped"
        return ""

    def earlier_refund(self, change: OrderChange) -> str:
        """Warns staff if the order has had money back that may be for the same items."""
        refunds = change.its_order.refunds.all()
        others = change.its_order.changes.filter(status=ChangeStatus.DONE).exclude(pk=change.pk)
        if others.filter(kind="claim", resolution="refund", items=[]).exists():
            return "Take care not to pay twice: a claim that names no items gets a refund"
        paid = others.filter(Q(progress=Progress.REFUNDED) | Q(store_refund__done_at__isnull=False))
        if not refunds or len(refunds) <= paid.count():  # one refund settles one change
            return ""
        total = change.money(sum((each.amount for each in refunds), Decimal(0)))
        return f"Take care not to pay twice: the order has had {total} refunded"

    def needs_approval(self, change: OrderChange, policy: ShopPolicy) -> bool:
        limit = policy.approval_limit(change.its_order.currency)
        return change.amount is None or change.amount > limit or bool(self.to_check(change, policy))

    # Its money, and how it is made and followed up.

    def refund_due(self, change: OrderChange) -> Decimal | None:
        """Returns what the customer gets back, before any tax, or None if that is unknown."""
        return Decimal(0)

    def to_collect(self, change: OrderChange) -> Decimal | None:
        """Returns what the customer must pay before it is made, or None if that is unknown."""
        return Decimal(0)

    def promised(self, change: OrderChange) -> Decimal | None:
        """Returns the refund or store credit that the customer may be told of, if any."""
        return change.overpaid

    def stages(self, change: OrderChange) -> tuple[Progress, ...]:
        """Returns the stages that the change goes through once it is made."""
        return (Progress.APPROVED, Progress.REFUNDED) if self.refund_due(change) != 0 else ()

    def route(self, change: OrderChange) -> ChangeStatus:
        """Returns whether an agreed change is made here, sent, or left for staff to make."""
        return ChangeStatus.DONE

    def send(self, job: WriteBack) -> None:
        """Makes one attempt to send a change whose `route` is to be sent."""
        raise NotImplementedError(f"The {self.noun} is never sent.")

    def made_by_hand(self, change: OrderChange) -> None:
        """Follows up a change that staff have marked as made."""

    def needs_follow_up(self, change: OrderChange, *, has_task: bool) -> bool:
        """Returns whether the result of sending the change opens its task, or reopens it."""
        return change.status in LEAVES_WORK

    def outcome(self, change: OrderChange) -> str:
        """Returns a word such as "refunded" once the change's task can be resolved, or else ""."""
        is_over = change.progress and Progress(change.progress).is_final and not change.trouble
        return change.progress if is_over else ""

    # The methods below do nothing for a kind that leaves the order as it is.

    def remember_former(self, change: OrderChange) -> None:
        """Copies onto the change the values that it will replace."""

    def apply(self, change: OrderChange) -> None:
        """Makes the change on `change.its_order`, which the caller saves."""

    def undo(self, change: OrderChange, record: OrderRecord) -> None:
        """Takes the change out of a copy of its order, so that a saved case can replay it."""

    def redo(self, change: OrderChange, record: OrderRecord) -> OrderRecord:
        """Returns a file's or the API's record with the change, if its source has not heard."""
        return record

    def before_import(self, change: OrderChange, order: Order) -> None:
        """Prepares an order that has this change for an imported or synced record."""

    def after_import(self, change: OrderChange, order: Order) -> None:
        """Restores the change if the record came from a system that has not heard of it."""

    def is_in_store(self, change: OrderChange, record: OrderRecord) -> bool:
        """Returns whether the store's order shows the change."""
        return False

    def store_conflict(self, change: OrderChange, record: OrderRecord, as_of: datetime) -> str:
        """Tells staff how the store's order contradicts a change that is done, or returns ""."""
        return ""

    def parcel_conflict(self, change: OrderChange) -> str:
        """Tells staff how the order's parcels contradict a change that is done, or returns ""."""
        return ""


class StoreChange(ChangeKind):
    """A kind of change that is made in the order's store first, if the order came from one."""

    store_task = "Make the change in {store}."  # for staff, if Deskhand does not write back
    possible_statuses = (OrderStatus.PENDING, OrderStatus.PROCESSING)

    def route(self, change: OrderChange) -> ChangeStatus:
        if (store := change.its_order.store) is None:
            return ChangeStatus.DONE
        return ChangeStatus.SENDING if store.writes_back else ChangeStatus.TO_MAKE

    def send(self, job: WriteBack) -> None:
        from orders.stores import write_back  # it imports the kinds

        write_back.attempt(job, self)

    def task_to_make(self, change: OrderChange) -> str:
        failed = change.trouble and f"Deskhand could not make it. {change.trouble} "
        to_do = self.store_task.format(store=change.its_order.store or "the store")
        return f"{change} is requested. {failed}{to_do} Then mark it made, under Approvals."

    def made_by_hand(self, change: OrderChange) -> None:
        change.write_backs.create()  # which only reads the order back

    def check_write_back(self, change: OrderChange, record: OrderRecord) -> None:
        """Raises Refused if staff should make the change. `record` is the store's order."""

    def write_back(self, change: OrderChange, platform: Platform) -> None:
        raise Refused("Write-back does not cover this kind of change.")

    def describe_missing(self, change: OrderChange, record: OrderRecord) -> str:
        """Tells staff what the store has in place of the change, or returns "" if that is fine."""
        return ""

    def store_conflict(self, change: OrderChange, record: OrderRecord, as_of: datetime) -> str:
        if record.status.closed or self.is_in_store(change, record):
            return ""
        told_at = change.decided_at or change.confirmed_at
        if told_at and as_of < told_at and not record.status.has_shipped:
            return change.trouble  # the record is older than the change, so it shows nothing new
        return self.describe_missing(change, record)


def state_amounts(change: OrderChange, amounts: Mapping[str, Decimal | None]) -> list[str]:
    """Returns a text such as "Fee: 4.00 USD" for each amount that is known."""
    return [f"{name}: {change.money(n)}" for name, n in amounts.items() if n is not None]
