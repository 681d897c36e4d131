"""What Deskhand reads from WooCommerce's products and orders."""

from decimal import Decimal

import pytest
from django.utils import timezone

from orders.catalogue import find_variant
from orders.models import Order, Product, ProductSync, Variant
from orders.packing import contents
from orders.payments import added_tax
from orders.stores import connection
from orders.stores.registry import platform_of
from orders.stores.sync import sync_products
from orders.stores.woocommerce import api, products
from tests.orders.stores.acting import sync, woocommerce_only
from tests.orders.stores.fake_woocommerce import stamp, tracking

pytestmark = [woocommerce_only, pytest.mark.usefixtures("store")]
CHOICES = {"Colour": ["Red", "Blue"], "Size": ["S", "M"]}


def variants():
    return [(v.name, v.sku, v.price, v.stock, v.available) for v in Variant.objects.all()]


def add_shirt(fake, **fields):
    fake.add_variable(10, "Shirt", CHOICES, sku="SHIRT", **fields)
    fake.add_variation(11, 10, {"Colour": "Red", "Size": "S"}, sku="RS", price="19.5")
    fake.add_variation(12, 10, {"Size": "M", "Colour": "Red"}, sku="RM")


def test_a_product_has_plain_text_its_tags_and_the_stores_currency(fake):
    attributes = [
        {"name": "Material", "visible": True, "variation": False, "options": ["Wool", "Silk"]},
        {"name": "Supplier", "visible": False, "variation": False, "options": ["Acme"]},
    ]
    texts = {
        "short_description": "<p>Warm &amp; soft.</p>",
        "description": "<p>Wash <b>cold</b>.</p>",
    }
    add_shirt(fake, attributes=attributes, tags=[{"name": "Final &amp; sale"}], **texts)
    fake.products[10]["categories"].append({"name": "Tops", "slug": "tops"})
    sync_products()
    product = Product.objects.get()
    assert product.description == "Warm & soft.\nWash cold.\nMaterial: Wool, Silk"
    assert (product.tags, product.currency) == (["Final & sale", "Tops"], "USD")
    assert variants() == [
        ("Shirt - Red / S", "RS", Decimal("19.5"), None, True),
        ("Shirt - Red / M", "RM", 20, None, True),
    ]


@pytest.mark.parametrize(
    ("fields", "stock", "available"),
    [
        ({"manage_stock": True, "stock_quantity": 3}, 3, None),
        ({"manage_stock": True, "stock_quantity": 2, "stock_status": "outofstock"}, 0, None),
        ({"manage_stock": True, "stock_quantity": -4, "stock_status": "onbackorder"}, None, None),
        ({"stock_quantity": 9, "stock_status": "outofstock"}, None, False),
        ({"stock_status": "onbackorder"}, None, None),
        ({"stock_status": "ask-us"}, None, None),
        ({"type": "external"}, None, None),
    ],
)
def test_stock_is_counted_flagged_or_unknown(fake, fields, stock, available):
    fake.add_product(1, "Mug", price="", **fields)
    sync_products()
    assert variants() == [("Mug", "", None, stock, available)]


def test_variations_share_their_products_count_unless_they_have_their_own(fake):
    add_shirt(fake, manage_stock=True, stock_quantity=7)
    fake.products[12] |= {"manage_stock": True, "stock_quantity": 1}
    sync_products()
    assert [each.stock for each in Variant.objects.all()] == [7, 1]


def test_only_what_a_customer_can_find_and_buy_is_for_sale(fake):
    hidden = [
        {"status": "draft"},
        {"status": "private"},
        {"catalog_visibility": "hidden"},
        {"post_password": "friends"},
        {"type": "grouped"},
        {"type": "variable"},
    ]
    for number, fields in enumerate([*hidden, {"catalog_visibility": "search"}], 1):
        fake.add_product(number, f"Mug {number}", **fields)
    add_shirt(fake)
    fake.products[11]["status"] = "private"
    fake.add_variation(13, 10, {"Colour": "Blue", "Size": "S"}, price="")
    sync_products()
    on_sale = Variant.objects.filter(product__is_for_sale=True)
    assert [each.name for each in on_sale] == ["Mug 7", "Shirt - Red / M"]


def test_every_page_of_products_and_of_variations_is_read(fake, monkeypatch):
    monkeypatch.setattr(api, "LARGEST_PAGE", 1)
    monkeypatch.setattr(products, "PAGE_SIZE", 1)
    fake.add_product(1, "Mug")
    add_shirt(fake)
    sync_products()
    assert len(variants()) == 3
    fake.products[1] |= {"price": "5", "date_modified_gmt": stamp()}
    ProductSync.objects.update(due_at=timezone.now(), ended_at=None)
    sync_products()
    assert Variant.objects.get(external_id=1).price == 5


