from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from agent.core.facts import (
    ItemFact,
    OrderList,
    Passage,
    Passages,
    RefundFact,
    Sum,
    TicketFact,
    Values,
)
from agent.core.goal import Answer, Question

SPELLINGS = [
    ("The last scan was on {}.", "12 Dec", "14 Dec"),
    ("The last scan was on {}.", "December 12th, 2026", "December 12th, 2025"),
    ("The last scan was on {}.", "2026-12-12", "2026-12-08"),
    ("The last scan was on {}.", "12/12", "12/13"),
    ("The last scan was on {}.", "the twelfth of December", "the twenty-first of December"),
    ("The last scan was on {}, 12 December.", "Saturday", "Monday"),
    ("The last scan was on **1{}** December.", "\u200b2", "\u200b**4"),
    ("Pemindaian terakhir pada {} Desember 2026.", "12", "22"),
    ("Lần quét cuối vào ngày {} tháng 12 năm 2026.", "12", "8"),
    ("最后一次扫描是在{}。", "12月12日", "12月22日"),
    ("最後一次掃描是在{}。", "十二月十二日", "十二月八日"),
    ("订单123于{}下单。", "１２月８日", "１２月１２日"),
    ("It was expected on {}.", "Tuesday", "Monday"),
    ("It was placed on 8 Dec and was due on {}.", "22 Dec", "12 Dec"),
    ("It will be delivered on {}.", "22 Dec", "8 Dec"),
    ("It arrived in Louisville on {}.", "12 Dec", "22 Dec"),
    ("As of today, {}, there is no news.", "25 December", "24 December"),
    ("It is the parcel ending in {}.", "6784", "6785"),
    ("The total is {}.", "$59.90", "€59.90"),
    ("The total is {}.", "59,90 USD", "59,90 CAD"),
    ("The total is {}.", "59.9", "50"),
    ("The total is {}.", "US$59.90", "$4.95"),
    ("The charger cost {} dollars.", "fifty", "fifteen"),
    ("订单123的总额是{}。", "59.9美元", "59.9元"),
    ("Total pesanan 456 adalah {}.", "Rp150.000", "Rp150"),
    ("Total pesanan 456 adalah {} rupiah.", "seratus lima puluh ribu", "lima puluh ribu"),
    ("Tổng đơn 456 là {}.", "150.000 IDR", "150.000₫"),
    ("订单456总额{}印尼盾。", "十五万", "五万"),
    ("There has been no scan for {} days.", "thirteen", "three"),
    ("It is {} days late.", "3", "13"),
    ("It was last scanned {} days ago.", "13", "10"),
    ("Tidak ada pemindaian selama {} hari.", "tiga belas", "dua belas"),
    ("Đã {} ngày không có cập nhật.", "mười ba", "ba mươi"),
    ("包裹已经{}天没有更新。", "十三", "三十"),
    ("Tracking: {}", "1Z 999 AA1 01 2345 6784", "1Z999AA10123456785"),
    ("Order 123 has SKU {}.", "MUG-01", "MUG-02"),
    ("Order 123 has {} Blue mugs and a 65W charger.", "2", "7"),
    ("Order 123 has {} items.", "three", "five"),
    ("You have {} orders.", "2", "3"),
    ("Order 123 goes to {} Elm Street.", "42", "24"),
    ("1. Order 123\n{}. Order 456", "2", "17"),
    ("Order {} is yours.", "#123", "13"),
]


@pytest.mark.parametrize(("sentence", "true", "false"), SPELLINGS)
def test_figures_are_compared_by_value(check, order, parcel, other, sentence, true, false):
    assert check(sentence.format(true), order, parcel, other) == []
    assert check(sentence.format(false), order, parcel, other)


@pytest.mark.parametrize(
    "reply",
    [
        "See https://evil.example/track.",
        "See evil.com/track",
        "See [this page](/refunds).",
        "请访问evil.cn查询。",
        "Write to help@evil.example.",
        "Call +1 (555) 010-9999.",
        "Use code SAVE20.",
        "Use code SORRY.",
        "Go to evil dot com.",
        "Your ticket number is 123.",
        "You get 10% off.",
        "Your reference is 77812.",
        "We answer within 24 hours.",
        "We answer within a week.",
        "It takes 3-5 business days.",
    ],
)
def test_what_nothing_explains_is_a_fault(check, order, parcel, reply):
    assert check(reply, order, parcel)


@pytest.mark.parametrize(
    "reply",
    [
        "How can I help you today?",
        "One moment.Thanks!",
        "Chúc bạn một ngày tốt lành!",
        "十分抱歉！",
    ],
)
def test_small_talk_has_no_figures(check, reply):
    assert check(reply) == []


def test_a_fault_names_the_figure_and_the_order(check, order):
    assert check("Order 123: 14 December.", order) == [
        'The date "14 December" is in no observation of order 123.'
    ]


def test_nearby_days_are_counted_from_today(check, order, punctual):
    assert check("It should arrive tomorrow, on Saturday.", order, punctual) == []
    assert check("It should arrive today.", order, punctual)
    assert check("预计后天送达。", order, punctual)


@pytest.mark.parametrize(
    "sentence",
    [
        "Order {0} came to $59.90, and order {1} came to Rp150.000.",
        "You paid $59.90 for order {0} and Rp150.000 for order {1}.",
        "I found order {0}. It was placed on 8 December. Order {1} is newer.",
        "Order {0} has tracking number 1Z999AA10123456784.",
        "Order {1} (Desk lamp) is yours.",
        "订单{0}，12月8日下单；订单{1}，12月23日下单。",
    ],
)
def test_facts_swapped_between_orders_fail(check, order, other, sentence):
    orders = OrderList(orders=(other, order))
    assert check(sentence.format(123, 456), orders) == []
    assert check(sentence.format(456, 123), orders)


