"""Returns and exchanges, from the policy's terms to the refund."""

from datetime import date, timedelta

import pytest
import time_machine
from django.urls import reverse

from orders.models import OrderChange, Variant
from tests.agent.tools.test_changes import deliver_decisions
from tests.support.catalogue import CAP, add_catalogue, delivered, set_policy, vest
from tests.support.model import call
from tests.support.shop import NOW, Chat, add_order, ask, labels, talk
from tests.support.staff import hire, logged_in
from tickets.models import Conversation, Mail, Ticket, WidgetSettings

pytestmark = pytest.mark.usefixtures("catalogue")
RETURN = "I want to return the vest from order 900 | I changed my mind"
EXCHANGE = "I want to exchange the vest from order 900 | It doesn't fit"
TERMS = {
    "return_fee": "4.50",
    "return_instructions": "Put it in its box.",
    "return_url": "https://returns.example/start?order={order}",
}


@pytest.fixture
def catalogue(db):
    add_catalogue()
    with time_machine.travel(NOW):
        yield


def test_the_amount_the_instructions_and_the_link_come_at_once():
    delivered(vest(), CAP, discount_amount="10.00", total="40.00")
    set_policy(**TERMS)
    assert "Value: $32.00\nReturn fee: $4.50\nRefund: $27.50" in talk(RETURN)["reply"]
    assert talk(f"{RETURN} | yes")["reply"].split("\n\n")[:3] == [
        "Your return for order 900 is accepted. You get $27.50 back once we have it.",
        "Put it in its box.",
        "https://returns.example/start?order=900",
    ]
    assert "returns.example" in WidgetSettings.current().link_hosts
    assert Ticket.objects.get().due_at is None


def test_no_amount_is_promised_while_the_policy_names_no_fee():
    delivered(vest())
    reply = talk(f"{RETURN} | yes")["reply"]
    assert "will tell you how to send it back" in reply
    assert "$" not in reply


def test_tax_on_top_of_the_prices_is_mentioned():
    delivered(vest(), tax="4.00", total="44.00")
    set_policy(**TERMS)
    assert "Refund: $35.50\nThat is before tax." in talk(RETURN)["reply"]


def test_store_credit_has_its_bonus_and_no_fee():
    delivered(vest())
    set_policy(store_credit_bonus=10, **TERMS)
    script = "I want to return order 900 | I'd prefer store credit | I changed my mind | yes"
    assert "You get $44.00 in store credit" in talk(script)["reply"]


def test_goods_said_to_be_faulty_bear_no_fee_but_staff_decide():
    delivered(vest())
    set_policy(**TERMS)
    run = talk("I want to return order 900 | Reason: the zip is broken | yes")
    assert (run["outcome"], OrderChange.objects.get().fee) == ("awaiting_approval", 0)


@pytest.mark.parametrize("listed", ["final sale", "x, cap", "CAP"])
def test_a_final_sale_item_is_refused_with_no_ticket(listed):
    delivered(vest(), CAP)
    set_policy(final_sale=listed)
    reply = talk("I want to return the cap from order 900 | I changed my mind")["reply"]
    assert "Final sale, which can't be returned: Cap." in reply
    assert not Ticket.objects.exists()
    assert talk(RETURN)["outcome"] == "awaiting_confirmation"


@pytest.mark.parametrize(
    ("last_order", "until", "said"),
    [
        (date(2027, 4, 6), date(2027, 5, 20), "Shall I request a return"),
        (date(2027, 4, 6), date(2027, 5, 19), "holiday return window closed on May 19"),
        (date(2027, 4, 5), date(2027, 5, 20), "standard return window of 30 days closed on May 10"),
    ],
)
def test_the_holiday_window_covers_the_orders_placed_in_it(last_order, until, said):
    delivered(vest(), days_ago=40)
    window = {"holiday_orders_to": last_order, "holiday_returns_until": until}
    set_policy(holiday_orders_from=date(2027, 3, 1), **window)
    script = RETURN if "Shall" in said else "I want to return order 900"
    assert said in talk(script)["reply"]


def test_an_exchange_names_a_variant_that_is_in_stock():
    delivered(vest(), CAP)
    assert "Red / L" not in labels(talk(EXCHANGE))
    assert "exchange for order 900 is accepted" in talk(f"{EXCHANGE} | Red / M | yes")["reply"]
    assert "Send 1 × Vest - Red / M. " in Ticket.objects.get().issue


def test_an_exchange_is_never_called_a_return():
    delivered(vest(), CAP)
    set_policy(approve_above=0)
    said = [talk("I want to exchange order 900"), talk(f"{EXCHANGE} | Red / M | yes")]
    assert "would you like to exchange?" in said[0]["reply"]
    assert said[1]["reply"].startswith("The exchange for order 900 is requested.")
    for progress in ("on_its_way", "received"):
        OrderChange.objects.update(status="done", progress=progress, progress_at=NOW)
        said.append(talk("Where is my refund for order 900?"))
        assert "for your exchange" in said[-1]["reply"]
    set_policy(return_window_days=1)
    said.append(talk("I want to exchange order 900"))
    assert "an exchange for order 900. Our standard exchange window" in said[-1]["reply"]
    assert not [run["reply"] for run in said if "return" in run["reply"].lower()]


def test_the_buttons_that_lead_to_an_exchange_say_so():
    delivered(vest(), CAP)
    unclear = talk("The vest is itchy and I hope for an exchange someday")
    paused = talk("I want to exchange order 900 | Do you have a loyalty club?")
    for run in (unclear, paused):
        assert "I want to exchange an item" in " ".join(labels(run))
        assert "return" not in " ".join(labels(run))