def test_an_option_set_to_any_is_listed_and_found_from_an_orders_line(fake):
    fake.add_variable(10, "Shirt", CHOICES, sku="SHIRT")
    fake.add_variation(11, 10, {"Colour": "Blue"}, menu_order=2)
    fake.add_variation(12, 10, {"Colour": "Blue", "Size": "S"}, price="15", menu_order=1)
    line = fake.line(11, 1, "20.00")
    line["meta_data"] += [{"key": "size", "value": "M"}, {"key": "Gift note", "value": "Hello"}]
    fake.add(1001)
    fake.edit(1001, line_items=[line])
    sync_products()
    sync()
    assert [each[:3] for each in variants()] == [
        ("Shirt - Blue / S", "SHIRT", 15),
        ("Shirt - Blue / M", "SHIRT", 20),
    ]
    item = Order.objects.get().items.get()
    assert (item.name, find_variant(item.sku, item.name).price) == ("Shirt - Blue, M", 20)


def test_a_webhook_of_a_product_or_a_variation_brings_the_product_up_to_date(fake, store):
    def after(topic, payload):
        platform_of(store).handle(topic, payload)
        sync_products()
        return [(v.sku, v.price) for v in Variant.objects.filter(product__is_for_sale=True)]

    sync_products()
    add_shirt(fake)
    assert after("product.created", fake.product(10)) == [("RS", 19.5), ("RM", 20)]
    late = fake.product(12)
    fake.products[12]["price"] = "25"
    assert after("product.updated", late) == [("RS", 19.5), ("RM", 25)]
    del fake.products[11]
    assert after("product.deleted", {"id": 11}) == [("RM", 25)]
    fake.products[10]["status"] = "trash"
    assert after("product.deleted", {"id": 10}) == []
    fake.products[10]["status"] = "publish"
    assert after("product.restored", fake.product(10)) == [("RM", 25)]
    del fake.products[10]
    assert after("product.deleted", {"id": 10}) == []


def test_a_key_that_cannot_read_products_still_works_for_orders(fake, store):
    fake.shows_products = False
    works, message = connection.test(store)
    assert (works, "Products cannot be read" in message) == (True, True)


@pytest.mark.parametrize(
    ("includes_tax", "price", "discount", "shipping"), [(False, 20, 4, 5), (True, 24, "4.8", 6)]
)
def test_an_orders_charges_are_as_its_receipt_shows(fake, includes_tax, price, discount, shipping):
    fake.tax_rate = Decimal("0.2")
    fake.add(1001)
    fake.orders[1001]["line_items"][0]["total"] = "36.00"
    fields = {"customer_note": "Ring &amp; wait", "payment_method_title": "Card <img src=x>"}
    fake.edit(1001, prices_include_tax=includes_tax, shipping_total="5.00", **fields)
    fake.total_up(1001)
    sync()
    order = Order.objects.get()
    item = order.items.get()
    assert (item.unit_price, item.paid, order.tax) == (price, Decimal("43.2"), Decimal("8.2"))
    assert (order.discount_amount, order.shipping_cost) == (Decimal(discount), shipping)
    assert added_tax(order) is None  # or a refund would hold it twice
    assert (order.payment_method, order.note) == ("Card", "Ring & wait")


def test_a_parcel_lists_its_items_only_if_all_of_them_are_known(fake):
    add_shirt(fake)
    lines = [fake.line(11, 2, "39.00"), fake.line(12, 1, "20.00")]
    lists = [
        [{"product": "11", "qty": "2"}],
        {"1": {"product": "10", "item_id": str(lines[1]["id"]), "qty": 1}},
        [{"product": "12", "qty": "1"}, {"product": "10", "qty": "1"}],
        "",
    ]
    meta = tracking("A1", "A2", "A3", "A4")
    for entry, packed in zip(meta[0]["value"], lists, strict=True):
        entry["products_list"] = packed
    fake.add(1001)
    fake.edit(1001, line_items=lines, meta_data=meta)
    sync()
    order = Order.objects.get()
    found = [
        list(map(str, contents(p, order.items.all()))) for p in order.shipments.order_by("key")
    ]
    assert found == [["2 × Shirt - Red, S"], ["1 × Shirt - M, Red"], [], []]
