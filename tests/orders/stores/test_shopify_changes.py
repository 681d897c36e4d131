"""Edits, returns and refunds of a Shopify order, from the customer's yes to the store and back."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from orders.changes import progress
from orders.models import Order, OrderChange, StoreRefund
from orders.stores import refunds
from orders.stores.sync import sync_products
from tests.orders.stores.acting import make_due, shopify_only, sync
from tests.orders.stores.fake_shopify_money import line, paid
from tests.orders.stores.test_refunds import returned
from tests.orders.stores.test_write_back import work
from tests.support.model import call
from tests.support.shop import Chat
from tests.support.staff import hire

pytestmark = shopify_only


@pytest.fixture
def agree(fake, store, model, settings):
    """Order 1001 has two small mugs at 20.00, with 4.00 off. Returns the confirmed edit."""
    fake.add_product(1)
    fake.add(1001, total="36.00")
    mugs = line("MUG-S", size="S", off="4.00")
    fake.orders[1001] |= {"lineItems": [mugs], "totalDiscountsSet": paid("4.00")}
    store.set(writes_back=True)
    sync()
    sync_products()

    def agree(**wish):
        model.script(call("edit_order", order_id="1001", **wish), "Please confirm it below.")
        customer = Chat()
        customer.say("I would like other mugs in order 1001")
        settings.OPENAI_BASE_URL, settings.DESKHAND_PLAYBOOKS = "", True
        assert "is requested" in customer.say("yes")["reply"]
        return OrderChange.objects.get()

    return agree


def outcome(change):
    change.refresh_from_db()
    order = Order.objects.get()
    return change.status, order.total, [str(each) for each in order.items.all()]


def test_a_swap_is_committed_once_though_a_step_and_the_commit_lose_their_answers(fake, agree):
    change = agree(swap=["Mug - S"], wanted=["L"])
    fake.write_faults.extend([None, "hang up", None, None, None, None, "hang up"])
    work(2)
    assert (outcome(change)[0], fake.commits) == ("sending", 1)
    work()
    assert outcome(change) == ("done", 36, ["1 × Mug - S", "1 × Mug - L"])
    assert (fake.commits, change.trouble) == (1, "")


def test_a_swap_whose_variant_has_sold_out_since_is_left_to_staff(fake, agree):
    change = agree(swap=["Mug - S"], wanted=["L"])
    fake.products[1]["variants"][1]["inventoryQuantity"] = 0
    work()
    assert outcome(change) == ("to_make", 36, ["2 × Mug - S"])
    assert (fake.writes, change.trouble) == (0, "Shopify has 0 of Mug - L in stock.")


def test_a_removed_item_is_refunded_once_though_the_answer_is_lost(fake, agree):
    change = agree(remove=["Mug - S"])
    work()
    assert outcome(change) == ("done", 18, ["1 × Mug - S"])
    assert (change.progress, change.order.refunds.count()) == ("approved", 0)
    progress.issue_refund(change.pk, hire("sam"), Decimal(18))
    fake.write_faults.append("hang up")
    for _ in range(3):
        make_due(StoreRefund)
        refunds.pay_due()
    assert outcome(change) == ("done", 18, ["1 × Mug - S"])
    assert (change.progress, change.order.refunds.get().amount) == ("refunded", 18)
    assert len(fake.refund_answers) == 1


def test_each_unit_that_comes_back_marks_one_return_as_received(fake, store):
    def after(*units, **options):
        fake.receive(1001, *units, **options)
        sync()
        return [each.progress for each in OrderChange.objects.all()]

    returned(fake)
    returned(fake)
    before_they_were_agreed = (timezone.now() - timedelta(days=1)).isoformat()
    assert after(1, at=before_they_were_agreed) == after(1, "MISSING") == ["approved"] * 2
    fake.scopes.remove("read_returns")
    assert after(1) == ["approved"] * 2
    fake.scopes.add("read_returns")
    assert after(1, "MISSING") == ["received", "approved"]
    assert after(1, "NOT_RESTOCKED") == ["received"] * 2
