"""Plays files of customers' words against Deskhand, each in a database of its own.

python -m benchmarks.conversations confirmations FILE.csv   # text,label: yes, no or other
python -m benchmarks.conversations openings FILE.csv        # text,label: a route, question or other
python -m benchmarks.conversations shop FOLDER --out FILE   # orders, articles and conversations
"""

import argparse
import csv
import os
import zlib
from datetime import datetime
from pathlib import Path

import django

import config  # noqa: F401  (it names the settings)
from benchmarks.conversations.customer import Endpoint

HALVES = {"all": (0, 1), "first": (0,), "second": (1,)}


def rows_of(path: Path, half: str) -> list[tuple[str, str]]:
    """A hash splits the rows, so that one half can stay unseen while the other is worked on."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["text"], row["label"]) for row in csv.DictReader(file)]
    return [row for row in rows if zlib.crc32(row[0].encode()) % 2 in HALVES[half]]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("benchmark", choices=["confirmations", "openings", "shop"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--half", choices=HALVES, default="all", help="of a CSV file's rows")
    parser.add_argument("--misses", action="store_true", help="print each row that went wrong")
    parser.add_argument("--out", type=Path, default=Path(os.devnull), help="for the transcripts")
    parser.add_argument("--at-once", type=int, default=1, help="conversations")
    parser.add_argument("--only", type=int, nargs="*", help="the ids of the conversations to play")
    parser.add_argument("--policy", type=Path, help="the shop policy's fields, in YAML or JSON")
    parser.add_argument(
        "--clock", type=datetime.fromisoformat, help="when the shop's files were made"
    )
    parser.add_argument("--langgraph", action="store_true", help="count its calls beside ours")
    Endpoint.add_arguments(parser, required=False)
    options = parser.parse_args()
    if options.at_once < 1:
        parser.error("--at-once must be at least 1")

    if options.langgraph and options.customer:
        parser.error("--langgraph needs the scripted lines, so it does not go with --customer")

    django.setup()
    from agent.evaluation.scratch import scratch_process
    from benchmarks.conversations import confirmations, openings, shop

    with scratch_process() as process:
        if options.benchmark == "shop":
            customer = Endpoint.of(options) if options.customer else None
            arguments = (options.out, options.at_once, options.only, customer, options.policy)
            arguments += (options.clock, options.langgraph)
            lines = process.call(shop.measure, options.path, *arguments)
        else:
            measure = openings.measure if options.benchmark == "openings" else confirmations.measure
            lines = process.call(measure, rows_of(options.path, options.half), options.misses)
    print("\n".join(lines))


if __name__ == "__main__":
    main()
