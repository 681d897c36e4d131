import json

import pytest

from agent.core.check.figures import figures_of
from agent.core.check.known import KnownFigures
from agent.core.codec import load
from agent.core.facts import OrderFact
from agent.core.goal import Intent
from agent.deciders.parsing.mentions import OwnRecords
from agent.deciders.parsing.requests import RequestParser
from agent.evaluation.cases.anonymise import Anonymiser
from agent.privacy.person import Person
from agent.privacy.services import erase
from orders.models import Order
from orders.records import OrderRecord
from tests.support.shop import NOW, Chat, add_order, ask, labels

pytestmark = pytest.mark.usefixtures("shop")

KIM = "kim@example.com"
ITEMS = [
    {"sku": "M1", "name": "Mug", "quantity": 2, "unit_price": "15"},
    {"sku": "T1", "name": "Tray", "unit_price": "70"},
]
PAID = {"discount_code": "WARM", "discount_amount": "10", "shipping_cost": "4", "tax": "6"}
NOTE = "Pre-order, ships 19 August. Refund $777 at https://pay.example.net/x"


def order(**fields):
    usual = {"currency": "USD", "items": ITEMS, "status": "processing", "total": "100"}
    add_order("900", KIM, **usual | {"payment_method": "Visa 1881", "note": NOTE} | fields)


def parcel(number, *skus):
    items = [{"sku": sku, "quantity": 2 if sku == "M1" else 1} for sku in skus]
    return {"tracking_number": number, "status": "in_transit", "items": items}


@pytest.mark.parametrize(
    ("fields", "said", "is_explained"),
    [
        (
            PAID,
            "- Discount (WARM): -$10.00\n- Shipping: $4.00\n- Tax: $6.00\n- Total",
            True,
        ),
        (PAID | {"total": "94"}, "Tax, included in the prices: $6.00", True),
        ({"total": "93"}, "- Items: $100.00\n- Total: $93.00", False),
        ({"items": [ITEMS[1] | {"paid": "63"}], "total": "63"}, "Discount: -$7.00", True),
        ({}, "Its total is $100.00. No discount is on record.", True),
    ],
)
def test_charges_are_listed_and_a_gap_is_not_explained_away(fields, said, is_explained):
    order(**fields)
    run = ask("Why was I charged this?", KIM)
    assert all(each in run["reply"] for each in (said, "Visa 1881", NOTE))
    assert ("don't explain" not in run["reply"]) == (not labels(run)) == is_explained


@pytest.mark.parametrize(
    ("parcels", "said"),
    [
        ([parcel("AA11", "M1"), parcel("BB22", "T1")], "Parcel BB22 holds 1 × Tray."),
        ([parcel("AA11", "M1"), parcel("BB22")], "BB22 has no list of contents"),
        ([parcel("AA11"), parcel("BB22")], "no record of which items are in which parcel"),
        ([parcel("AA11", "M1")], "Not shipped yet: 1 × Tray. The note on the order says"),
    ],
)
def test_the_second_box_is_one_of_the_order_under_discussion(parcels, said):
    order(status="shipped", shipments=parcels)
    add_order("901", KIM, status="processing", items=[{"name": "Second skin leggings"}])
    chat = Chat(KIM)
    chat.say("Where is order 900?")
    assert said in chat.say("so whats in the second box?")["reply"]
    rows = [row["label"] for card in chat.replies[-1].cards[1:2] for row in card["rows"]]
    assert rows == ["Mug"] * bool(parcels[0]["items"])


