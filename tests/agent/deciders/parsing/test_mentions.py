import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from orders.numbers import order_key, tracking_key


def own(orders=(), parcels=()):
    return OwnRecords({order_key(n): n for n in orders}, {tracking_key(n): n for n in parcels})


OWN = own(["123", "#W2611340", "SO-2026/0042", "7", "AB 12"], ["1Z999AA10123456784"])


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("where is #123?", ["123"]),
        ("order no. 123", ["123"]),
        ("Order No.123.", ["123"]),
        ("order123 pls", ["123"]),
        ("我的订单１２３还没到", ["123"]),
        ("order ١٢٣", ["123"]),
        ("any news on w2611340", ["#W2611340"]),
        ("so-2026/0042 is late", ["SO-2026/0042"]),
        ("SO–2026/0042", ["SO-2026/0042"]),
        ("about ab 12 please", ["AB 12"]),
        ("order 7", ["7"]),
        ("maybe 123,456?", ["123", "456"]),
        ("7", ["7"]),
        ("orders 123, 456 and 789", ["123", "456", "789"]),
        ("orders 1001 1002 1003", ["1001", "1002", "1003"]),
        ("order 1234 is not 123", ["1234", "123"]),
        ("order 112-4457781-9921004", ["112-4457781-9921004"]),
        ("I waited 7 days for 123", ["123"]),
        ("I paid $123 on 12/05/2026 at 10:30", []),
        ("it cost 1,250 or 159.90 or 100 dollars", []),
        ("placed about 120 hours ago", []),
        ("my order 3 weeks ago", []),
        ("ticket T-1001, mail me at sam123@example.com", []),
    ],
)
def test_order_numbers_are_found_as_people_type_them(text, orders):
    found = find_mentions(text, OWN)
    assert (list(found.orders), found.parcels) == (orders, ())


@pytest.mark.parametrize(
    "typed", ["1Z999AA10123456784", "1z 999 aa1 01 2345 6784", "1Z-999AA1-0123456784"]
)
def test_own_tracking_numbers_come_back_in_the_shops_spelling(typed):
    found = find_mentions(f"where is {typed}? thanks", OWN)
    assert (found.orders, found.parcels) == ((), ("1Z999AA10123456784",))


def test_an_unknown_spaced_tracking_number_is_not_a_list_of_orders():
    found = find_mentions("track 9400 1000 0000 0000 0000 11", OWN)
    assert (found.orders, found.parcels) == ((), ("9400100000000000000011",))


@given(st.text("0123456789ABCZ", min_size=10, max_size=34), st.randoms())
def test_a_tracking_number_is_found_however_it_is_spaced(number, random):
    typed = "".join(character + " " * random.choice([0, 0, 1, 3]) for character in number)
    assert find_mentions(f"Where is {typed} now?", own(parcels=[number])).parcels == (number,)
