"""Ends the tasks to tell the packers once their order is closed, unless money is still owed."""

from datetime import datetime

from django.db.models import QuerySet

from orders.changes.kinds import KINDS
from orders.delivery import whereabouts
from orders.models import OrderChange
from orders.statuses import ChangeStatus, OrderStatus, Progress
from tickets import ticketing
from tickets.models import Ticket


def of_closed_orders() -> QuerySet[Ticket]:
    return Ticket.objects.unresolved().filter(
        task_for__kind__in=[kind.name for kind in KINDS if kind.is_for_packers],
        task_for__status=ChangeStatus.DONE,
        task_for__order__status__in=[status for status in OrderStatus if status.closed],
    )


def end(locked: Ticket, now: datetime) -> None:
    """Resolves the task, or cuts it down to the refund. A task that staff reopen stays open."""
    assert locked.task_for
    change, order = locked.task_for, locked.task_for.its_order
    if (news := whereabouts(order)) == locked.whereabouts:
        return
    cause = f"the order was {order.status}"
    fields: dict[str, object] = {"whereabouts": news, "draft": ""}
    if owed := _still_owed(change):
        nothing = f"{order} is {order.status}, so there is nothing to pack."
        fields["issue"] = f"{nothing} {owed}\n\nEarlier: {locked.issue}"
        if locked.priority == Ticket.Priority.HIGH and not locked.was_chosen("priority"):
            fields["priority"] = Ticket.Priority.NORMAL
    elif not locked.holds_other_matters():
        fields["status"] = Ticket.Status.RESOLVED
    ticketing.change(locked, cause, now, **fields)


def _still_owed(change: OrderChange) -> str:
    """Tells staff of the change's money that no other task covers, or returns ""."""
    kind = change.its_kind
    due, collected = kind.refund_due(change), kind.to_collect(change)
    if due != 0 and change.progress != Progress.REFUNDED:
        amount = "any difference in price" if due is None else change.money(due)
        if change.its_order.total is None:
            return f"If it was paid for, see that its refund includes {amount} for this change."
        return f"If it was paid for, see that they get {amount} back on top of its present total."
    # A cancellation that was agreed here asks for the new total, which includes what they paid.
    agreed = change.its_order.changes.filter(status=ChangeStatus.DONE).exclude(amount=None)
    if collected and not any(each.its_kind.ends_order for each in agreed):
        return f"Check that they get back the {change.money(collected)} that they paid for this."
    return ""
