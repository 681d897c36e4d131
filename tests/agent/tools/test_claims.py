"""Claims for damaged, wrong, missing and faulty goods: one ticket, and one click to settle it."""

from decimal import Decimal

import pytest
from django.urls import reverse

from orders.models import Customer, Order, OrderChange, Store, StoreRefund, Variant
from tests.agent.tools.test_changes import deliver_decisions
from tests.support.automation import work_off
from tests.support.catalogue import CAP, add_catalogue, delivered, set_policy, vest
from tests.support.model import call
from tests.support.shop import ALEX, Chat, labels, talk
from tests.support.staff import hire, logged_in
from tickets import approvals
from tickets.models import Conversation, Mail, Message, Ticket

pytestmark = pytest.mark.django_db
REPORT = "Report a problem with an item | Cap | It arrived damaged"


@pytest.fixture(autouse=True)
def order(db):
    delivered(vest(), CAP, tax="5.00", total="55.00")


@pytest.fixture
def desk(db):
    return logged_in(hire("sam"))


def press(desk, **posted):
    page = reverse("admin:orders_orderchange_change", args=[OrderChange.objects.get().pk])
    answer = desk.post(page, {"from_ticket": "", **posted}, follow=True)
    deliver_decisions()
    return answer.text


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("The vest from order 900 arrived torn", "damaged"),
        ("my vest is badly stained", "damaged"),
        ("my vest is not torn", None),
        ("is the vest torn?", None),
    ],
)
def test_naming_an_item_and_its_damage_starts_the_claim(text, problem):
    talk(text)
    assert OrderChange.objects.values_list("problem", flat=True).first() == problem


def test_staff_have_the_claim_before_the_remedy_is_chosen_and_then_with_it():
    run = talk(REPORT)
    assert "send a photo" in run["reply"]
    assert labels(run) == ["A replacement", "A refund"]
    assert OrderChange.objects.get().resolution == ""
    talk(f"{REPORT} | I'd like my money back")
    claim = Ticket.objects.get().claims.get()
    assert (claim.problem, claim.resolution, claim.amount) == ("damaged", "refund", 10)


def test_a_photo_is_asked_for_only_where_the_policy_wants_one():
    set_policy(photo_problems=["wrong"])
    assert "photo" not in talk(REPORT)["reply"]


@pytest.mark.parametrize(("remedy", "end"), [("refund", "refunded"), ("replacement", "completed")])
def test_one_click_on_the_ticket_approves_either_remedy(desk, remedy, end):
    talk(f"{REPORT} | A refund")
    page = desk.get(reverse("admin:tickets_ticket_change", args=[Ticket.objects.get().pk])).text
    assert "none has come" in page
    assert f"Approve a {remedy}" in page
    press(desk, decision=remedy)
    press(desk, decision=remedy)
    told = Message.objects.filter(text__contains=f"has approved a {remedy} for 1 × Cap")
    assert (told.count(), Ticket.objects.get().status) == (1, "open")
    press(desk, stage=end)
    assert Ticket.objects.get().status == "resolved"


def test_a_report_after_the_approval_makes_no_second_claim(desk):
    talk(REPORT)
    press(desk, decision="replacement")
    talk(f"{REPORT} | A refund")
    assert OrderChange.objects.get().resolution == "replacement"


def test_approving_needs_a_remedy(desk):
    talk(REPORT)
    assert "Choose one of the remedies" in press(desk, decision="approve")


def test_a_refunded_item_cannot_be_returned_as_well(desk):
    talk(REPORT)
    press(desk, decision="refund")
    reply = talk("I want to return the cap from order 900 | I changed my mind")["reply"]
    assert "requested already" in reply


def test_a_return_of_an_item_that_is_being_replaced_waits_for_staff(desk):
    talk(REPORT)
    press(desk, decision="replacement")
    run = talk("I want to return the cap from order 900 | I changed my mind | yes")
    assert run["outcome"] == "awaiting_approval"
    assert "also a claim for 1 × Cap" in approvals.details(OrderChange.objects.get(kind="return"))


def test_staff_are_told_when_there_is_no_stock_for_a_replacement():
    add_catalogue()
    Variant.objects.update(stock=0)
    talk(REPORT)
    assert "cannot be replaced now: Cap" in approvals.details(OrderChange.objects.get())


