"""One matter has one ticket. See `talk` for how scripts are written."""

from io import BytesIO

import pytest
from django.db import transaction
from django.urls import reverse
from PIL import Image

from orders.models import ShopPolicy
from tests.support.shop import BLAKE, Chat, ask, talk
from tickets.conversations import photos, services
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("shop")

DAMAGE = "Order 126 arrived damaged | Wall clock"


def test_an_item_problem_is_one_ticket_with_order_items_problem_and_photo(admin_client):
    customer = Chat()
    for text in ("got my package but the lid isnt in it", "Report a problem with an item", "126"):
        customer.say(text)
    customer.say("Wall clock")
    assert customer.say("It's missing from the parcel")["route"] == "item_problem"
    Image.new("RGB", (4, 4)).save(jpeg := BytesIO(), "JPEG")
    with transaction.atomic():
        photos.add_photo(services.lock(customer.id), jpeg.getvalue(), "p1")

    ticket = Ticket.objects.get()
    assert (ticket.category, ticket.order.number) == ("damage", "126")
    assert ticket.issue.startswith("Missing: 1 × Wall clock, from order 126.")
    assert ticket.headline == "got my package but the lid isnt in it"
    assert ticket.number in customer.replies[-1].text
    page = admin_client.get(reverse("admin:tickets_ticket_change", args=[ticket.pk]))
    assert "Photo from the customer" in page.text


def test_an_edit_is_a_ticket_that_says_what_to_change():
    run = talk("Edit order 125 | two mugs, not one")
    assert (run["route"], "stays as it is" in run["reply"]) == ("edit_order", True)
    assert "two mugs, not one" in Ticket.objects.get(order__number="125").issue


def test_a_shipped_order_is_not_offered_an_edit():
    assert "I can't change the items in order 124" in ask("Edit order 124")["reply"]
    assert not Ticket.objects.exists()


@pytest.mark.parametrize(
    "script",
    [
        f"{DAMAGE} | a person please",
        f"a person please | {DAMAGE}",
        f"{DAMAGE} | {DAMAGE}",
        "Order 123 hasn't arrived | found it, the neighbour had it | Talk to a person",
        "Order 123 hasn't arrived | any update on my ticket?",
        "agent | real person please",
    ],
)
def test_a_matter_keeps_its_ticket(script):
    run = talk(script)
    assert Ticket.objects.get().number in run["reply"]


def test_a_second_matter_gets_its_own():
    talk(f"Order 123 hasn't arrived | {DAMAGE}")
    assert sorted(Ticket.objects.values_list("category", flat=True)) == ["damage", "delivery"]


@pytest.fixture
def refused():
    """A customer whose late return of order 126 has just opened a ticket."""
    policy = ShopPolicy.current()
    policy.return_window_days = 2
    policy.save()
    customer = Chat()
    customer.say("Return the apron from 126, it's torn")
    assert Ticket.objects.get().trouble == "return_refused"
    return customer


def report_wrong_item(customer):
    for text in ("Report a problem with an item", "Linen apron"):
        customer.say(text)
    return customer.say("It's the wrong item")


def test_an_item_problem_joins_the_ticket_of_a_refused_return(refused):
    run = report_wrong_item(refused)
    ticket = Ticket.objects.get()
    assert (ticket.category, ticket.trouble) == ("change", "return_refused")
    assert f"Added to ticket {ticket.number}" in run["reply"]
    assert ticket.history.filter(text__startswith="Wrong: 1 × Linen apron").exists()

    Image.new("RGB", (4, 4)).save(jpeg := BytesIO(), "JPEG")
    with transaction.atomic():
        photos.add_photo(services.lock(refused.id), jpeg.getvalue(), "p1")
    assert f"part of ticket {ticket.number}" in refused.conversation.messages.last().text


def test_an_item_problem_does_not_join_a_refused_return_that_is_resolved(refused):
    Ticket.objects.update(status="resolved")
    report_wrong_item(refused)
    assert Ticket.objects.unresolved().get().category == "damage"


def test_a_handoff_does_not_join_the_task_of_paying_a_refund():
    talk("Cancel order 125 | yes | a person please")
    assert Ticket.objects.count() == 2


def test_a_tickets_status_is_told_to_its_customer_only():
    ask("Order 123 hasn't arrived")
    number = Ticket.objects.get().number
    assert f"{number} (order 123) is open" in ask(f"any update on {number}?")["reply"]
    for stranger in (BLAKE, ""):
        assert ask(f"any update on {number}?", stranger)["reply"] == "I can't find that ticket."
    Ticket.objects.update(status="resolved")
    assert "is resolved" in ask("Any update on my ticket?")["reply"]


def test_a_handoffs_ticket_says_what_it_is_about():
    talk("Could you engrave a poem by my aunt? | Talk to a person")
    assert Ticket.objects.get().headline == "Could you engrave a poem by my aunt?"
