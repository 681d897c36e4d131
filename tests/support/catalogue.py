"""A small catalogue, and orders of its items."""

from datetime import timedelta

from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import save_products
from orders.models import Order, ShopPolicy
from tests.support.shop import NOW, add_order

STOCK = {"Red S": 4, "Red M": 4, "Red L": 0, "Teal S": 1, "Teal M": None, "Gold S": 2, "Ash S": 2}
PRICES = {"Gold S": "50.00", "Ash S": "30.00"}
CAP = {"sku": "CAP", "name": "Cap", "unit_price": "10.00"}


def vest(options="Red S", quantity=1):
    name, sku = options.replace(" ", " / "), options.upper().replace(" ", "-")
    return {"sku": sku, "name": f"Vest - {name}", "quantity": quantity, "unit_price": "40.00"}


def add_catalogue():
    variants = [
        {
            "sku": vest(options)["sku"],
            "options": dict(zip(("Colour", "Size"), options.split(), strict=True)),
            "price": PRICES.get(options, "40.00"),
            "stock": stock,
        }
        for options, stock in STOCK.items()
    ]
    cap = {"name": "Cap", "tags": ["Final Sale"], "variants": [{"sku": "CAP", "price": "10.00"}]}
    products = [{"name": "Vest", "currency": "USD", "variants": variants}, cap]
    save_products(map(ProductRecord.model_validate, products))


def order_fields(*items, **fields):
    total = sum(float(item["unit_price"]) * item.get("quantity", 1) for item in items)
    placed = NOW - timedelta(1)
    known = {"status": "processing", "currency": "USD", "total": total, "placed_at": placed}
    return known | {"items": items} | fields


def unshipped(*items, **fields):
    add_order("900", **order_fields(*items, **fields))


def delivered(*items, days_ago=3, **fields):
    at = NOW - timedelta(days_ago)
    scans = [{"at": at, "status": "delivered"}]
    parcel = {"tracking_number": "ZZ900900900", "status": "delivered", "events": scans}
    unshipped(*items, status="delivered", shipments=[parcel], placed_at=at - timedelta(4), **fields)


def contents():
    return {item.sku: item.quantity for item in Order.objects.get(number="900").items.all()}


def set_policy(**fields):
    ShopPolicy.objects.update_or_create(pk=1, defaults=fields)
