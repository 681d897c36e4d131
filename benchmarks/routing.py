"""Scores the router on a CSV of labelled messages, with columns text and label (or route).

python -m benchmarks.routing messages.csv [--errors]
"""

import argparse
import csv
import hashlib
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()  # the router's imports load models

from agent.core.goal import Intent  # noqa: E402
from agent.deciders.router import guesses, plain_requests, warm_up  # noqa: E402
from agent.deciders.router.classifier import built_in, terms  # noqa: E402
from agent.search.encoder import download, encoder  # noqa: E402

NO_REQUEST = {"question", "other"}
NO_PLAYBOOK = {Intent.HELP, Intent.OPEN, Intent.GREETING, Intent.THANKS, Intent.ASIDE}
SHORTEST_COPY = 6  # words; anyone may write "where is my order"


@dataclass(frozen=True)
class Result:
    """Each intent is given by the name that the file would label it with."""

    text: str
    label: str
    plain: list[str]
    guessed: list[str]
    sure: str | None

    @property
    def half(self) -> str:
        digest = int(hashlib.sha256(self.text.encode()).hexdigest(), 16)
        return "held out" if digest % 2 else "development"

    @property
    def is_plain_wrong(self) -> bool:
        return any(name != self.label for name in self.plain)

    def is_offered(self, buttons: int) -> bool:
        if self.plain:
            return not self.is_plain_wrong
        return self.label in self.guessed[:buttons]


def measure(row: dict[str, str]) -> Result:
    def name(intent: Intent) -> str:
        if intent in NO_PLAYBOOK:
            return "other"
        return intent.value if "label" in row else intent.route

    text, label = row["text"], row.get("label") or row["route"]
    parts, guessed = plain_requests(text), guesses(text)
    return Result(
        text,
        "other" if label in NO_REQUEST else label,
        [name(part.intent) for part in parts if all(each.is_plain for each in parts)],
        [name(guess.intent) for guess in guessed],
        next((name(guess.intent) for guess in guessed if guess.is_sure), None),
    )


def report(results: list[Result]) -> None:
    requests = [each for each in results if each.label != "other"]
    sure = [each for each in results if each.sure and not each.plain]
    figures = {
        "messages plain and wrong": [each.is_plain_wrong for each in results],
        "requests plain and right": [each.is_offered(0) for each in requests],
        "  or the best guess": [each.is_offered(1) for each in requests],
        "  or in the best two": [each.is_offered(2) for each in requests],
        "  or in the best three": [each.is_offered(3) for each in requests],
        "sure guesses right": [each.sure == each.label for each in sure],
        "  that name a request": [each.sure == each.label for each in sure if each.sure != "other"],
    }
    for name, hits in figures.items():
        print(f"  {name:26}{sum(hits) / max(len(hits), 1):7.1%} ({sum(hits)}/{len(hits)})")


def list_errors(results: list[Result]) -> None:
    for each in results:
        missed = each.label != "other" and not each.is_offered(2)
        if (
            each.is_plain_wrong
            or missed
            or (not each.plain and each.sure not in (None, each.label))
        ):
            print(
                f"{each.label}: plain {each.plain}, sure {each.sure}, {each.guessed}: {each.text}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--errors", action="store_true", help="score the development half only")
    arguments = parser.parse_args()
    with arguments.messages.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))

    copied = {terms(text) for text, _ in built_in()} & {terms(row["text"]) for row in rows}
    if any(len(words) >= SHORTEST_COPY for words in copied):
        sys.exit("An example equals a row, so the figures would flatter.")
    print(f"{len(copied)} short examples of {len(built_in())} have the same words as a row.")

    for use_encoder in (False, True):
        settings.DESKHAND_ENCODER = use_encoder
        if use_encoder and not encoder_is_ready():
            sys.exit("The encoder could not be loaded.")
        started = time.process_time()
        warm_up()
        fitted = time.process_time()
        results = [measure(row) for row in rows]
        each = 1000 * (time.process_time() - fitted) / len(rows)
        name = "With the encoder" if use_encoder else "N-grams alone"
        print(f"\n{name}: {fitted - started:.2f} s of CPU to start, {each:.1f} ms a message")
        for half in ("development",) if arguments.errors else ("development", "held out"):
            print(half)
            in_half = [result for result in results if result.half == half]
            report(in_half)
            if arguments.errors:
                list_errors(in_half)


def encoder_is_ready() -> bool:
    if encoder() is None:
        download()
    return encoder() is not None


if __name__ == "__main__":
    main()
