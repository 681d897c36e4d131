"""Money goes back once and in the right amount, also where an order or its history is unusual."""

from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from orders import changes
from orders.changes import progress
from orders.models import Event, Order, OrderChange, Store, StoreRefund
from orders.payments import added_tax
from orders.statuses import Progress
from tests.agent.tools.test_edits import START, SWAP
from tests.agent.tools.test_returns import EXCHANGE, RETURN
from tests.support.catalogue import CAP, add_catalogue, delivered, set_policy, unshipped, vest
from tests.support.shop import NOW, add_order, talk
from tests.support.staff import hire
from tickets import approvals
from tickets.inbox.change_panel import Panel
from tickets.models import Ticket

RETURN_CAP = RETURN.replace("vest", "cap")
NO_CAP = f"{START} | Cap | Take it off the order | yes"
LATER = NOW + timedelta(1)
GIVEN_BACK = [{"at": NOW - timedelta(1), "amount": 10}]


@pytest.fixture(autouse=True)
def catalogue(db):
    add_catalogue()
    set_policy(return_fee=0, final_sale="")
    with time_machine.travel(NOW):
        yield


def agreed(**fields):
    return OrderChange.objects.exclude(confirmed_at=None).filter(**fields)


@pytest.mark.parametrize(
    ("add", "script"), [(delivered, f"{RETURN_CAP} | yes"), (unshipped, NO_CAP)]
)
def test_staff_check_more_money_back_on_an_order_that_has_had_some(add, script):
    add(vest(), CAP, refunds=GIVEN_BACK)
    assert talk(script)["outcome"] == "awaiting_approval"
    assert "10.00 USD refunded" in approvals.details(agreed().get())
    change = approvals.decide(agreed().get(), hire("sam"), approved=True)
    assert "10.00 USD refunded" in Panel(change, "").warning
    assert change.fee is None  # so a return promises no amount


def test_the_refund_of_an_earlier_return_holds_up_no_other():
    delivered(vest(), CAP)
    talk(f"{RETURN_CAP} | yes")
    add_order("900", refunds=[{"at": LATER, "amount": 10}])
    assert "You get $40.00 back" in talk(f"{RETURN} | yes")["reply"]


def test_two_lines_of_one_item_are_each_returned_at_their_own_price():
    delivered(vest() | {"paid": "40"}, vest() | {"paid": "20"}, total="60")
    for _ in range(2):
        talk("I want to return order 900 | Vest - Red / S | I changed my mind | yes")
    assert sorted(each.amount for each in agreed()) == [20, 40]


def test_an_item_that_a_later_file_renames_still_counts_as_returned():
    delivered(vest(), CAP)
    talk(f"{RETURN_CAP} | yes")
    add_order("900", items=[vest(), CAP | {"name": "Wool cap"}], updated_at=LATER)
    assert "requested already" in talk(RETURN_CAP)["reply"]
    assert talk(RETURN)["outcome"] == "awaiting_confirmation"


def test_buttons_tell_apart_items_that_share_a_sku():
    mugs = [
        {"sku": "MUG", "name": n, "unit_price": p} for n, p in [("Red mug", 9), ("Big mug", 15)]
    ]
    unshipped(*mugs)
    assert "refund $15.00" in talk(NO_CAP.replace("Cap", "Big mug"))["reply"]
    assert Order.objects.get(key="900").items.get().name == "Red mug"


def test_staff_decide_if_a_free_item_stays_when_what_earned_it_goes():
    unshipped(vest() | {"paid": "40"}, CAP | {"paid": "0"}, total="40")
    assert talk(NO_CAP.replace("Cap", "Vest - Red / S"))["outcome"] == "awaiting_approval"
    assert "Cap was free" in approvals.details(agreed().get())


def test_an_extra_unit_bears_the_tax_that_the_others_bore():
    unshipped(vest() | {"paid": "48"}, tax="8", discount_amount="0", total="48")
    assert "difference: $48.00" in talk(f"{START} | Change the quantity | Quantity: 2")["reply"]


def tax_and_total():
    return Order.objects.values_list("tax", "total").get(key="900")


@pytest.mark.parametrize(
    ("items", "total", "after"),
    [
        ([vest(), CAP], 55, None),  # the tax was added
        ([vest(), CAP], 50, 40),  # it is in the prices
        ([vest() | {"paid": "44"}, CAP | {"paid": "11"}], 55, 44),  # it is in what was paid
    ],
)
def test_an_edit_leaves_no_old_tax_or_total_until_a_file_has_the_new_ones(items, total, after):
    unshipped(*items, tax=5, total=total)
    talk(NO_CAP)
    assert tax_and_total() == (None, after)
    for day, unheard in enumerate([{"items": items, "total": total}, {"total": total}, {}]):
        add_order("900", tax=5, updated_at=LATER + timedelta(day), **unheard)
        assert tax_and_total() == (None, after)
    add_order("900", items=items[:1], tax=4, total=44, updated_at=LATER + timedelta(5))
    assert tax_and_total() == (4, 44)


