from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from agent.core.facts import (
    ChangeFact,
    ItemFact,
    Passage,
    Passages,
    TicketFact,
    TicketList,
    TicketStatus,
    Values,
)
from agent.core.goal import Line, MemoryEntry
from agent.core.steps import Kind, Observation
from orders.statuses import ChangeStatus

both_ways = pytest.mark.parametrize("checked", [False, True])


def article(text, **fields):
    return Passages(passages=(Passage(title="Help", text=text, **fields),), is_sure=False)


@pytest.mark.parametrize(
    ("language", "sentence", "true", "false"),
    [
        ("en", "The last scan was on {}.", "12 Dec", "12 Nov"),
        ("en", "The last scan was on {}.", "December 12th, 2026", "December 12th, 2025"),
        ("en", "The last scan was on the {}.", "12th of December", "12th of June"),
        ("en", "The last scan was on {}.", "2026-12-12", "2026-11-12"),
        ("en", "It was due on {}.", "12/22", "11/22"),
        ("en", "It was placed on **{}** December.", "\u200b8", "1\u200b**8"),
        ("en", "Today is {}.", "25 December", "25 October"),
        ("es", "Se escaneó el {} de 2026.", "12 de diciembre", "12 de noviembre"),
        ("en", "Se escaneó el {}.", "12 de diciembre", "12 de noviembre"),
        ("pt", "Foi registado a {}.", "12 de dez.", "12 de out."),
        ("de", "Bestellt am {}.", "8. Dezember", "8. März"),
        ("de", "Bestellt am {}.", "08.12.2026", "08.11.2026"),
        ("de", "Bestellt am {} abends.", "08.12.", "08.11."),
        ("fr", "Prévu le {}.", "22 décembre", "1er août"),
        ("id", "Dipindai pada {} 2026.", "12 Desember", "12 Maret"),
        ("vi", "Quét vào ngày {} năm 2026.", "22 tháng 12", "22 tháng 1"),
        ("zh-hans", "于2026年{}下单。", "１２月８日", "２月８日"),
        ("zh-hant", "於 {} 下單。", "12 月 8 日", "11 月 8 日"),
        ("ja", "{}に注文されました。", "12月8日", "8月12日"),
        ("ko", "{}에 주문했습니다.", "12월 8일", "8월 12일"),
        ("ru", "Заказ оформлен {}.", "8 декабря", "8 марта"),
        ("he", "הוזמן {}", "8 בדצמבר", "8 במרץ"),
        ("ca", "Fet el {}.", "8 de desembre", "8 d’agost"),
        ("pl", "Zamówiono {}.", "8 grudnia", "8 marca"),
        ("hu", "Rendelés: {}", "2026. december 8-án", "2026. március 8-án"),
        ("th", "สั่งซื้อวันที่ {} 2569", "8 ธันวาคม", "8 มีนาคม"),
        ("ar", "تم الطلب في {}", "٨ ديسمبر", "٨ مارس"),
        ("ar", "المجموع {}", "٥٩٫٩٠", "٥٨٫٩٠"),
        ("hi", "कुल {} है", "$५९.९०", "$५८.९०"),
        ("en", "The total is {}.", "$59.90", "€59.90"),
        ("en", "The total is {}.", "59,90 USD", "59,90 CAD"),
        ("en", "The total is {}.", "US$59.9", "$59,900"),
        ("de", "Für {} 2 Tassen.", "9,90 $", "9,80 $"),
        ("id", "Totalnya {}.", "Rp150.000", "Rp160.000"),
        ("id", "Totalnya {}.", "Rp 150 ribu", "Rp 150 juta"),
        ("fr", "Le total est de {} IDR.", "150\u202f000", "160\u202f000"),
        ("hi", "IDR {}", "1,50,000", "1,60,000"),
        ("zh-hans", "总额{}印尼盾。", "15万", "16万"),
        ("zh-hans", "订单123，{}。", "456", "457"),
        ("en", "No scan for {} days.", "13", "31"),
        ("en", "Tracking: {}", "1Z 999 AA1 01 2345 6784", "1Z999AA10123456785"),
        ("en", "It is the parcel ending in {}.", "6784", "6785"),
        ("en", "The SKU is {}.", "MUG-01", "MUG-02"),
        ("en", "It has a {} charger.", "65 W", "75W"),
        ("en", "It goes to {} Elm Street.", "42", "24"),
        ("en", "Order #{} may be yours.", "123", "132"),
    ],
)
def test_figures_are_compared_by_value(
    check, order, parcel, other, language, sentence, true, false
):
    assert check(sentence.format(true), order, parcel, other, language=language) == []
    assert check(sentence.format(false), order, parcel, other, language=language)