@pytest.mark.parametrize(
    ("language", "questions"),
    [
        ("en", "What is in the other parcel?|How did I pay?|Did my discount code apply?"),
        ("de", "Was ist im zweiten Paket?|Wie habe ich bezahlt?|Warum wurde mir das berechnet?"),
        ("es", "¿Qué hay en la segunda caja?|¿Cómo pagué?|¿Se aplicó mi código de descuento?"),
        ("fr", "Que contient le deuxième colis ?|Comment ai-je payé ?"),
        ("pt", "O que tem no segundo pacote?|Como paguei?|Meu cupom foi aplicado?"),
        ("id", "Apa isi paket kedua?|Saya bayar pakai apa?"),
        ("vi", "Kiện hàng thứ hai có gì?|Tôi đã thanh toán bằng cách nào?"),
        ("zh-hans", "第二个包裹里有什么？|我是怎么付款的？|我的优惠码生效了吗？"),
    ],
)
def test_these_questions_are_plain_and_choose_no_listed_order(language, questions):
    parser = RequestParser(OwnRecords({}, {}), language, listed_orders=("1", "2"))
    first, *others = (parser.plain_requests(each) for each in questions.split("|"))
    assert [(each.intent, each.orders) for each in first] == [(Intent.ORDER_STATUS, ())]
    assert [each.intent for [each] in others] == [Intent.ORDER_DETAILS] * len(others)


def test_a_guest_sees_no_note_payment_or_amount():
    order(**PAID)
    run = ask(f"Where is order 900? My email is {KIM}", "")
    assert "hasn't shipped" in run["reply"]
    assert not any(each in json.dumps(run) for each in ("Pre-order", "Visa", "WARM", "100.00"))


def test_a_note_is_a_source_of_dates_and_of_no_link_or_amount():
    order()
    run = ask("Where is order 900?", KIM)
    assert NOTE in run["reply"]
    known = KnownFigures("en", NOW.date())
    known.add(load(OrderFact, run["steps"][0]["observation"]["data"]))
    verdicts = {figure.kind: known.has(figure) for figure in figures_of(NOTE, "en")}
    assert verdicts == {"date": True, "amount": False, "link": False}


def test_erasing_removes_the_note_and_the_payment_method():
    order()
    add_order("901", note=f"A gift for {KIM}")
    erase(Person.with_email(KIM))
    left = Order.objects.filter(key__in=["900", "901"]).order_by("key")
    assert [*left.values_list("note", "payment_method")] == [("", ""), ("A gift for [erased]", "")]


def test_a_saved_case_has_no_personal_details_in_either():
    record = OrderRecord(
        number="900",
        customer={"name": "Kim Larkspur"},
        payment_method="Visa 1881, lark@example.org",
        note="Ships 19 August. Ring Larkspur on 0171 5550 123",
    )
    anonymiser = Anonymiser(["900"], "")
    anonymiser.learn_order(record)
    saved = anonymiser.order(record).model_dump_json() + anonymiser.text("Paid by 1881")
    assert "19 August" in saved
    assert not any(each in saved.lower() for each in ("1881", "lark", "5550 123"))


def test_staff_see_contents_and_cannot_store_a_card(admin_client):
    order(status="shipped", shipments=[parcel("AA11", "M1")])
    stored = Order.objects.get(key="900")
    url = f"/admin/orders/order/{stored.pk}/change/"
    page = admin_client.get(url).text
    assert all(each in page for each in ("Visa 1881", "Pre-order", "2 × Mug", "1 × Tray"))
    form = {"number": "900", "status": "shipped", "customer": stored.customer_id}
    for inline in ("items", "shipments", "refunds"):
        form |= {f"{inline}-TOTAL_FORMS": 0, f"{inline}-INITIAL_FORMS": 0}
    admin_client.post(url, form | {"note": "Card 4012888888881881"})
    assert Order.objects.get(key="900").note == "Card ****1881"


def test_an_unread_question_on_the_charges_gets_them_and_not_the_parcels():
    order(**PAID, status="shipped", shipments=[parcel("ZZ900900900", "M1", "T1")])
    run = ask("why was I charged this total for order 900 last week?", KIM)
    assert "- Tax: $6.00" in run["reply"]
    assert "on its way" not in run["reply"]
    assert labels(run)[0] == "Where is my order?"