def test_each_item_of_an_exchange_gets_its_own_variant():
    delivered(vest(), vest("Red M"))
    script = "I want to exchange order 900 | All of them | It doesn't fit | Teal / S | Red / S"
    assert "Wanted instead: 1 × Vest - Teal / S and 1 × Vest - Red / S" in talk(script)["reply"]


def test_an_item_with_no_other_variant_in_stock_can_be_kept_out_of_an_exchange():
    delivered(vest(), vest("Red M"))
    Variant.objects.exclude(sku="RED-S").update(stock=0)
    script = "I want to exchange order 900 | All of them | It doesn't fit"
    assert talk(script)["reply"] == "No other size or colour of Vest - Red / S is in stock."
    proposal = talk(f"{script} | I'll keep this one | Red / S")["reply"]
    assert proposal.startswith("Shall I request an exchange of 1 × Vest - Red / M from order 900?")


def test_a_sold_out_exchange_is_refused_and_the_model_may_try_another(model):
    delivered(vest())
    first, second = (
        call("request_return", order_id="900", resolution="exchange", wanted=[wanted])
        for wanted in ("L", "Gold")
    )
    model.lines[:] = [first, second, "The large is sold out."]
    run = ask("swap what came in 900 for a large, or failing that the gold one")
    assert "Vest - Gold / S\nYou pay the difference: $10.00" in run["reply"]
    assert not Ticket.objects.exists()


def test_staff_move_a_return_to_its_end_and_the_customer_can_follow_it():
    delivered(vest())
    set_policy(**TERMS)
    talk(f"{RETURN} | yes")
    change, desk = OrderChange.objects.get(), logged_in(hire("sam"))
    page = reverse("admin:orders_orderchange_change", args=[change.pk])

    def move(stage):
        desk.post(page, {"stage": stage, "from_ticket": ""})
        deliver_decisions()
        return ask("Where is my refund?")["reply"]

    assert "returns.example" in ask("Where is my refund?")["reply"]
    assert "on its way to us" in move("on_its_way")
    assert "We received your return for order 900 on May 20" in move("received")
    assert Ticket.objects.get().due_at
    assert "We received" in move("on_its_way")
    told = "Your refund for order 900 was issued on May 20, 2027."
    assert move("refunded") == move("refunded") == told
    assert Mail.objects.filter(body=told).count() == 1
    assert (Mail.objects.count(), Ticket.objects.get().status) == (2, "resolved")


def test_a_refund_in_the_records_settles_only_the_return_that_it_fits():
    delivered(vest(), CAP)
    set_policy(final_sale="")
    talk(f"{RETURN} | yes")
    talk("I want to return the cap from order 900 | I changed my mind | yes")

    def stages_after(*amounts):
        refunds = [{"at": NOW + timedelta(1), "amount": amount} for amount in amounts]
        add_order("900", refunds=[{"at": NOW - timedelta(1), "amount": 40}, *refunds])
        return {each.items[0]["sku"]: each.progress for each in OrderChange.objects.all()}

    assert stages_after(5) == {"RED-S": "approved", "CAP": "approved"}
    assert stages_after(5, 10) == stages_after(5, 10) == {"RED-S": "approved", "CAP": "refunded"}
    assert stages_after(5, 10, 40) == {"RED-S": "refunded", "CAP": "refunded"}


def test_a_warehouse_moves_it_on_by_the_api_even_after_the_chat_is_deleted(client, settings):
    delivered(vest())
    customer = Chat()
    for text in f"{RETURN} | yes".split(" | "):
        customer.say(text)
    Conversation.objects.all().delete()
    settings.DESKHAND_API_KEY = "key"

    def post(stage):
        path = f"/api/v1/changes/{OrderChange.objects.get(status='done').pk}/progress"
        headers = {"Authorization": "Bearer key"}
        return client.post(path, {"progress": stage}, "application/json", headers=headers)

    stages = ("received", "received", "on_its_way", "completed", "lost")
    assert [post(stage).status_code for stage in stages] == [200, 200, 409, 409, 422]
    deliver_decisions()
    assert "We received your return" in Mail.objects.get().body


def test_the_refunds_standing_gives_the_instructions_once_and_no_even_exchange():
    set_policy(**TERMS, final_sale="")
    delivered(vest(), vest() | {"sku": "A", "name": "Apron"}, CAP)
    talk(f"{EXCHANGE} | Red / M | yes")
    assert "Your exchange" in talk("Where is my refund?")["reply"]
    for item in ("cap", "apron"):
        talk(f"{RETURN.replace('vest', item)} | yes")
    standing, *rest = talk("Where is my refund?")["reply"].split("\n\n")
    assert (standing.count("Your return"), "exchange" in standing) == (2, False)
    assert rest == ["Put it in its box.", "https://returns.example/start?order=900"]


def test_an_order_whose_change_brings_no_money_back_is_not_asked_about():
    delivered(vest())
    talk(f"{RETURN} | yes")
    add_order("901", status="processing", total=5, shipping_address={"country": "US"})
    talk("Change the address of 901 to 7 High St, Salem OR 97301 | yes")
    assert OrderChange.objects.filter(status="done").count() == 2
    assert "Your return for order 900" in talk("Where is my refund?")["reply"]


def test_the_ticket_is_resolved_by_the_time_that_its_page_comes_back():
    delivered(vest())
    talk(f"{RETURN} | yes")
    url = reverse("admin:orders_orderchange_change", args=[OrderChange.objects.get().pk])
    logged_in(hire("sam")).post(url, {"stage": "refunded"})
    assert Ticket.objects.get().status == "resolved"
