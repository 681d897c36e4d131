"""Edits before shipping: shown with their price, confirmed, and never shipped unpaid."""

from decimal import Decimal

import pytest

from orders.changes.items import match_options
from orders.models import Order, OrderChange, Variant
from orders.payments import paid_by_item
from tests.support.catalogue import CAP, add_catalogue, contents, set_policy, unshipped, vest
from tests.support.model import call
from tests.support.shop import Chat, labels, talk
from tests.support.staff import hire
from tickets import approvals
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("catalogue")
START = "I want to change the items in order 900"
SWAP = f"{START} | Vest - Red / S | Another size or colour"


@pytest.fixture
def catalogue(db):
    add_catalogue()


def order():
    return Order.objects.get(number="900")


def proposed(model, **arguments):
    model.lines[:] = [call("edit_order", order_id="900", **arguments), "Here you are."]
    customer = Chat()
    customer.last = customer.say("I have had second thoughts about order 900, sort it out for me")
    return customer


def test_a_swap_by_buttons_offers_what_is_not_sold_out_and_is_made_on_a_yes():
    unshipped(vest(), CAP)
    offered = ["Red / M", "Teal / S", "Gold / S · $50.00", "Ash / S · $30.00", "Teal / M"]
    assert labels(talk(SWAP)) == offered
    shown = talk(f"{SWAP} | Red / M")["reply"].splitlines()
    assert shown[1:4] == [
        "Taken off: 1 × Vest - Red / S",
        "Added: 1 × Vest - Red / M",
        "There is no difference in price.",
    ]
    assert contents() == {"RED-S": 1, "CAP": 1}
    assert "now changed" in talk(f"{SWAP} | Red / M | yes")["reply"]
    assert (contents(), order().total) == ({"RED-M": 1, "CAP": 1}, 50)
    assert "whoever packs it" in Ticket.objects.get().issue


def test_a_typed_variant_counts_and_a_sold_out_one_is_asked_again():
    unshipped(vest(), CAP)
    assert talk(f"{SWAP} | L")["reply"].startswith("That one is out of stock.")
    assert "Added: 1 × Vest - Red / M" in talk(f"{SWAP} | L | in M please")["reply"]


def test_nothing_dearer_goes_on_the_order_until_staff_say_that_it_is_paid():
    unshipped(vest(), CAP)
    run = talk(f"{SWAP} | Gold / S · $50.00 | yes")
    assert (run["outcome"], contents()) == ("awaiting_approval", {"RED-S": 1, "CAP": 1})
    assert "arranged the $10.00 with you" in run["reply"]
    change = OrderChange.objects.get()
    assert "only once the customer has paid 10.00 USD" in approvals.details(change)
    approvals.decide(change, hire("sam"), approved=True)
    assert (contents(), order().total) == ({"GOLD-S": 1, "CAP": 1}, 60)


@pytest.mark.parametrize(
    ("script", "left", "refund"),
    [
        ("Cap | Take it off the order", {"RED-S": 3}, "8.00"),
        ("Vest - Red / S | Change the quantity | Quantity: 1", {"RED-S": 1, "CAP": 1}, "64.00"),
        (
            "Vest - Red / S | Another size or colour for one of them | Ash / S · $30.00",
            {"RED-S": 2, "ASH-S": 1, "CAP": 1},
            "8.00",
        ),
    ],
)
def test_money_back_is_what_was_paid_and_the_order_still_adds_up(script, left, refund):
    unshipped(vest(quantity=3), CAP, discount_amount="26.00", total="104.00")
    assert f"will refund ${refund}" in talk(f"{START} | {script} | yes")["reply"]
    assert contents() == left
    assert f"Refund the difference: {refund} USD" in Ticket.objects.get().issue
    listed = sum(item.unit_price * item.quantity for item in order().items.all())
    paid = sum(paid for _, paid in paid_by_item(order()))
    assert order().total == paid == listed - order().discount_amount == 104 - Decimal(refund)


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("Vest - Red / S | medium please", "Added: 2 × Vest - Red / M"),
        ("Vest - Red / S | gold | no, make it medium instead", "Added: 2 × Vest - Red / M"),
        ("the vest | gold", "Added: 2 × Vest - Gold / S"),
        ("the vest in gold", "Added: 2 × Vest - Gold / S"),
        ("Vest - Red / S | medium | hmm no, make it gold instead", "Added: 2 × Vest - Gold / S"),
        ("Vest - Red / S | Change the quantity | just one", "Taken off: 1 × Vest - Red / S"),
        ("Vest - Red / S | Change the quantity | make it 3 please", "Added: 1 × Vest - Red / S"),
    ],
)
def test_typed_words_do_what_the_buttons_do(script, line):
    unshipped(vest(quantity=2), CAP)
    assert line in talk(f"{START} | {script}")["reply"].splitlines()
    assert not Ticket.objects.exists()


