"""Reads τ²-bench's shop and tasks, and finds each task's customer."""

import json
import random
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

Row = dict[str, Any]  # a user, an order, a product or an action's arguments, in τ²'s own shape

ADDRESS = {
    "address1": "line1",
    "address2": "line2",
    "city": "city",
    "state": "region",
    "zip": "postal_code",
    "country": "country",
}


@dataclass(frozen=True)
class Shop:
    products: dict[str, Row]
    users: dict[str, Row]
    orders: dict[str, Row]


@dataclass(frozen=True)
class Action:
    name: str
    arguments: Row


@dataclass(frozen=True)
class Task:
    id: str
    user: Row
    scenario: dict[str, str | None]
    actions: tuple[Action, ...]


def read_folder(folder: Path) -> tuple[Shop, list[Task]]:
    tables = json.loads((folder / "db.json").read_bytes(), parse_float=Decimal)
    shop = Shop(tables["products"], tables["users"], tables["orders"])
    tasks = [
        Task(
            task["id"],
            _user_of(task, shop),
            task["scenario"],
            tuple(Action(each["name"], each["arguments"]) for each in task["actions"]),
        )
        for task in json.loads((folder / "tasks-train.json").read_bytes())
    ]
    return shop, tasks


def draw(tasks: list[Task], count: int, seed: int) -> list[Task]:
    """Draws from all the tasks, whether or not Deskhand can do them, and keeps their order."""
    if count > len(tasks):
        raise ValueError(f"There are only {len(tasks)} tasks.")
    return [tasks[index] for index in sorted(random.Random(seed).sample(range(len(tasks)), count))]


def our_address(theirs: Row) -> dict[str, str]:
    return {ours: theirs[name] for name, ours in ADDRESS.items()}


def full_name(user: Row) -> str:
    return f"{user['name']['first_name']} {user['name']['last_name']}"


def _user_of(task: Row, shop: Shop) -> Row:
    """Finds the user whom the scenario names by id, by email address, or by name and postcode."""
    known = task["scenario"]["known_info"]
    named = [
        user
        for user in shop.users.values()
        if user["user_id"] in known
        or user["email"] in known
        or (full_name(user) in known and user["address"]["zip"] in known)
    ]
    if len(named) != 1:
        numbers = {each["arguments"].get("order_id") for each in task["actions"]}
        named = [user for user in shop.users.values() if numbers.intersection(user["orders"])]
    if len(named) != 1:
        raise ValueError(f"Task {task['id']} does not say who its customer is.")
    return named[0]
