"""A Shopify store's products, and with them the product sync that every kind of store shares."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Outage, Product, ProductSync, StoreUpdate, Variant
from orders.stores import connection
from orders.stores import sync as syncing
from orders.stores.platform import Platform
from orders.stores.registry import platform_of
from orders.stores.shopify.client import Shopify
from tests.orders.stores.acting import shopify_only, sync
from tests.orders.stores.test_webhooks import SECRET, connect, deliver

NO_PRODUCTS = {"nodes": [], "pageInfo": {"hasNextPage": False}}

pytestmark = [shopify_only, pytest.mark.usefixtures("store")]


def sync_products(whole=False):
    past = timezone.now() - timedelta(days=1)
    ProductSync.objects.update(due_at=past, ended_at=past)
    if whole:
        ProductSync.objects.update(whole_due_at=past)
    syncing.sync_products()


def stocks():
    return list(Variant.objects.values_list("stock", flat=True))


def test_a_product_is_read_with_every_variant_and_only_the_stock_that_is_known(fake):
    html = "<p>Fired &amp; glazed.</p><script>x()</script><ul><li>Stoneware</li></ul>"
    variants = fake.add_product(1, sizes=list(map(str, range(1, 301))), descriptionHtml=html)
    variants[0]["inventoryItem"] = {"tracked": False}
    variants[1] |= {"inventoryQuantity": -2}
    variants[2] |= {"inventoryQuantity": 0, "inventoryPolicy": "CONTINUE"}
    variants[3] |= {"inventoryPolicy": "CONTINUE", "price": "24.50"}
    fake.add_product(2, "Tray", sizes=(), status="UNLISTED", tags=["final sale"])
    syncing.sync_products()
    mug, tray = Product.objects.order_by("external_id")
    assert (mug.variants.count(), stocks()[:4]) == (300, [None, 0, None, 5])
    assert (mug.is_for_sale, mug.currency, mug.url[-9:]) == (True, "USD", "product-1")
    assert "Fired & glazed.\n" in mug.description
    assert not {"<", "("} & set(mug.description)
    fourth = mug.variants.get(sku="MUG-4")
    assert (fourth.options, fourth.price, fourth.external_id) == ([["Size", "4"]], 24.5, "1003")
    assert (tray.is_for_sale, tray.tags, tray.variants.get().name) == (
        False,
        ["final sale"],
        "Tray",
    )


@pytest.mark.both_databases
def test_only_a_whole_pass_finds_deletions_and_quiet_changes_of_stock(fake):
    for number in range(1, 13):
        fake.add_product(number, f"Mug{number}", sizes=["S"])
    sync_products()
    assert timedelta(minutes=14) < ProductSync.objects.get().due_at - timezone.now()
    fake.edit_product(3, title="Cup", onlineStoreUrl=None)
    fake.products[1]["variants"][0]["inventoryQuantity"] = 0
    del fake.products[2]
    sync_products()
    assert (fake.products_served[12:], Product.objects.get(name="Cup").url) == ([3], "")
    sync_products(whole=True)
    assert (stocks()[0], Product.objects.get(is_for_sale=False).name) == (0, "Mug2")


def test_a_product_that_the_pages_skipped_stays_for_sale(fake, monkeypatch):
    fake.add_product(1)
    sync_products()
    monkeypatch.setattr(fake, "on_products", lambda **_: {"shop": {}, "products": NO_PRODUCTS})
    sync_products(whole=True)
    assert Product.objects.get().is_for_sale


def test_a_webhook_has_its_product_read_afresh_however_old_it_is(fake, store):
    store.set(webhook_secret=SECRET)
    variants = fake.add_product(1)
    sync_products()
    variants[1]["inventoryQuantity"] = 2
    deliver(store, "inventory_levels/update", {"inventory_item_id": 1001, "available": 9})
    syncing.sync_products()
    assert stocks() == [5, 2]
    del fake.products[1]
    for topic in ("products/delete", "products/update"):
        deliver(store, topic, {"id": 1, "title": "Mug", "status": "active"})
        syncing.sync_products()
        assert not Product.objects.get().is_for_sale
    assert not store.stale_products.exists()
    assert "needs credentials" in deliver(connect("shopify"), "products/update", {"id": 1})


def test_without_the_scope_orders_go_on_and_staff_are_told_what_to_grant(fake, store):
    fake.add(1)
    fake.add_product(1)
    fake.scopes.remove("read_products")
    sync_products()
    sync()
    [fault] = connection.faults(store)
    assert (store.orders.count(), "lacks the read_products scope" in fault.cause) == (1, True)
    works, caveats = connection.test(store)
    assert (works, "products are not synced" in caveats) == (True, True)
    fake.scopes.add("read_products")
    sync_products()
    assert (Product.objects.count(), Outage.objects.count()) == (1, 0)


def test_a_bad_product_is_listed_and_a_broken_pass_resumes(fake):
    for number in range(1, 13):
        fake.add_product(number, f"Mug{number}")[0]["price"] = "1e20" if number == 2 else "1"
    fake.faults.extend([None, None, "broken"])
    sync_products()
    assert (Product.objects.count(), Outage.objects.get().source) == (9, "Products of Main")
    sync_products()
    assert (Product.objects.count(), fake.products_served) == (11, list(range(1, 13)))
    assert StoreUpdate.objects.get().outcome.startswith("Not taken: Product id 2. variants.0.price")


def test_products_leave_most_of_the_rate_limit_to_orders(fake, store, monkeypatch):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    fake.points_left, fake.restore_rate, platform = 500, 100.0, platform_of(store)
    for read in [platform.product_page, platform.page] * 2:
        read(None, "")
    assert list(map(round, filter(None, waits))) == [10]


def test_a_kind_of_store_that_knows_no_products_syncs_none(fake, monkeypatch):
    monkeypatch.setattr(Shopify, "product_page", Platform.product_page)
    fake.add_product(1)
    sync_products()
    assert ProductSync.objects.get().synced_at
    assert (Product.objects.count(), Outage.objects.count()) == (0, 0)
