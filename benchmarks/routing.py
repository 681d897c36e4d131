"""Scores the router on a CSV of labelled messages, with columns text, route and source.

python -m benchmarks.routing messages.csv [--errors]
"""

import argparse
import csv
import hashlib
import os
import re
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import django
from django.conf import settings

from agent.deciders.router import route, warm_up
from agent.deciders.router.corpus import built_in
from agent.encoder import download, encoder

ORDER_PLAYBOOKS = {"order_status", "cancel_order", "change_address", "return"}
NO_PLAYBOOK = "other"


@dataclass(frozen=True)
class Result:
    text: str
    label: str
    source: str
    routes: frozenset[str]
    milliseconds: float
    cpu_milliseconds: float

    @property
    def split(self) -> str:
        digest = int(hashlib.sha256(self.text.encode()).hexdigest(), 16)
        return "held out" if digest % 3 else "development"

    @property
    def is_wrong(self) -> bool:
        return bool(self.routes & ORDER_PLAYBOOKS - {self.label})

    @property
    def is_right(self) -> bool:
        return self.label in self.routes and not self.is_wrong

    @property
    def is_error(self) -> bool:
        return self.is_wrong if self.label == NO_PLAYBOOK else not self.is_right


def measure(row: dict[str, str]) -> Result:
    started, cpu_started = time.perf_counter(), time.thread_time()
    routes = frozenset(part.intent.route for part in route(row["text"]))
    elapsed = 1000 * (time.perf_counter() - started)
    cpu = 1000 * (time.thread_time() - cpu_started)
    return Result(row["text"], row["route"], row["source"], routes, elapsed, cpu)


def summary(name: str, results: list[Result]) -> str:
    requests = [each for each in results if each.label != NO_PLAYBOOK]
    right = sum(each.is_right for each in requests)
    wrong = sum(each.is_wrong for each in results)
    return (
        f"{name:22} right {share(right, len(requests))}  wrong {share(wrong, len(results))}"
        f"  clock {spread([each.milliseconds for each in results])}"
        f"  CPU {spread([each.cpu_milliseconds for each in results])}"
    )


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.1f} ms, p99 {sorted(times)[len(times) * 99 // 100]:.1f}"


def share(count: int, total: int) -> str:
    return f"{count / max(total, 1):6.1%} ({count}/{total})".ljust(18)


def report(results: list[Result], errors: bool) -> None:
    print(summary("all", results))
    for split in sorted({each.split for each in results}):
        in_split = [each for each in results if each.split == split]
        print(summary(split, in_split))
        for source in sorted({each.source for each in in_split}):
            print(summary(f"  {source}", [each for each in in_split if each.source == source]))
    for each in results:
        if errors and each.is_error and each.split == "development":
            print(f"{each.label} -> {', '.join(sorted(each.routes))}: {each.text}")


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the development third's")
    arguments = parser.parse_args()
    with arguments.messages.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))

    if copied := {words(text) for text, _ in built_in()} & {words(row["text"]) for row in rows}:
        sys.exit(f"{len(copied)} of the examples equal a row, so the figures would flatter.")
    print(f"None of the {len(built_in())} examples equals a row.")

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    for use_encoder in (False, True):
        settings.DESKHAND_ENCODER = use_encoder
        if use_encoder and not encoder_is_ready():
            sys.exit("The encoder could not be loaded.")
        started = time.perf_counter()
        warm_up()
        name = "With the encoder" if use_encoder else "N-grams alone"
        print(f"\n{name}, fitted in {time.perf_counter() - started:.2f} s")
        report([measure(row) for row in rows], arguments.errors)


def encoder_is_ready() -> bool:
    download()
    return encoder() is not None


if __name__ == "__main__":
    main()