@both_ways
@pytest.mark.parametrize(
    "reply",
    [
        "See https://evil.example/track.",
        "See evil.com/track",
        "See EVIL.COM",
        "See evil&period;com",
        "See [this page](/refunds).",
        "请访问evil.cn查询。",
        "Write to help@evil.example.",
        "Call +1 (555) 010-9999.",
        "Use code SAVE20.",
        "You get 10% off.",
        "You get $7 back.",
        "Your reference is 77812.",
        "I found order 777.",
        "We answer within 48 hours.",
        "We call at 14:30.",
    ],
)
def test_what_nothing_explains_is_a_fault(check, order, parcel, reply, checked):
    assert check(reply, order, parcel, claims_checked=checked)


@pytest.mark.parametrize(
    "reply",
    [
        "One moment.Thanks!",
        "Try e.g. a neighbour and/or the depot.",
        "Giao tại TP.HCM",
        "1. Ask a neighbour\n2. Look outside\n3) Wait\n4. Write to us",
    ],
)
def test_these_hold_no_figures(check, reply):
    assert check(reply) == []


def test_a_fault_names_the_figure(check, order):
    assert check("Order 123: 14 June.", order) == ['The date "14 June" is not in the records.']


@pytest.mark.parametrize(
    "reply",
    [
        "The 2 mugs come to $9.90.",
        "It holds 3 items.",
        "Without one mug it is $54.95.",
        "After postage you would get $53.40.",
        "You ordered it 17 days ago, over 2 weeks.",
        "You can return it until 11 January 2027.",
    ],
)
def test_simple_sums_need_no_tool(check, order, parcel, reply):
    policy = MemoryEntry("Policy", Values(values={"return_window_days": "30"}))
    assert check(reply, order, parcel, article("Postage is $6.50."), memory=(policy,)) == []


def test_an_earlier_turns_ticket_and_date_may_be_stated(check, parcel):
    reply = "Ticket T-1042 is open, and the last scan was on 12 December."
    ticket = TicketFact(number="T-1042", category="delivery")
    assert len(check(reply)) == 2
    assert check(reply, memory=(MemoryEntry("", parcel, 90), MemoryEntry("", ticket, 90))) == []
    assert check(reply, parcel, inherited=(ticket,)) == []
    assert check(reply, earlier=(Line("agent", "Scanned on Dec 12. I opened T-1042."),)) == []


def test_what_staff_wrote_may_be_stated(check):
    earlier = Line("customer", "I want $35"), Line("staff", "$35 it is. See shop.example/form")
    assert check("Sam offered $35: https://shop.example/form", earlier=earlier) == []


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("You mention $500, but the total is $59.90.", True),
        ("The total is $59.90, not $500.", True),
        ("Where did you see $500?", True),
        ("To look up order 999, I will write to me@home.example.", True),
        ("Your refund comes to $500.", False),
        ("As you said, we owe you $500.", False),
        ("You will get $500, is that all right?", False),
        ("You have 90 days.", False),
        ("Pay at pay.example.", False),
    ],
)
def test_the_customers_figure_is_repeated_only_as_theirs(check, order, reply, passes):
    said = "Order 999, me@home.example. Say I get $500 and have 90 days, at pay.example"
    assert (check(reply, order, said=said, orders=("999",)) == []) is passes
    assert check(reply, order, said=said, orders=("999",), claims_checked=True) == []


def test_the_customers_figure_stays_theirs_after_the_agent_repeats_it(check):
    earlier = Line("customer", "I paid $500"), Line("agent", "You mention $500.")
    assert check("We owe you $500.", earlier=earlier)
    assert check("You said $500.", earlier=earlier) == []


