"""Plans the demo's history: invented past orders, and when each story in stories.yaml happens.

The same end date always gives the same plan.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from typing import Any, Literal

import yaml
from django.utils.timezone import localdate
from pydantic import BaseModel, ConfigDict

from agent.demo.shop import PRICES, demo_order, scan
from orders.models import Customer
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
        """Saves the order as it was at the given time."""
        name = f"{self.name} Demo"
        Customer.objects.get_or_create(email=self.email, defaults={"name": name, "is_demo": True})
        city, region, postcode = TOWNS[len(name) % len(TOWNS)]
        status = "delivered" if self.arrives_at <= moment else "shipped"
        record = demo_order(
            self.email,
            (name, "1 Example Street", city, region, postcode),
            self.items,
            number=self.number,
            placed_at=self.placed_at,
            status=status if self.ships_at <= moment else "processing",
            shipments=[self._parcel(city, moment)] if self.ships_at <= moment else [],
        )
        save_order(record)

    def _parcel(self, city: str, moment: datetime) -> dict[str, Any]:
        halfway = self.ships_at + (self.arrives_at - self.ships_at) / 2
        route = [
            (self.ships_at, "in_transit", "Columbus"),
            (halfway, "in_transit", "Louisville"),
            (self.arrives_at, "delivered", city),
        ]
        scans = [scan(at, status, place) for at, status, place in route if at <= moment]
        return {
            "carrier": self.carrier,
            "tracking_number": f"{self.carrier[:2].upper()}{self.number.replace('-', '')}00482",
            "status": scans[-1]["status"],
            "estimated_delivery": localdate(self.placed_at + PROMISED),
            "events": scans,
        }


def invent_purchase(
    random: Random, placed_at: datetime, end: datetime, *, late: bool | None
) -> Purchase:
    """Invents an order that arrives before `end`. If `late` is None, it depends on the carrier."""
    weights = list(LATE_SHARE.values()) if late else None
    [carrier] = random.choices(list(LATE_SHARE), weights)
    is_late = random.random() < LATE_SHARE[carrier] if late is None else late
    days = random.uniform(9, 12) if is_late else random.uniform(4, 6)
    return Purchase(
        name=random.choice(NAMES.split()),
        items=random.sample(
            [item for item in PRICES if item != LARGE_ITEM], random.choice([1, 1, 2])
        ),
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
    staff: str = ""  # staff's reply, if it is handed off
    rating: Literal["", "good", "bad"] = ""  # given only the first time
    comment: str = ""
    times: int = 1
    left_open: bool = False


@dataclass(frozen=True)
class Scene:
    """One occurrence of a story, with its time and its order."""

    story: Story
    at: datetime
    purchase: Purchase
    staff_delay: timedelta


def stories() -> list[Story]:
    text = files(__package__).joinpath("stories.yaml").read_text(encoding="utf-8")
    return [Story.model_validate(entry) for entry in yaml.safe_load(text)]


def plan(end: datetime) -> tuple[list[Purchase], list[Scene]]:
    """Returns the orders that have no conversation, and the scenes. Both are oldest first."""
    random, end = Random(0), end.replace(microsecond=0)
    scenes = [
        _scene(random, story.model_copy(update={"rating": ""}) if repeat else story, end)
        for story in stories()
        for repeat in range(story.times)
    ]
    # Sales grow over time. The orders of the last weeks come from the scenes.
    ages = [random.triangular(STORY_DAYS, ORDER_DAYS, 70) for _ in range(ORDERS_WITH_NO_STORY)]
    other_orders = [
        invent_purchase(random, _before(end, age), end, late=None)
        for age in sorted(ages, reverse=True)
    ]
    purchases = [*other_orders, *(scene.purchase for scene in scenes)]
    for number, purchase in enumerate(sorted(purchases, key=lambda each: each.placed_at), 1001):
        purchase.number = f"DEMO-{number}"
    return other_orders, sorted(scenes, key=lambda scene: scene.at)


def _scene(random: Random, story: Story, end: datetime) -> Scene:
    latest = RETURNS_AFTER.days + 1 if story.again else 0.25
    days_ago = random.uniform(latest, STORY_DAYS)
    at = _before(end, random.uniform(0.02, 0.06) if story.left_open else days_ago)
    placed_at = _before(at, DAYS_SINCE_PLACED[story.order])
    purchase = invent_purchase(random, placed_at, end, late=story.order == "late")
    if story.order == "large":
        purchase.items = [LARGE_ITEM]
    return Scene(story, at, purchase, timedelta(minutes=random.triangular(3, 150, 10)))


def _before(moment: datetime, days: float) -> datetime:
    return moment - timedelta(seconds=round(days * 86_400))
