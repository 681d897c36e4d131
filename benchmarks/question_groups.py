"""Scores the grouping of questions on a CSV with columns text and label (or route).

python -m benchmarks.question_groups messages.csv [--show]

Purity is the share of messages that have their group's commonest label. Groups of one are pure
for nothing, so it is also given without them.
"""

import argparse
import csv
import os
import random
from collections import Counter, defaultdict
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from agent.review.teaching.topics import Groups  # noqa: E402
from agent.search.encoder import LANGUAGE, Encoder, encoder  # noqa: E402

Row = tuple[str, str]  # a text and its label


def grouped(rows: list[Row], model: Encoder | None) -> list[list[Row]]:
    groups, members = Groups(), defaultdict(list)
    for number, (text, label) in enumerate(rows, start=1):
        said = text, LANGUAGE, model.encode([text])[0] if model else None
        group = groups.nearest(*said) or number
        groups.add(group, *said)
        members[group].append((text, label))
    return sorted(members.values(), key=len, reverse=True)


def purity(groups: list[list[Row]]) -> float:
    agreeing = sum(max(Counter(label for _, label in group).values()) for group in groups)
    return agreeing / max(1, sum(map(len, groups)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="print some of the largest groups")
    options = parser.parse_args()
    with options.file.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["text"], row.get("label") or row["route"]) for row in csv.DictReader(file)]
    random.Random(0).shuffle(rows)  # a file may be sorted by label, and customers are not
    labels = len({label for _, label in rows})
    print(f"{len(rows)} messages, {labels} labels. As one group, purity is {purity([rows]):.0%}.")
    model = encoder()
    for name, chosen in {"Words": None, **({"Encoder": model} if model else {})}.items():
        groups = grouped(rows, chosen)
        shared = [group for group in groups if len(group) > 1]
        print(
            f"{name}: {len(groups)} groups, purity {purity(groups):.0%}. The {len(shared)} with "
            f"two or more hold {sum(map(len, shared)) / len(rows):.0%}, at {purity(shared):.0%}."
        )
        for group in groups[:12] if options.show else ():
            print(f"  {len(group)}: {' | '.join(text[:50] for text, _ in group[:5])}")


if __name__ == "__main__":
    main()
