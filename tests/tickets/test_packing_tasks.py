"""A cancelled order leaves nothing to tell the packers, but may leave money to pay back."""

import pytest

from orders.changes import progress
from orders.models import Order, OrderChange
from orders.statuses import Progress
from tests.agent.tools.test_changes import deliver_decisions
from tests.agent.tools.test_edits import START, SWAP
from tests.support.automation import tick, work_off
from tests.support.catalogue import CAP, add_catalogue, unshipped, vest
from tests.support.shop import talk
from tests.support.staff import hire
from tickets import approvals, ticketing
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("clock")
MOVE = "Change the address of 900 to 7 High St, Salem OR 97301 | yes"
CANCEL = "Cancel order 900 | yes"


@pytest.fixture(autouse=True)
def order(db):
    add_catalogue()
    unshipped(vest(), CAP, shipping_address={"country": "US"})


def task(kind):
    return Ticket.objects.get(task_for__kind=kind)


def pay_ten_more():
    talk(f"{SWAP} | Gold / S · $50.00 | yes")
    approvals.decide(OrderChange.objects.get(kind="edit"), hire("sam"), approved=True)


def test_a_cancellation_resolves_them_and_refunds_what_was_paid_extra():
    talk(MOVE)
    pay_ten_more()
    talk(CANCEL)
    assert Ticket.objects.unresolved().get() == task("cancellation")
    assert "60.00 USD" in task("cancellation").issue
    assert task("address").history.last().cause == "the order was cancelled"


def test_a_task_stays_for_its_refund_and_ends_with_it():
    talk(f"{START} | Cap | Take it off the order | yes")
    work_off()
    assert task("edit").priority == Ticket.Priority.HIGH
    talk(CANCEL)
    tick()
    edit = task("edit")
    assert (edit.status, edit.priority) == ("open", Ticket.Priority.NORMAL)
    assert edit.issue.count("nothing to pack. If it was paid for, see that they get 10.00 USD") == 1
    assert "40.00 USD" in task("cancellation").issue
    progress.move(edit.task_for_id, Progress.REFUNDED)
    deliver_decisions()
    assert Ticket.objects.unresolved().get() == task("cancellation")


def test_the_watch_finds_an_order_that_was_cancelled_elsewhere():
    talk(MOVE)
    pay_ten_more()
    tick()
    assert Ticket.objects.unresolved().count() == 2
    Order.objects.update(status="cancelled")
    tick()
    assert "get back the 10.00 USD" in Ticket.objects.unresolved().get().issue
    ticketing.change(task("address"), hire("kim"), status="open")
    tick()
    assert task("address").status == "open"


def test_a_task_with_no_money_in_it_speaks_of_no_refund_or_amount():
    talk(MOVE)
    work_off()
    assert "Order total: 50.00 USD" in task("address").issue
    assert "hasn't shipped yet" in task("address").draft
    assert "refund" not in task("address").draft
