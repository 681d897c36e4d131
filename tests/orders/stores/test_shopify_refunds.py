"""A refund in Shopify goes back through the payments that were made, once."""

from decimal import Decimal

import pytest

from config.lib.http import RemoteError, Unreachable
from orders.stores.platform import Refused
from orders.stores.registry import platform_of
from tests.orders.stores.acting import shopify_only
from tests.orders.stores.fake_shopify_money import transaction, value

pytestmark = shopify_only


@pytest.fixture
def platform(fake, store):
    fake.add(1001)
    return platform_of(store)


def sent(fake):
    made = fake.orders[1001]["transactions"]
    return [
        (each["gateway"], value(each["amountSet"])) for each in made if each["kind"] == "REFUND"
    ]


def test_a_refund_is_shared_over_what_is_left_of_each_payment(fake, platform):
    fake.orders[1001]["transactions"] = [
        transaction(40, status="FAILURE", gateway="paypal"),
        transaction(10, gateway="gift_card"),
        *(transaction(30, kind) for kind in ("AUTHORIZATION", "CAPTURE")),
    ]
    platform.refund("1001", Decimal("4.000"), "USD", "first")
    for _ in range(2):  # Shopify answers a repeated key without acting again
        platform.refund("1001", Decimal("10.500"), "USD", "second")
    assert sent(fake) == [("gift_card", 4), ("gift_card", 6), ("shopify_payments", 4.5)]
    refunds = platform.refunds("1001")
    ours = refunds.made[1]
    assert (ours.amount, ours.is_paid, "second" in ours.note) == (10.5, True, True)
    assert refunds.refundable == 25.5


def test_a_pending_refund_is_not_paid_and_a_failed_one_is_not_counted(fake, platform):
    for fake.refund_status in ("FAILURE", "PENDING"):
        platform.refund("1001", Decimal(30), "USD", fake.refund_status)
    refunds = platform.refunds("1001")
    assert ([each.is_paid for each in refunds.made], refunds.refundable) == ([False], 10)


def test_a_refund_that_shopify_cannot_pay_is_not_sent(fake, platform):
    for payment, amount, currency, cause in [
        (transaction(40), "40.01", "USD", "less than this left"),
        (transaction(40), "5", "EUR", "paid in USD"),
        (transaction(40, "AUTHORIZATION"), "5", "USD", "less than this left"),
        (transaction(40, gateway="manual"), "5", "USD", "send no money"),
    ]:
        fake.orders[1001]["transactions"] = [payment]
        with pytest.raises(Refused, match=cause):
            platform.refund("1001", Decimal(amount), currency, "key")
    fake.faults.append("broken")
    with pytest.raises(Unreachable):
        platform.refund("1001", Decimal(5), "USD", "key")
    assert fake.writes == 0


def test_an_error_after_shopify_may_have_paid_is_no_refusal(fake, platform):
    def failure(amount):
        with pytest.raises(RemoteError) as failed:
            platform.refund("1001", Decimal(amount), "USD", amount)
        return failed.type

    fake.orders[1001]["transactions"] = [transaction(20), transaction(20)]
    fake.user_errors = [{"message": "The card was declined."}]
    assert (failure("5"), failure("30")) == (Refused, RemoteError)
    respond, timeout = fake.respond, {"data": None, "errors": [{"message": "Timeout"}]}
    fake.respond = lambda asked: (200, {}, timeout) if b"mutation" in asked.body else respond(asked)
    assert failure("6") is RemoteError
