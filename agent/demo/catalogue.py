"""The demo shop's products and return terms, and the orders that show them. All are invented."""

from datetime import datetime, timedelta
from itertools import product
from typing import Any

from django.db import transaction

from agent.demo.shop import CUSTOMERS, PRICES, Parcel, demo_order, shipment, sku_of
from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import save_products
from orders.models import Order, Product, ShopPolicy
from orders.records import ItemRecord
from orders.records.saving import save_order

DESCRIPTIONS = {
    "Desk lamp": "Brushed steel, 42 cm high, with a dimmable LED.",
    "Wool blanket": "Pure new wool, 140 by 200 cm.",
    "Ceramic mug": "Glazed by hand. It holds 300 ml.",
    "Oak shelf": "Solid oak, 80 cm wide, with its wall fittings.",
    "Linen apron": "Heavy linen with two pockets, in one size.",
    "Cast-iron pan": "Seasoned cast iron, 26 cm across. It works on induction.",
    "Wall clock": "Beech frame, 30 cm across, with a silent movement.",
    "Reading chair": "Ash frame with a wool cover.",
    "Glass teapot": "Heatproof glass with a steel strainer. It holds one litre.",
}
STOCK = {"Wall clock": 0, "Reading chair": None}  # any other has 20
ROBE, SLIPPERS, VASE = "Cotton bathrobe", "Felt slippers", "Seconds vase"
TAG = "demo data"  # which marks a product as the demo's
POLICY = {
    "return_fee": 0,
    "store_credit_bonus": 10,
    "return_instructions": "Pack it in its original box, print the prepaid label from this link, "
    "and hand it in at any UPS point.",
    "return_url": "https://returns.demo.example/label?order={order}",
}
# What Blake can try, as the storefront lists it.
TO_TRY = {
    "A product": "Do you have the cotton bathrobe in grey, size L?",
    "What was paid": "Why was I charged this for order 154?",
    "A split order": "Where is order 155?",
    "An edit": "I want to change the items in order 153",
    "An exchange": "I want to exchange the slippers from order 154",
    "A return": "I want to return the bathrobe from order 154",
    "A claim": "The teapot from order 155 arrived broken",
}


@transaction.atomic
def load_demo_catalogue(now: datetime) -> None:
    """Adds the products, the policy and the orders, unless the shop has such things already."""
    if not Product.objects.exists():
        save_products(map(ProductRecord.model_validate, _products()))
    ShopPolicy.objects.get_or_create(pk=1, defaults=POLICY)
    for fields in _orders(now):
        if not Order.objects.filter(key=fields["number"]).exists():
            items = [ItemRecord.model_validate(item) for item in fields.pop("items")]
            record = demo_order("blake@demo.example", CUSTOMERS["blake"], [], **fields)
            save_order(record.model_copy(update={"items": items}))


def _products() -> list[dict[str, Any]]:
    def variant(name: str, price: str, stock: int | None, **options: str) -> dict[str, Any]:
        sku = sku_of(name, *options.values())
        return {"sku": sku, "options": options, "price": price, "stock": stock}

    robes = []
    for colour, size in product(("White", "Grey"), ("S", "M", "L", "XL")):
        price, stock = "74.00" if size == "XL" else "68.00", 12 * ((colour, size) != ("Grey", "L"))
        robes.append(variant(ROBE, price, stock, Colour=colour, Size=size))
    slippers = [variant(SLIPPERS, "36.00", 8, Size=str(size)) for size in range(6, 12)]
    rows = [
        *((n, text, [variant(n, PRICES[n], STOCK.get(n, 20))]) for n, text in DESCRIPTIONS.items()),
        (ROBE, "Organic cotton terry, with a belt and two pockets.", robes),
        (SLIPPERS, "Wool felt with a suede sole, in US sizes.", slippers),
        (VASE, "Stoneware with small marks in the glaze.", [variant(VASE, "19.00", 3)]),
    ]
    return [
        {
            "name": name,
            "description": description,
            "currency": "USD",
            "tags": [TAG, *["final sale"] * (name == VASE)],
            "variants": variants,
        }
        for name, description, variants in rows
    ]


def _orders(now: datetime) -> list[dict[str, Any]]:
    def item(name: str, price: str, *options: str, quantity: int = 1) -> dict[str, Any]:
        label = " - ".join(filter(None, [name, " / ".join(options)]))
        sku = sku_of(name, *options)
        return {"sku": sku, "name": label, "unit_price": price, "quantity": quantity}

    def parcel(number: str, state: Parcel, *items: dict[str, Any]) -> dict[str, Any]:
        packed = [{"sku": each["sku"], "quantity": each["quantity"]} for each in items]
        sent = shipment(f"1ZDEMO{number}00482284", state, "Austin", week_ago, now)
        return sent | {"items": packed}

    week_ago = now - timedelta(days=8)
    robe, mugs = item(ROBE, "68.00", "White", "M"), item("Ceramic mug", "14.50", quantity=2)
    teapot, blanket = item("Glass teapot", "27.00"), item("Wool blanket", "84.00")
    bought = [robe, item(SLIPPERS, "36.00", "8"), item(VASE, "19.00")]
    to_edit = {
        "number": "153",
        "placed_at": now - timedelta(hours=5),
        "status": "processing",
        "items": [robe, mugs],
        "total": "97.00",
        "note": "Please wrap it as a gift.",
    }
    to_return = {
        "number": "154",
        "status": "delivered",
        "items": bought,
        "discount_code": "DEMO10",
        "discount_amount": "12.30",
        "total": "110.70",
        "shipments": [parcel("1541", Parcel("delivered", 3, -3), *bought)],
    }
    split = {
        "number": "155",
        "status": "shipped",
        "items": [teapot, blanket],
        "tax": "9.16",
        "total": "120.16",
        "shipments": [
            parcel("1551", Parcel("delivered", 1, -1), teapot),
            parcel("1552", Parcel("in_transit", 1, 2), blanket),
        ],
    }
    usual = {"placed_at": week_ago, "payment_method": "Visa 4242", "shipping_cost": 0}
    return [usual | to_edit, usual | to_return, usual | split]
