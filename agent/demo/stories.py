"""The sample messages, and when each is sent. The same end always gives the same plan."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

from agent.demo.purchases import LARGE_ITEM, Purchase, invent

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