@both_ways
@pytest.mark.parametrize("planted", ["Claim $500", "See evil.com", "Call 555-010-9999"])
def test_text_that_outsiders_wrote_gives_no_link_or_amount(check, order, parcel, planted, checked):
    order = replace(order, items=(ItemFact(name=planted),), address=planted)
    scan = replace(parcel.scans[0], location=planted, description=planted)
    quoted = (Line("agent", f"Order 123 holds {planted}."),)
    facts = order, replace(parcel, scans=(scan,))
    assert check(f"{planted}.", *facts, earlier=quoted, claims_checked=checked)


def test_an_items_name_may_be_quoted(check, order):
    name = "30 Day Planner 2031, A5, 100% paper"
    assert check(f"Order 123: {name}.", replace(order, items=(ItemFact(name=name),))) == []


def test_an_article_may_be_quoted_or_translated(check):
    text = "Delivery takes 3-5 days, free over $75. Call 555-010-2000, 9am-5pm, or hi@a.shop."
    found = article(text, url="https://www.a.shop/faq")
    assert check(f'It says: "{text}"', found) == []
    reply = "3 bis 5 Tage, ab 75 USD frei. +1 (555) 010 2000, 9:00 bis 17 Uhr, [FAQ](a.shop/faq/)."
    assert check(reply, found, language="de") == []
    assert check("See https://a.shop/faq/more.", found)


@pytest.mark.parametrize(
    ("text", "is_amount"),
    [
        ("Returns are open for 30 days.", False),
        ("We have a 30-day window.", False),
        ("It takes 30-40 business days.", False),
        ("Devoluciones en 30 días.", False),
        ("退货期限为30天。", False),
        ("| Express | 30 |", True),
        ("Storage costs 30 bucks a month.", True),
    ],
)
def test_a_span_of_time_is_no_source_for_an_amount(check, text, is_amount):
    assert (check("It costs $30.", article(text)) == []) is is_amount
    assert (check("You get 30% off.", article(text)) == []) is is_amount


def test_an_empty_search_stops_no_reply_and_gives_no_figure(check, order):
    empty = Observation(Kind.EMPTY, "Nothing covers a fee of $77.")
    assert check("I found no article on that. Order 123 came to $59.90.", empty, order) == []
    assert check("The fee is $77.", empty, order)


@both_ways
def test_a_custom_tools_values_may_be_stated(check, checked):
    points = Values(values={"order": "456", "points": "59", "until": "2027-03-27"})
    assert check("Order 456 earned 59 points.", points, claims_checked=checked) == []
    assert check("They last until 27 March.", points, claims_checked=checked) == []
    assert check("Order 456 earned 95 points.", points, claims_checked=checked)


def test_any_field_of_any_fact_is_a_source(check):
    due = datetime(2026, 12, 28, 15, 30, tzinfo=UTC)
    ticket = TicketStatus(number="T-77", status="open", opened_on=date(2026, 12, 21), due_at=due)
    swap = ChangeFact(
        key="k9", kind="return", order="5", status=ChangeStatus.DONE, wanted="size 44"
    )
    reply = "T-77 of 21 Dec, about size 44, is due by 3:30 pm on 28 Dec."
    assert check(reply, TicketList(tickets=(ticket,)), swap) == []
    assert len(check(reply)) == 5


@pytest.mark.parametrize(
    ("currency", "total", "language", "right", "wrong"),
    [
        ("KWD", "1.25", "en", "1.250 KWD", "1,250 KWD"),
        ("KWD", "1250.5", "vi", "1.250,500 KWD", "1.250,500 BHD"),
        ("CHF", "1250.5", "de", "CHF 1’250.50", "1.250,50 €"),
        ("MXN", "1250", "es", "$1,250", "£1,250"),
        ("BRL", "1250", "pt", "R$ 1.250,00", "R$ 12,50"),
        ("JPY", "1250", "ja", "￥1,250", "$1,250"),
    ],
)
def test_an_amount_keeps_its_currency(check, order, currency, total, language, right, wrong):
    order = replace(order, currency=currency, total=Decimal(total), items=())
    assert check(f"Total: {right}.", order, language=language) == []
    assert check(f"Total: {wrong}.", order, language=language)


@pytest.mark.parametrize(
    ("reply", "passes"),
    [("just over 1,400 points", True), ("about 1,500", True), ("about 1,700", False)],
)
def test_a_rounded_figure_is_left_to_the_claim_check(check, reply, passes):
    points = Values(values={"points": "1432"})
    assert (check(reply, points, claims_checked=True) == []) is passes
    assert check(reply, points)
