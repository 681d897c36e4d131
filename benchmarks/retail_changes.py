"""Puts the changes that τ²-bench's retail tasks call for through our tools.

    python -m benchmarks.retail_changes FOLDER    # holding db.json and tasks-train.json

A scripted model makes each task's correct call, so this measures the tools, the confirmation and
the policy. It is no τ²-bench score: nothing here has to understand a customer.
"""

import json
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from agent.evaluation.scratch import scratch_process

STATUSES = {"pending": "pending", "processed": "shipped"}
ADDRESS = {
    "address1": "line1",
    "address2": "line2",
    "city": "city",
    "state": "region",
    "zip": "postal_code",
    "country": "country",
}
# Their action: our tool, what the customer says, and a status that forbids it.
ACTIONS = {
    "cancel_pending_order": ("cancel_order", "Please cancel order {}.", "shipped"),
    "modify_pending_order_address": (
        "change_address",
        "Change the address of order {} to {}.",
        "shipped",
    ),
    "return_delivered_order_items": ("request_return", "I want to return order {}.", "pending"),
    "exchange_delivered_order_items": ("request_return", "I want to exchange order {}.", "pending"),
}
CHECKS = ("right records", "refused: other customer", "refused: no yes", "refused: status")


def address(fields: dict[str, str]) -> dict[str, str]:
    return {ours: fields[theirs] for theirs, ours in ADDRESS.items()}


def order_record(order: dict[str, Any], email: str) -> dict[str, Any]:
    return {
        "number": order["order_id"],
        "status": STATUSES.get(order["status"], order["status"]),
        "currency": "USD",
        "total": sum(item["price"] for item in order["items"]),
        "customer": {"email": email},
        "shipping_address": address(order["address"]),
        "items": [
            {"sku": item["item_id"], "name": item["name"], "unit_price": item["price"]}
            for item in order["items"]
        ],
    }


def our_arguments(name: str, theirs: dict[str, Any]) -> dict[str, Any]:
    arguments = {"order_id": theirs["order_id"]}
    if "address1" in theirs:
        arguments |= address(theirs)
    if "item_ids" in theirs:
        resolution = "exchange" if name.startswith("exchange") else "refund"
        arguments |= {"items": theirs["item_ids"], "resolution": resolution}
    return arguments


def measure(folder: Path) -> dict[str, Counter[str]]:
    # Imported here, in the scratch process, where Django is set up.
    from benchmarks.retail_trial import load_shop, trial

    shop = json.loads((folder / "db.json").read_text(), parse_float=Decimal)
    emails = {key: user["email"] for key, user in shop["users"].items()}
    load_shop([order_record(order, emails[order["user_id"]]) for order in shop["orders"].values()])

    counts: dict[str, Counter[str]] = {name: Counter() for name in ACTIONS}
    for task in json.loads((folder / "tasks-train.json").read_text()):
        for action in (each for each in task["actions"] if each["name"] in ACTIONS):
            tool, text, forbidding = ACTIONS[action["name"]]
            arguments = our_arguments(action["name"], action["arguments"])
            owner = emails[shop["orders"][arguments["order_id"]]["user_id"]]
            stranger = next(email for email in emails.values() if email != owner)
            number, said = (
                arguments["order_id"],
                (arguments.get(each, "") for each in ADDRESS.values()),
            )
            asked = (tool, arguments, text.format(number, ", ".join(said)))
            results = (
                trial(*asked, owner) == "made",
                trial(*asked, stranger) == "untouched",
                trial(*asked, owner, confirm=False) == "untouched",
                trial(*asked, owner, status=forbidding) == "untouched",
            )
            counts[action["name"]].update(actions=1, **dict(zip(CHECKS, results, strict=True)))
            if not all(results):
                status = shop["orders"][arguments["order_id"]]["status"]
                print(f"task {task['id']}: {tool} on a {status} order: {results}", file=sys.stderr)
    return counts


if __name__ == "__main__":
    import config  # noqa: F401  (it names the settings)
    # by the name that the scratch process can import

    with scratch_process() as process:
        for name, counted in process.call(measure, Path(sys.argv[1])).items():
            print(
                name,
                *(f"{check} {counted[check]}/{counted['actions']}" for check in CHECKS),
                sep="\n  ",
            )
