"""How long a large import takes on SQLite, how much memory, and how chat fares meanwhile.

python -m benchmarks.import_orders [--orders 10000 100000] [--beside CHECKOUT]

The orders are generated. Each import is a process of its own, into a new database, while this
process takes chat turns in the same database. It exits non-zero if a target is missed.

With --beside, another checkout's own copy of this benchmark runs straight after ours, on the same
orders. Our time and memory must then be within 1.25 of its, in place of the fixed limits.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

MAX_SECONDS, MAX_MEGABYTES, MAX_GROWTH, MAX_TURN_SECONDS = 60, 300, 1.25, 3
MAX_RATIO = 1.25
SECONDS_BETWEEN_TURNS = 0.25
OTHER_COLUMNS = {f"Other {number}": "0.00" * (number % 3 == 0) for number in range(57)}  # 79 in all
MANAGE = Path(__file__).parents[1] / "manage.py"

# Linux counts a parent's memory in its child's `ru_maxrss`, so the child reads its own peak.
REPORT_PEAK = """
import pathlib, re, runpy, sys
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
print(re.search(r"VmHWM:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""

Case = tuple[str, int, str]  # the kind of file, its orders, and "first" or "again"


@dataclass(frozen=True)
class Result:
    seconds: float
    cpu_seconds: float
    megabytes: float
    turns: list[float]


def orders(count: int) -> Iterator[dict[str, Any]]:
    chance, start = random.Random(0), datetime(2025, 1, 1, tzinfo=UTC)
    for index in range(count):
        buyer = chance.randrange(count * 2)
        items = [
            {"sku": f"SKU-{n}", "name": f"Café chair {n}", "quantity": 1, "unit_price": f"{n}.50"}
            for n in chance.sample(range(1, 500), chance.randint(1, 3))
        ]
        yield {
            "number": f"#{1_000_000 + index}",
            "placed_at": start + timedelta(seconds=173 * index),
            "status": "shipped" if chance.random() < 0.8 else "processing",
            "currency": "USD",
            "total": f"{sum(float(item['unit_price']) for item in items):.2f}",
            "customer": {"email": f"buyer{buyer}@example.com", "name": f"Buyer {buyer}"},
            "shipping_address": {
                **{"name": f"Buyer {buyer}", "line1": f"{buyer} Example Street", "city": "Salem"},
                **{"region": "OR", "postal_code": "97301", "country": "US"},
            },
            "items": items,
        }


def shopify_rows(order: dict[str, Any]) -> Iterator[dict[str, str]]:
    def after(hours: int) -> str:
        return f"{order['placed_at'] + timedelta(hours=hours):%Y-%m-%d %H:%M:%S %z}"

    address, is_shipped = order["shipping_address"], order["status"] == "shipped"
    first_row_only = {
        "Financial Status": "paid",
        "Paid at": after(1),
        "Fulfillment Status": "fulfilled" if is_shipped else "unfulfilled",
        "Fulfilled at": after(30) * is_shipped,
        "Cancelled at": "",
        "Currency": order["currency"],
        "Total": order["total"],
        "Billing Name": order["customer"]["name"],
        "Shipping Name": address["name"],
        "Shipping Address1": address["line1"],
        "Shipping Address2": "",
        "Shipping City": address["city"],
        "Shipping Zip": f"'{address['postal_code']}",
        "Shipping Province": address["region"],
        "Shipping Country": address["country"],
        **OTHER_COLUMNS,
    }
    for index, item in enumerate(order["items"]):
        yield {
            "Name": order["number"],
            "Email": order["customer"]["email"],
            "Created at": after(0),
            "Lineitem quantity": item["quantity"],
            "Lineitem name": item["name"],
            "Lineitem price": item["unit_price"],
            "Lineitem sku": item["sku"],
            **({} if index else first_row_only),
        }


def write(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(order, default=str) + "\n" for order in orders(count))
        else:
            writer = csv.DictWriter(file, list(next(shopify_rows(next(orders(1))))))
            writer.writeheader()
            writer.writerows(row for order in orders(count) for row in shopify_rows(order))


def turn() -> float:
    from agent.channels.terminal import answer
    from tickets.conversations.services import start_conversation

    started = time.monotonic()
    run = answer(start_conversation("terminal", "alex@demo.example"), "Where is order 124?")
    assert run
    assert run.outcome == "answered", run.outcome
    return time.monotonic() - started


def measure(name: str, path: Path) -> Result:
    """Runs an import command in a process of its own, and takes chat turns until it ends."""
    command = [sys.executable, "-c", REPORT_PEAK, str(MANAGE), name, str(path)]
    turns, started, before = [], time.monotonic(), os.times()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            turns.append(turn())
            time.sleep(SECONDS_BETWEEN_TURNS)
        output = process.communicate()[0]
    seconds, after = time.monotonic() - started, os.times()
    assert process.returncode == 0, output
    cpu = sum(after[2:4]) - sum(before[2:4])
    return Result(seconds, cpu, int(output.split()[-1]) * 1024 / 1e6, turns)


def new_shop(folder: Path) -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.utils import timezone

    from agent.demo.shop import load_demo_shop

    connection.close()
    for file in folder.glob("deskhand.sqlite3*"):
        file.unlink()
    call_command("migrate", verbosity=0)
    load_demo_shop(timezone.now())
    turn()  # fits the router


def compare(ours: dict[Case, Result], checkout: Path, sizes: list[int]) -> Iterator[str]:
    """Runs the other checkout's benchmark, prints the ratios, and yields each that is too high."""
    command = [sys.executable, "-m", "benchmarks.import_orders", "--orders", *map(str, sizes)]
    table = subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, text=True, check=False)
    print(f"\n{checkout}:\n{table.stdout}\nOurs divided by theirs:")
    print("File   Orders  Import  Seconds  CPU s  Peak MB")
    theirs = {tuple(cells[:3]): cells[3:6] for cells in map(str.split, table.stdout.splitlines())}
    for (kind, count, which), r in ours.items():
        if not (figures := theirs.get((kind, str(count), which))):
            yield f"{kind}, {count}, {which}: {checkout} gave no result"
            continue
        pairs = zip((r.seconds, r.cpu_seconds, r.megabytes), figures, strict=True)
        seconds, cpu, memory = (our / float(their) for our, their in pairs)
        print(f"{kind:5} {count:7}  {which:6} {seconds:8.2f} {cpu:6.2f} {memory:8.2f}")
        if max(seconds, memory) > MAX_RATIO:
            yield f"{kind}, {count}, {which}: over {MAX_RATIO} of the other's time or memory"


def run(folder: Path, sizes: list[int], beside: Path | None) -> Iterator[str]:
    """Prints the table, and yields each target that is missed."""
    from orders.models import Order

    new_shop(folder)
    print(f"A chat turn with no import: {statistics.median(turn() for _ in range(20)):.3f} s")
    print("File   Orders  Import  Seconds  CPU s  Peak MB  Turns  Median s  Slowest s")
    results: dict[Case, Result] = {}
    for kind in ("csv", "jsonl"):
        pace = []
        for count in sizes:
            write(path := folder / f"orders.{kind}", count)
            new_shop(folder)
            for which in ("first", "again"):
                r = results[kind, count, which] = measure("import_orders", path)
                assert Order.objects.filter(customer__is_demo=False).count() == count
                pace += [r.seconds / count] * (which == "first")
                print(
                    f"{kind:5} {count:7}  {which:6} {r.seconds:8.1f} {r.cpu_seconds:6.1f} "
                    f"{r.megabytes:8.0f} {len(r.turns):6} {statistics.median(r.turns):9.3f} "
                    f"{max(r.turns):10.3f}",
                    flush=True,
                )
                if not beside and (r.seconds > MAX_SECONDS or r.megabytes > MAX_MEGABYTES):
                    yield f"{kind}, {count}: over {MAX_SECONDS} s or {MAX_MEGABYTES} MB"
                if max(r.turns) > MAX_TURN_SECONDS:
                    yield f"{kind}, {count}: a chat turn took over {MAX_TURN_SECONDS} s"
        if pace[-1] > pace[0] * MAX_GROWTH:
            yield f"{kind}: an order takes {pace[-1] / pace[0]:.2f} times as long in the large file"
    if beside:
        yield from compare(results, beside, sizes)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Starts Django with no model, and with its data in a folder that is deleted afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            dict.fromkeys(["DATABASE_URL", "REDIS_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"], ""),
            DJANGO_SETTINGS_MODULE="config.settings",
            DESKHAND_DATA_DIR=folder,
            DESKHAND_ENCODER="off",
        )
        import django

        django.setup()
        yield Path(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument(
        "--beside", type=Path, metavar="CHECKOUT", help="a checkout to compare with"
    )
    arguments = parser.parse_args()
    with scratch_folder() as folder:
        missed = list(run(folder, sorted(arguments.orders), arguments.beside))
    sys.exit("\n".join(f"Missed: {target}" for target in missed) or 0)


if __name__ == "__main__":
    main()
