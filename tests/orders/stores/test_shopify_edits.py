"""An edit of a Shopify order is committed once, and only as the customer was shown it."""

from decimal import Decimal

import pytest

from config.lib.http import RemoteError, Unreachable
from orders.models import Order
from orders.stores.platform import Line, Refused
from orders.stores.registry import platform_of
from orders.stores.sync import sync_products
from tests.orders.stores.acting import shopify_only, sync
from tests.orders.stores.fake_shopify_money import line, paid

pytestmark = shopify_only


@pytest.fixture(autouse=True)
def order(fake, store):
    """Three small mugs at 20.00, with 10.00 off."""
    fake.add_product(1)
    fake.add(1001, total="50.00")
    mugs = line("MUG-S", size="S", quantity=3, off="10.00")
    fake.orders[1001] |= {"lineItems": [mugs], "totalDiscountsSet": paid("10.00")}
    store.set(writes_back=True)


def mugs(size, quantity=3, cost="50.00", price="20.00", **fields):
    named = {"name": f"Mug - {size}", "sku": f"MUG-{size}"} | fields
    return Line(quantity=quantity, unit_price=Decimal(price), paid=Decimal(cost), **named)


def edit(store, removed=None, added=None):
    platform_of(store).edit_items("1001", removed or [mugs("S")], added or [mugs("L")])


def stored():
    sync()
    order = Order.objects.get()
    return order.total, [
        (each.name, each.quantity, str(order.money(each.paid))) for each in order.items.all()
    ]


def large(fake):
    return fake.products[1]["variants"][1]


def test_a_swap_keeps_its_discount_to_the_cent_and_its_tax(fake, store):
    fake.tax_rate = Decimal("0.1")
    fake.orders[1001] |= {"totalPriceSet": paid("55.00"), "totalTaxSet": paid("5.00")}
    edit(store)
    assert stored() == (55, [("Mug - L", 2, "33.34"), ("Mug - L", 1, "16.66")])
    assert (Order.objects.get().tax, Order.objects.get().discount_amount) == (5, 10)


def test_a_variant_with_no_sku_is_found_by_its_name(fake, store):
    fake.add_product(2, 'The "Big" Tray', sizes=())
    fake.add_product(3, 'The "Big" Tray Stand', sizes=())
    tray = mugs("", 1, "20.00", name='The "Big" Tray', sku="")
    edit(store, [mugs("S", 1, "16.67")], [tray])
    assert stored() == (Decimal("53.33"), [("Mug - S", 2, "33.33"), (tray.name, 1, "20.00")])


def test_a_swap_keeps_a_price_that_the_catalogue_knows_to_have_risen(fake, store):
    large(fake)["price"] = "25.00"
    sync_products()
    edit(store)
    assert stored()[0] == 50


def test_anything_doubtful_is_refused_before_the_commit(fake, store):
    def refusal(*lines):
        with pytest.raises(Refused) as refused:
            edit(store, *lines)
        return str(refused.value)

    assert "does not have 4 of Mug - S" in refusal([mugs("S", 4)])
    assert "by +0.00 USD, and the customer was shown +5.00" in refusal([mugs("S", cost="45")])
    assert "no variant, or several" in refusal(None, [mugs("XL")])
    for row, field, odd, cause in [
        (large(fake), "price", "25.00", "price of Mug - L in Shopify is not the one shown"),
        (large(fake), "price", "10.00", "change the price by -20.00 USD"),
        (large(fake), "inventoryQuantity", 2, "has 2 of Mug - L in stock"),
        (fake.products[1], "status", "DRAFT", "not for sale"),
        (fake.orders[1001]["lineItems"][0], "customAttributes", [{"key": "Text"}], "of its own"),
        (fake.orders[1001], "fulfillments", [{}], "as fulfilled"),
        (vars(fake), "user_errors", [{"message": "The order is archived."}], "is archived"),
        (vars(fake), "scopes", {"read_products"}, "write_order_edits"),
    ]:
        usual, row[field] = row[field], odd
        assert cause in refusal()
        row[field] = usual
    fake.add_product(2)
    assert "no variant, or several" in refusal()
    assert fake.commits == 0


def test_only_a_failure_of_the_commit_may_have_changed_the_order(fake, store):
    def failure(*faults):
        fake.write_faults.extend(faults)
        with pytest.raises(RemoteError) as failed:
            edit(store, [mugs("S", 1, "16.67")], [mugs("L", 1, "20.00")])
        return failed.type, fake.commits

    assert failure(None, "hang up") == failure(None, None, "broken") == (Unreachable, 0)
    assert failure(None, None, None, "hang up") == (RemoteError, 1)