def test_a_swap_at_the_same_price_keeps_the_tax_and_the_total():
    unshipped(vest(), CAP, tax=5, total=55)
    talk(f"{SWAP} | Red / M | yes")
    assert (agreed().get().status, tax_and_total()) == ("done", (5, 55))


def test_amounts_are_still_said_to_be_before_tax_once_it_is_unknown():
    unshipped(vest(quantity=2), CAP, tax=9, total=99)
    assert "refund $10.00. That is before tax." in talk(NO_CAP)["reply"]
    assert "10.00 USD. That is before tax." in Ticket.objects.get().issue
    assert progress.largest_refund(agreed().get()) == 19
    assert "That is before tax." in talk(f"{START} | Change the quantity | Quantity: 1")["reply"]
    assert "$" not in talk("Cancel order 900")["reply"]
    talk("Cancel order 900 | yes")
    approvals.decide(agreed(kind="cancellation").get(), hire("sam"), approved=True)
    assert "its refund includes 10.00 USD" in approvals.ticket_of(agreed(kind="edit").get()).issue


def test_an_extra_unit_has_no_price_once_the_tax_in_its_line_is_unknown():
    unshipped(vest() | {"paid": "44"}, CAP | {"paid": "11"}, tax=5, total=55)
    talk(NO_CAP)
    assert (
        "work out any difference" in talk(f"{START} | Change the quantity | Quantity: 2")["reply"]
    )


def test_an_edit_stops_if_the_prices_change_before_its_approval():
    unshipped(vest(), CAP)
    set_policy(approve_above=1)
    talk(NO_CAP)
    unshipped(vest(), CAP, discount_amount="25", total="25", updated_at=LATER)
    assert approvals.decide(agreed().get(), hire("sam"), approved=True).status == "stopped"


def test_a_file_with_no_items_does_not_put_back_the_total_from_before_the_edits():
    unshipped(vest(quantity=2), CAP)
    talk(NO_CAP)
    agreed().update(confirmed_at=NOW - timedelta(minutes=1))
    talk(f"{START} | Change the quantity | Quantity: 1 | yes")
    for day, (total, kept) in enumerate([(90, 40), (80, 40), (40, 40), (45, 45)]):
        add_order("900", total=total, updated_at=LATER + timedelta(day))
        assert Order.objects.get(key="900").total == kept


def test_an_edit_and_a_cancellation_that_wait_together_refund_the_order_once():
    unshipped(vest(), CAP)
    Order.objects.update(store=Store.objects.create(name="Shop", platform="shopify"))
    talk(NO_CAP)
    talk("Cancel order 900 | yes")
    staff = hire("sam")
    for kind in ("edit", "cancellation"):
        changes.conclude(agreed(kind=kind).get().pk, staff, made=True, note="", now=NOW)
    assert sorted(map(progress.suggested_refund, agreed())) == [10, 40]


def test_the_difference_paid_on_an_exchange_does_not_settle_a_return():
    delivered(vest(), CAP)
    talk(f"{EXCHANGE} | Ash / S · $30.00 | yes")
    talk(f"{RETURN_CAP} | yes")
    paid = {"amount": 10, "issued_by": hire("sam"), "sent_at": LATER, "done_at": LATER}
    StoreRefund.objects.create(change=agreed(resolution="exchange").get(), due_at=None, **paid)
    add_order("900", refunds=[{"at": LATER, "amount": 10}])
    assert agreed(resolution="refund").get().progress == "approved"


def test_a_return_from_before_the_stages_is_told_of_only_when_staff_move_it():
    delivered(vest(), CAP)
    talk(f"{RETURN} | yes")
    talk(f"{RETURN_CAP} | yes")
    OrderChange.objects.update(progress="", progress_at=None)
    add_order("900", refunds=[{"at": LATER, "amount": 10}])
    progress.move(key := agreed(progress="").get().pk, Progress.RECEIVED)
    assert Event.objects.get(kind=Event.Kind.CHANGE_DECIDED).subject == str(key)


def test_a_fee_has_no_more_decimals_than_the_currency():
    delivered(vest(), currency="JPY")
    set_policy(return_fee="4.60")
    assert "Refund: ¥35\n" in talk(RETURN)["reply"]


def test_no_refund_is_promised_if_the_discount_cannot_be_shared_out():
    delivered(vest(), CAP)
    add_order("900", items=[vest(), {"name": "Cap"}], discount_amount="10", updated_at=LATER)
    assert "$" not in talk(RETURN)["reply"]


@pytest.mark.parametrize(("total", "added"), [("40", None), ("45", None), ("48", Decimal(8))])
def test_tax_counts_as_added_only_if_the_total_has_room_for_it(total, added):
    delivered(vest(), tax="8", total=total)
    assert added_tax(Order.objects.get(key="900")) == added