@pytest.mark.parametrize(
    "script",
    ["embroider an M on it", "it is too large", "not teal", "Change the quantity | one more"],
)
def test_words_that_say_more_than_a_variant_or_a_count_propose_nothing(script):
    unshipped(vest(quantity=2), CAP)
    talk(f"{START} | Vest - Red / S | {script}")
    assert not OrderChange.objects.exists()


def test_unknown_stock_waits_for_staff():
    unshipped(vest(), CAP)
    assert talk(f"{SWAP} | Teal / M | yes")["outcome"] == "awaiting_approval"
    assert "Stock is not on record" in approvals.details(OrderChange.objects.get())


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda: Variant.objects.update(stock=0),
        lambda: Order.objects.update(status="shipped"),
        lambda: order().items.filter(sku="CAP").delete(),
    ],
)
def test_it_is_checked_again_at_the_yes(model, meanwhile):
    unshipped(vest(), CAP)
    customer = proposed(model, swap=["RED-S"], wanted="M")
    meanwhile()
    customer.say("yes")
    assert (OrderChange.objects.get().status, contents()["RED-S"]) == ("stopped", 1)


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ({"swap": ["RED-S"], "wanted": ["L"]}, "Vest - Red / L is out of stock"),
        ({"swap": ["RED-S", "RED-S"], "wanted": ["Teal"]}, "Teal / S is out of stock"),
        ({"swap": ["RED-S"], "wanted": ["XXL"]}, "not sold out: Red / S; Red / M; Teal / S"),
        ({"swap": ["RED-S"], "wanted": ["CAP"]}, "no such variant"),
        ({"swap": ["RED-S"], "wanted": ["RED-S"]}, "already"),
        ({"swap": ["RED-S"]}, "go together"),
        ({"add": ["RED-M"]}, "does not hold"),
        ({"remove": ["CAP", "CAP"]}, "does not hold"),
        ({"remove": ["CAP", "RED-S", "RED-S"]}, "cancel_order"),
    ],
)
def test_a_model_is_told_why_an_edit_cannot_be_proposed(model, arguments, why):
    unshipped(vest(quantity=2), CAP)
    steps = proposed(model, **arguments).last["steps"]
    assert why in str([step["observation"] for step in steps])
    assert not OrderChange.objects.exists()


def test_a_weak_yes_to_a_second_showing_gets_the_whole_edit_again(model, settings):
    settings.DESKHAND_PLAYBOOKS = True
    unshipped(vest(quantity=2), CAP)
    edit = {"swap": ["RED-S"], "wanted": ["M"], "remove": ["CAP"], "add": ["RED-S"]}
    customer = proposed(model, **edit)
    first = customer.last["reply"].partition("\n\n")[2]
    model.lines[:] = [call("edit_order", order_id="900", **edit), "It is the same cotton."]
    customer.say("hang on, my brother reckons the cotton differs between those")
    assert customer.say("ok")["reply"] == first
    assert "You pay the difference: $30.00" in first


def test_a_file_that_has_not_heard_of_the_edit_does_not_undo_it():
    unshipped(vest(), CAP)
    talk(f"{START} | Cap | Take it off the order | yes")
    unshipped(vest(), CAP, updated_at="2027-06-01T00:00:00Z")
    assert (contents(), order().total) == ({"RED-S": 1}, 40)
    unshipped(vest("Red M"), updated_at="2027-06-02T00:00:00Z")
    assert contents() == {"RED-M": 1}


def test_what_the_policy_or_the_catalogue_does_not_cover_goes_to_staff(model):
    unshipped({"name": "Scarf, green", "unit_price": "20.00"})
    proposed(model, swap=["Scarf, green"], wanted=["blue"])
    assert "swap Scarf, green; for blue" in Ticket.objects.get().issue
    assert not OrderChange.objects.exists()


def test_a_shop_that_allows_no_edits_offers_only_a_message_to_staff():
    unshipped(vest(), CAP)
    set_policy(edit_statuses=[])
    assert labels(talk(START)) == []
    assert "stays as it is" in talk(f"{START} | What to change: no cap")["reply"]


@pytest.mark.parametrize(
    ("words", "place"),
    [("light blue", 2), ("I'm after 9.5", 1), ("9.5, not 9", 1), ("blue", 3), ("bigger", None)],
)
def test_words_name_a_variant_by_its_options(words, place):
    pairs = [("Red", "9"), ("Red", "9.5"), ("Light Blue", "9"), ("Blue", "9"), ("Red", "M")]
    variants = [{"Colour": colour, "Size": size} for colour, size in pairs]
    assert match_options(words, variants[0], variants) == place


def test_a_lone_word_that_names_no_item_is_asked_about_and_is_no_ticket():
    unshipped(vest(), CAP)
    asked = talk(f"{START} | the waistcoat")
    assert asked["reply"].startswith("I can't tell which one that is.")
    assert "Vest - Gold / S" in talk(f"{START} | the waistcoat | the vest | gold")["reply"]
    assert not Ticket.objects.exists()
    talk(f"{START} | the waistcoat | {labels(asked)[-1]}")
    assert "the waistcoat" in Ticket.objects.get().issue
