"""The demo shop's customers, orders and help articles. All of them are invented."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils.timezone import localdate

from agent.languages import DEFAULT, codes, pack_file
from orders.models import Customer, Order
from orders.records import OrderRecord
from orders.records.saving import save_orders
from tickets.models import Article, title_key

CUSTOMERS = {
    "alex": ("Alex Demo", "12 Example Street", "Portland", "OR", "97201"),
    "blake": ("Blake Demo", "48 Sample Avenue", "Austin", "TX", "73301"),
    "casey": ("Casey Demo", "7 Specimen Road", "Madison", "WI", "53703"),
    "devon": ("Devon Demo", "230 Placeholder Lane", "Denver", "CO", "80202"),
    "emery": ("Emery Demo", "91 Mockup Way", "Raleigh", "NC", "27601"),
    "finley": ("Finley Demo", "5 Prototype Court", "Tucson", "AZ", "85701"),
}

PRICES = {
    "Desk lamp": "59.90",
    "Wool blanket": "84.00",
    "Ceramic mug": "14.50",
    "Oak shelf": "129.00",
    "Linen apron": "32.00",
    "Cast-iron pan": "46.00",
    "Wall clock": "38.50",
    "Reading chair": "420.00",
    "Glass teapot": "27.00",
}

SCAN_TEXT = {
    "label_created": "Shipping label created",
    "in_transit": "Departed from facility",
    "out_for_delivery": "Out for delivery",
    "ready_for_pickup": "Held at the pickup point",
    "delivered": "Left at the front door",
    "delivery_failed": "No access to the building",
    "returned_to_sender": "Unclaimed, returning to sender",
    "lost": "Parcel could not be located",
    "damaged": "Damaged in transit",
}


@dataclass(frozen=True)
class Parcel:
    status: str
    scanned: int = 0  # days ago
    due: int | None = None  # days from today


# Number, customer, days since it was placed, status, items, parcels.
ORDERS: list[tuple[int, str, int, str, list[str], list[Parcel]]] = [
    (123, "alex", 17, "shipped", ["Desk lamp"], [Parcel("in_transit", 13, -11)]),
    (124, "alex", 4, "shipped", ["Wool blanket"], [Parcel("in_transit", 1, 2)]),
    (125, "alex", 1, "processing", ["Ceramic mug", "Glass teapot"], []),
    (126, "alex", 9, "delivered", ["Linen apron", "Wall clock"], [Parcel("delivered", 4, -4)]),
    (
        127,
        "alex",
        6,
        "shipped",
        ["Oak shelf", "Cast-iron pan"],
        [Parcel("delivered", 1, -1), Parcel("in_transit", 1, 3)],
    ),
    (128, "alex", 2, "processing", ["Reading chair"], []),
    (129, "blake", 5, "shipped", ["Cast-iron pan"], [Parcel("out_for_delivery", 0, 0)]),
    (130, "casey", 10, "shipped", ["Wall clock"], [Parcel("in_transit", 1, -3)]),
    (131, "casey", 21, "shipped", ["Oak shelf"], [Parcel("lost", 3, -12)]),
    (132, "casey", 7, "shipped", ["Glass teapot"], [Parcel("delivery_failed", 1, -1)]),
    (133, "casey", 8, "shipped", ["Linen apron"], [Parcel("ready_for_pickup", 2, -2)]),
    (134, "casey", 12, "cancelled", ["Desk lamp"], []),
    (135, "casey", 0, "pending", ["Ceramic mug"], []),
    (136, "devon", 25, "shipped", ["Wool blanket"], [Parcel("returned_to_sender", 2, -18)]),
    (137, "devon", 9, "shipped", ["Glass teapot"], [Parcel("damaged", 2, -2)]),
    (138, "devon", 2, "shipped", ["Wall clock"], [Parcel("label_created", 1, 5)]),
    (139, "devon", 3, "shipped", ["Ceramic mug"], [Parcel("unknown")]),
    (140, "devon", 40, "returned", ["Desk lamp"], [Parcel("delivered", 35, -35)]),
    (141, "devon", 62, "refunded", ["Cast-iron pan"], [Parcel("delivered", 57, -56)]),
    (142, "emery", 19, "processing", ["Reading chair"], []),
    (143, "emery", 50, "delivered", ["Oak shelf"], [Parcel("delivered", 45, -44)]),
    (144, "emery", 14, "delivered", ["Reading chair"], [Parcel("delivered", 8, -8)]),
    (145, "emery", 3, "shipped", ["Linen apron", "Ceramic mug"], [Parcel("in_transit", 0, 3)]),
    (146, "emery", 1, "pending", ["Wool blanket"], []),
    (147, "finley", 95, "delivered", ["Glass teapot"], [Parcel("delivered", 90, -90)]),
    (148, "finley", 70, "delivered", ["Wall clock"], [Parcel("delivered", 66, -65)]),
    (149, "finley", 33, "refunded", ["Linen apron"], []),
    (150, "finley", 11, "delivered", ["Desk lamp", "Oak shelf"], [Parcel("delivered", 6, -5)]),
    (151, "finley", 4, "shipped", ["Wool blanket"], []),
    (152, "finley", 2, "processing", ["Cast-iron pan"], []),
]


@transaction.atomic
def load_demo_shop(now: datetime) -> None:
    """Add the demo orders that are missing. An order that is already there is never touched."""
    numbers = [str(number) for number, *_ in ORDERS]
    taken = set(Order.objects.filter(key__in=numbers).values_list("key", flat=True))
    for who, (name, *_) in CUSTOMERS.items():
        Customer.objects.get_or_create(
            email=f"{who}@demo.example", defaults={"name": name, "is_demo": True}
        )
    records = []
    for number, who, age, status, items, parcels in ORDERS:
        if str(number) in taken:
            continue
        placed, city = now - timedelta(days=age), CUSTOMERS[who][2]
        refund = {"at": placed + timedelta(20), "amount": _total(items)}
        record = demo_order(
            f"{who}@demo.example",
            CUSTOMERS[who],
            items,
            number=number,
            placed_at=placed,
            status=status,
            refunds=[refund] if status == "refunded" else [],
            shipments=[
                shipment(f"1ZDEMO{number}{index}00482284", parcel, city, placed, now)
                for index, parcel in enumerate(parcels, start=1)
            ],
        )
        records.append(record)
    save_orders(records)


def demo_order(
    email: str, address: tuple[str, str, str, str, str], items: list[str], **fields: object
) -> OrderRecord:
    """Describes an order of these items. `fields` are the other fields of its `OrderRecord`."""
    parts = dict(zip(("name", "line1", "city", "region", "postal_code"), address, strict=True))
    record = {
        "currency": "USD",
        "total": _total(items),
        "customer": {"email": email, "name": parts["name"]},
        "shipping_address": parts | {"country": "US"},
        "items": [
            {"sku": sku_of(item), "name": item, "unit_price": PRICES[item]} for item in items
        ],
    }
    return OrderRecord.model_validate(record | fields)


def sku_of(*parts: str) -> str:
    return "-".join(parts).upper().replace(" ", "-")


def _total(items: list[str]) -> Decimal:
    return sum((Decimal(PRICES[item]) for item in items), Decimal())


def shipment(
    tracking_number: str, parcel: Parcel, city: str, placed: datetime, now: datetime
) -> dict[str, Any]:
    last = now - timedelta(days=parcel.scanned)
    scans = [("label_created", "Columbus"), ("in_transit", "Columbus")]
    match parcel.status:
        case "unknown":
            scans = []
        case "label_created":
            scans = scans[:1]
        case "in_transit" | "lost" | "damaged":
            scans.append((parcel.status, "Louisville"))
        case _:
            scans.append((parcel.status, city))
    due = None if parcel.due is None else localdate(now) + timedelta(parcel.due)
    events = [
        scan((placed + (last - placed) * index / len(scans)).replace(microsecond=0), status, place)
        for index, (status, place) in enumerate(scans, start=1)
    ]
    return {
        "carrier": "UPS",
        "tracking_number": tracking_number,
        "status": parcel.status,
        "estimated_delivery": due,
        "events": events,
    }


def scan(at: datetime, status: str, place: str) -> dict[str, Any]:
    return {"at": at, "status": status, "location": place, "description": SCAN_TEXT[status]}


def demo_articles(language: str = DEFAULT) -> list[Article]:
    suffix = "" if language == DEFAULT else f":{language}"
    return [
        Article(
            title=entry["title"],
            body=entry["body"].strip(),
            other_ways_to_ask="\n".join(entry["questions"]),
            is_demo=True,
            source=f"demo:{name}{suffix}",
        )
        for name, entry in pack_file(language, "articles").items()
    ]


@transaction.atomic
def load_demo_articles() -> None:
    """Add the demo articles that are missing. One that is already there is never touched."""
    titles = set(map(title_key, Article.objects.values_list("title", flat=True)))
    sources = set(Article.objects.values_list("source", flat=True))
    missing = []
    for language in codes():  # English comes first
        for article in demo_articles(language):
            # A translation would contradict the shop's own article that replaced the demo's.
            is_wanted = language == DEFAULT or article.source.rpartition(":")[0] in sources
            key = title_key(article.title)
            if is_wanted and key not in titles and article.source not in sources:
                missing.append(article)
                titles.add(key)
                sources.add(article.source)
    Article.objects.bulk_create(missing)