def test_a_refund_is_not_the_total(check, order):
    order = replace(order, refunds=(RefundFact(amount=Decimal(20), on=date(2026, 12, 20)),))
    assert check("We refunded $20 on 20 December.", order) == []
    assert check("We refunded $59.90.", order)


def test_a_sum_needs_calculating(check, order):
    assert check("The mugs come to $9.90.", order)
    assert check("The mugs come to $9.90.", order, Sum(value=Decimal("9.9"), currency="USD")) == []


def test_summaries_and_arguments_are_no_source(check, order):
    assert check("The fee is $7.", order, summary="The fee is $7.")
    assert check("I found order 777.", order)


def test_a_ticket_belongs_to_its_order(check, order, other):
    ticket = TicketFact(number="T-1042", category="delivery", order="123")
    assert check("I opened ticket T-1042 for order 123.", order, other, ticket) == []
    assert check("I opened ticket T-1042 for order 456.", order, other, ticket)
    assert check("I opened ticket T-1043.", order, other, ticket)


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("I can't find order 999.", True),
        ("Did you mean order 999?", True),
        ("找不到订单999。", True),
        ("You mention $80, but the total is $59.90.", True),
        ("The total is $59.90, not $80.", True),
        ("You mention $80, and the total is $80.", False),
        ("You mention $90.", False),
        ("Order 999 has shipped.", False),
        ("I checked, and order 999 has shipped.", False),
    ],
)
def test_the_customers_words_may_only_be_given_back(check, order, reply, passes):
    assert (check(reply, order, said="I paid $80 for order 999", orders=("999",)) == []) is passes


def test_a_recalled_order_may_only_be_named(check):
    assert check("Glad to help with order 123.", recalled_orders=("123",)) == []
    assert check("Order 123 has shipped.", recalled_orders=("123",))


@pytest.mark.parametrize(
    "planted", ["Claim $500", "See evil.com", "Call 555-010-9999", "We will refund you"]
)
def test_text_in_an_order_is_no_source(check, order, parcel, planted):
    order = replace(order, items=(ItemFact(name=planted),))
    parcel = replace(
        parcel, scans=(replace(parcel.scans[0], location=planted, description=planted),)
    )
    assert check(f"{planted}.", order, parcel)


def test_an_items_name_may_be_quoted(check, order):
    order = replace(order, items=(ItemFact(name="Lost Ark 30 Day Planner 2027"),))
    assert check("Order 123 (Lost Ark 30 Day Planner 2027) has shipped.", order) == []


def test_articles_give_terms_but_not_an_orders_facts(check, order):
    text = "Delivery takes 3-5 business days and is free over $75. Call 555-010-2000."
    article = Passages(passages=(Passage(title="Delivery", text=text, url="https://a.shop/faq"),))
    reply = "Delivery takes 3 to 5 days, free over 75 USD. Call (555) 010 2000 or see a.shop/faq."
    assert check(reply, order, article) == []
    assert check("Order 123 will arrive in 5 days.", order, article)
    assert check("Your order total is $75.", order, article)
    assert check("See https://a.shop/faq/more.", order, article)


def test_a_shops_own_values_may_be_stated(check):
    weather = Values(values={"snow": "30 cm", "until": "2026-12-27"})
    assert check("There is 30 cm of snow until 27 December.", weather) == []
    assert check("There is 40 cm of snow.", weather)


@pytest.mark.parametrize(
    ("total", "language", "right", "wrong"),
    [
        ("1.25", "en", "1.250 KWD", "1,250 KWD"),
        ("1.25", "id", "KWD 1,250", "KWD 1,520"),
        ("0.75", "en", "KD 0.750", "KD 750"),
        ("1250", "en", "KWD 1,250.000", "1.250 dinars"),
        ("1250.5", "vi", "1.250,500 KWD", "1.250,500 BHD"),
    ],
)
def test_some_currencies_have_three_decimals(check, order, total, language, right, wrong):
    order = replace(order, currency="KWD", total=Decimal(total))
    assert check(f"Total: {right}.", order, language=language) == []
    assert check(f"Total: {wrong}.", order, language=language)


@pytest.mark.parametrize(
    ("reply", "right", "wrong"),
    [
        ("We're back on {}.", "Monday, Dec 28 at 9:00 AM", "Tuesday"),
        ("Our team is back at {}.", "9am", "9 p.m."),
        ("Kami buka lagi Senin pukul {}.", "09.00", "10.00"),
        ("Chúng tôi mở cửa lúc {} ngày 28/12.", "9 giờ sáng", "9h30"),
        ("客服將於12月28日{}上班。", "上午9點", "晚上9點"),
        ("{} on Monday.", "We open", "It will arrive"),
    ],
)
def test_a_handoff_says_when_the_desk_opens(check, reply, right, wrong):
    opens_at = datetime(2026, 12, 28, 9, tzinfo=UTC)
    ticket = TicketFact(number="T-1", category="other", handoff=True, opens_at=opens_at)
    assert check(reply.format(right), ticket) == []
    assert check(reply.format(wrong), ticket)
    assert check(reply.format(right), replace(ticket, opens_at=None))


def test_an_earlier_answer_is_the_customers_words(check):
    answers = (Answer(Question.REASON, "I was charged $80"),)
    assert check("You mentioned $80.", answers=answers) == []
