"""A kind of change is one class, one line in the table, and one tool."""

import pytest
from django.urls import reverse
from django.utils import timezone

from agent.core.steps import Observation
from agent.evaluation.scenarios import EarlierChange
from agent.runtime import events, runner, runs
from agent.tools.changes import propose, proposes
from agent.tools.references import OwnOrder
from agent.tools.registry import CUSTOMER_TOOLS
from agent.tools.tool import Context
from orders import changes
from orders.changes import kinds
from orders.changes.kinds.base import StoreChange, Wording
from orders.models import Order, OrderChange, ShopPolicy, Store
from tests.support.model import call
from tests.support.shop import NOW, Chat
from tickets import approvals
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("shop")


class PhoneRemoval(StoreChange):
    name = "phone_removal"
    label = "Phone removal"
    noun = "phone removal"
    tool, tool_title = "remove_phone", "Propose taking off the phone number"
    task = "Leave the number off the label."
    wording = Wording(
        question="Shall I take your phone number off order %(order)s?",
        requested="I've asked to take the number off order %(order)s.",
        done="Order %(order)s no longer has your phone number.",
        refused="I can't take the number off order %(order)s.",
        requested_receipt="Removal requested",
        done_receipt="Number removed",
    )

    def allowed_statuses(self, policy):
        return ["pending", "processing"]

    def apply(self, change):
        change.order.contact_phone = ""


@proposes(PhoneRemoval())
def remove_phone(context: Context, order_id: OwnOrder) -> Observation:
    """Propose taking the customer's phone number off an order."""
    return propose(context, PhoneRemoval().build(order_id))


@pytest.fixture
def new_kind(shop):
    Order.objects.update(contact_phone="555 0100")
    kinds.KINDS.append(PhoneRemoval())
    CUSTOMER_TOOLS.append(remove_phone)
    yield
    kinds.KINDS.pop()
    CUSTOMER_TOOLS.pop()


@pytest.fixture
def customer(new_kind, model):
    """A customer who has just been asked to confirm the new kind of change."""
    model.script(call("remove_phone", order_id="125"), "Of course.")
    chat = Chat()
    chat.last = chat.say("Please don't give the courier my phone number for order 125")
    return chat


def phone():
    return Order.objects.get(number="125").contact_phone


def test_a_new_kind_is_proposed_confirmed_and_made_in_its_own_words(customer, admin_client):
    assert customer.last["outcome"] == "awaiting_confirmation"
    assert "Shall I take your phone number off order 125?" in customer.last["reply"]
    assert phone() == "555 0100"

    run = customer.say("yes")
    assert phone() == ""
    assert run["reply"] == "Order 125 no longer has your phone number.\n\nNumber removed: 125"
    assert run["steps"][0]["observation"]["summary"] == "The phone removal of order 125 is agreed."
    task = "Phone removal of order 125 is agreed. Leave the number off the label."
    assert Ticket.objects.get().issue.startswith(task)
    page = admin_client.get(reverse("admin:orders_orderchange_changelist"))
    assert "Phone removal of order 125" in page.text


def test_a_new_kind_is_left_to_staff_if_the_order_lives_in_a_store(customer):
    Order.objects.update(store=Store.objects.create(name="Stall", platform="woocommerce"))
    assert customer.say("yes")["reply"].startswith("I've asked to take the number off order 125.")
    assert phone() == "555 0100"
    assert "Make the change in Stall." in Ticket.objects.get().issue


def test_a_new_kind_is_not_made_after_a_no(customer):
    assert customer.say("no")["reply"] == "All right, I've left order 125 as it is."
    assert phone() == "555 0100"


def test_a_new_kind_waits_for_staff_above_the_approval_limit(customer, admin_user):
    policy = ShopPolicy.current()
    policy.approve_above = 1
    policy.save()
    assert customer.say("yes")["reply"].startswith("I've asked to take the number off order 125.")
    assert phone() == "555 0100"

    approvals.decide(OrderChange.objects.get(), admin_user, approved=True)
    events.consume(timezone.now())
    for run in runs.unheld():
        runner.work(run.pk)
    assert phone() == ""
    assert customer.replies[-1].text == "Order 125 no longer has your phone number."


def test_a_new_kind_is_stopped_if_the_order_ships_first(customer):
    Order.objects.filter(number="125").update(status="shipped")
    assert "shipped or changed in the meantime" in customer.say("yes")["reply"]
    assert phone() == "555 0100"


def test_an_unknown_kind_is_an_error_and_changes_nothing():
    chat = Chat()
    chat.say("Cancel order 125")
    OrderChange.objects.update(kind="teleport")
    before = Order.objects.values().get(number="125")
    message = "no kind of change named 'teleport'. The kinds are: cancellation, address, edit"
    with pytest.raises(kinds.UnknownKind, match=message):
        changes.answer(OrderChange.objects.get().pk, agreed=True, now=NOW)
    assert Order.objects.values().get(number="125") == before
    assert OrderChange.objects.get().status == "proposed"
    with pytest.raises(ValueError, match=message):
        EarlierChange(order="125", kind="teleport", status="done")


def test_a_kind_takes_only_its_own_arguments():
    with pytest.raises(TypeError, match="The cancellation takes no argument named 'address'"):
        kinds.get_kind("cancellation").build(Order(), address={})
