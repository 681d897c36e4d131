"""Past orders. Every customer, order, carrier and scan here is invented.

The sample messages, and when each is sent. The same end always gives the same plan.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from importlib.resources import files
from random import Random
from typing import Any, Literal

import yaml
from django.utils.timezone import localdate
from pydantic import BaseModel, ConfigDict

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


STORY_DAYS = 42
ORDER_DAYS = 400
ORDERS_WITH_NO_STORY = 300
RETURNS_AFTER = timedelta(days=2, hours=3)
DAYS_SINCE_PLACED = {"new": 0.3, "large": 0.3, "on_time": 3, "late": 8, "delivered": 9}


class Story(BaseModel):
    model_config = ConfigDict(extra="forbid")

    says: list[str]
    again: list[str] = []  # in a new conversation, two days later
    order: Literal["new", "large", "on_time", "late", "delivered"] = "delivered"
    guest: bool = False
    staff: str = ""  # their reply, if it reaches them
    rating: Literal["", "good", "bad"] = ""  # of its first telling
    comment: str = ""
    times: int = 1
    left_open: bool = False


@dataclass(frozen=True)
class Scene:
    story: Story
    at: datetime
    purchase: Purchase
    staff_take: timedelta


def stories() -> list[Story]:
    text = files(__package__).joinpath("stories.yaml").read_text(encoding="utf-8")
    return [Story.model_validate(entry) for entry in yaml.safe_load(text)]


def plan(end: datetime) -> tuple[list[Purchase], list[Scene]]:
    """The orders that nobody wrote about, and the scenes, each oldest first."""
    dice, end = Random(0), end.replace(microsecond=0)
    scenes = [
        _scene(dice, story.model_copy(update={"rating": ""}) if telling else story, end)
        for story in stories()
        for telling in range(story.times)
    ]
    # The shop grows. In the last weeks, the scenes' own orders take over.
    ages = [dice.triangular(STORY_DAYS, ORDER_DAYS, 70) for _ in range(ORDERS_WITH_NO_STORY)]
    quiet = [invent(dice, _before(end, age), end, late=None) for age in sorted(ages, reverse=True)]
    purchases = [*quiet, *(scene.purchase for scene in scenes)]
    for number, purchase in enumerate(sorted(purchases, key=lambda each: each.placed_at), 1001):
        purchase.number = f"DEMO-{number}"
    return quiet, sorted(scenes, key=lambda scene: scene.at)


def _scene(dice: Random, story: Story, end: datetime) -> Scene:
    latest = RETURNS_AFTER.days + 1 if story.again else 0.25
    days_ago = dice.uniform(latest, STORY_DAYS)
    at = _before(end, dice.uniform(0.02, 0.06) if story.left_open else days_ago)
    placed_at = _before(at, DAYS_SINCE_PLACED[story.order])
    purchase = invent(dice, placed_at, end, late=story.order == "late")
    if story.order == "large":
        purchase.items = [LARGE_ITEM]
    return Scene(story, at, purchase, timedelta(minutes=dice.triangular(3, 150, 10)))


def _before(moment: datetime, days: float) -> datetime:
    return moment - timedelta(seconds=round(days * 86_400))