def test_a_decision_reaches_a_guest_who_has_since_signed_in_as_someone_else(desk):
    talk(REPORT.replace(" | ", f" | 900 {ALEX} | ", 1), email="")
    Conversation.objects.update(customer=Customer.objects.create(email="other@example.com"))
    press(desk, decision="refund")
    assert Message.objects.last().text.endswith("approved a refund for 1 × Cap from order 900.")


def test_a_second_report_about_some_of_the_items_splits_the_claim(model):
    customer = Chat()
    for items, remedy in [(["CAP", "RED-S"], "refund"), (["CAP"], "replacement")]:
        given = {"problem": "damaged", "items": items, "remedy": remedy}
        model.lines[:] = [call("report_item_problem", order_id="900", **given), "I am sorry."]
        customer.say(f"what came in 900 is in a sorry state, so {remedy} maybe")
    claims = {
        (c.items[0]["sku"], c.amount, c.resolution) for c in Ticket.objects.get().claims.all()
    }
    assert claims == {("RED-S", 40, "refund"), ("CAP", 10, "replacement")}


def test_a_guest_can_claim_but_hears_no_amount_and_changes_no_other_claim(desk):
    as_guest = REPORT.replace(" | ", f" | 900 {ALEX} | ", 1)
    talk(f"{as_guest} | A refund", email="")
    talk(f"{as_guest} | A replacement", email="")
    assert OrderChange.objects.get().resolution == "refund"
    assert "not verified" in Ticket.objects.get().issue
    press(desk, decision="refund")
    assert "$" not in Message.objects.get(text__contains="has approved a refund").text


def test_a_guest_whom_staff_took_over_hears_no_amount_and_gets_no_mail_of_the_owner(desk):
    talk(REPORT.replace(" | ", f" | 900 {ALEX} | ", 1), email="")
    Conversation.objects.update(owner=hire("kim"))
    press(desk, decision="refund")
    assert "$" not in Message.objects.get(text__contains="has approved a refund").text
    mail = Mail.objects.get(body__contains="$10.00")
    assert mail.conversation is None  # or the owner's answer would show in the guest's chat


def test_the_owner_takes_over_a_claim_that_a_guest_began():
    talk(REPORT.replace(" | ", f" | 900 {ALEX} | ", 1), email="")
    talk(f"{REPORT} | A refund")
    assert Conversation.objects.get(pk=OrderChange.objects.get().origin).customer.email == ALEX


def test_staff_check_a_return_after_a_refund_for_items_that_were_not_named(desk):
    talk(REPORT)
    OrderChange.objects.update(items=[], amount=None)
    press(desk, decision="refund")
    run = talk("I want to return the cap from order 900 | I changed my mind | yes")
    assert run["outcome"] == "awaiting_approval"


@pytest.mark.both_databases
def test_only_a_click_issues_a_refund_in_the_store_and_only_one(desk):
    store = Store.objects.create(name="Shop", platform="shopify", secret="s", writes_back=True)
    Order.objects.update(store=store)
    talk(REPORT)
    assert "none is due" in press(desk, refund="10")
    assert 'value="11.00"' in press(desk, decision="refund")  # with its share of the tax
    for bad in ("110", "0", "-1", "1.001", "NaN", ""):
        press(desk, refund=bad)
    assert not StoreRefund.objects.exists()
    assert "is being issued" in press(desk, refund="11.00")
    StoreRefund.objects.update(error="Cannot connect.")
    again = press(desk, refund="10.00")
    assert "issued already" in again
    assert "will try again. Cannot connect." in again
    assert "Wait for the result" in press(desk, stage="refunded")
    assert StoreRefund.objects.get().amount == Decimal("11.00")


def test_a_remedy_that_cannot_be_read_is_offered_again():
    unread = f"{REPORT} | whichever is quicker"
    assert labels(talk(unread)) == ["A replacement", "A refund", "Talk to a person"]
    talk(f"{unread} | A replacement")
    assert OrderChange.objects.get().resolution == "replacement"


def test_the_draft_for_a_claim_does_not_say_where_the_parcel_is():
    talk(REPORT)
    work_off()
    assert Ticket.objects.get().draft.startswith("Thank you for your patience.")
