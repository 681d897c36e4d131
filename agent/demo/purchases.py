"""Past orders. Every customer, order, carrier and scan here is invented."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from django.utils.timezone import localdate

from agent.demo.shop import PRICES, SCAN_TEXT
from orders.models import Customer
from orders.records import OrderRecord
from orders.records.saving import save_order

NAMES = """
    Adi Amara An Ari Bao Bima Carmen Chen Dara Dewi Eli Farah Gale Hana Harper Ira Jia Jules Kai Lan
    Lee Linh Mei Minh Morgan Nico Noor Oakley Parker Putri Quinn Ravi Remy Sari Sky Tam Uma Wei Yun
"""
TOWNS = [("Salem", "OR", "97301"), ("Dayton", "OH", "45402"), ("Reno", "NV", "89501")]
LATE_SHARE = {"Northline": 0.05, "Parcelway": 0.12, "Swiftpost": 0.3, "Redkite": 0.08}
LARGE_ITEM = "Reading chair"  # a change to it needs approval
PROMISED = timedelta(days=6)


@dataclass
class Purchase:
    name: str
    items: list[str]
    carrier: str
    placed_at: datetime
    ships_at: datetime
    arrives_at: datetime
    number: str = ""

    @property
    def email(self) -> str:
        return f"{self.name.lower()}@demo.example"

    def save(self, moment: datetime) -> None:
        """Store the order as it stood at this moment."""
        name = f"{self.name} Demo"
        Customer.objects.get_or_create(email=self.email, defaults={"name": name, "is_demo": True})
        city, region, postcode = TOWNS[len(name) % len(TOWNS)]
        status = "delivered" if self.arrives_at <= moment else "shipped"
        record = {
            "number": self.number,
            "placed_at": self.placed_at,
            "status": status if self.ships_at <= moment else "processing",
            "currency": "USD",
            "total": sum(Decimal(PRICES[item]) for item in self.items),
            "customer": {"email": self.email, "name": name},
            "shipping_address": {"name": name, "line1": "1 Example Street", "country": "US"}
            | {"city": city, "region": region, "postal_code": postcode},
            "items": [
                {"sku": item.upper().replace(" ", "-"), "name": item, "unit_price": PRICES[item]}
                for item in self.items
            ],
            "shipments": [self._parcel(city, moment)] if self.ships_at <= moment else [],
        }
        save_order(OrderRecord.model_validate(record))

    def _parcel(self, city: str, moment: datetime) -> dict[str, Any]:
        halfway = self.ships_at + (self.arrives_at - self.ships_at) / 2
        route = [
            (self.ships_at, "in_transit", "Columbus"),
            (halfway, "in_transit", "Louisville"),
            (self.arrives_at, "delivered", city),
        ]
        scans = [
            {"at": at, "status": status, "location": place, "description": SCAN_TEXT[status]}
            for at, status, place in route
            if at <= moment
        ]
        return {
            "carrier": self.carrier,
            "tracking_number": f"{self.carrier[:2].upper()}{self.number.replace('-', '')}00482",
            "status": scans[-1]["status"],
            "estimated_delivery": localdate(self.placed_at + PROMISED),
            "events": scans,
        }


def invent(dice: Random, placed_at: datetime, end: datetime, *, late: bool | None) -> Purchase:
    """One that has arrived by `end`. With `late` left open, its carrier's habits decide."""
    weights = list(LATE_SHARE.values()) if late else None
    [carrier] = dice.choices(list(LATE_SHARE), weights)
    is_late = dice.random() < LATE_SHARE[carrier] if late is None else late
    days = dice.uniform(9, 12) if is_late else dice.uniform(4, 6)
    return Purchase(
        name=dice.choice(NAMES.split()),
        items=dice.sample([item for item in PRICES if item != LARGE_ITEM], dice.choice([1, 1, 2])),
        carrier=carrier,
        placed_at=placed_at,
        ships_at=min(placed_at + timedelta(days=1), end - timedelta(minutes=10)),
        arrives_at=min(placed_at + timedelta(days=days), end - timedelta(minutes=5)),
    )
