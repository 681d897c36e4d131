from argparse import ArgumentTypeError
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from orders.importers.base import Options
from orders.importers.notation import DATE_ORDERS, DECIMAL_MARKS
from orders.importers.order_files import checked, summary
from orders.records.saving import Saved, save_orders


class Command(BaseCommand):
    help = (
        "Create or update orders from a shop's export, any CSV or XLSX table, a tracking file or "
        "JSON Lines. If any row is bad, nothing is saved."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        pairs: dict[str, Any] = {"action": "append", "type": pair, "default": []}
        add("file", type=Path)
        add("--encoding", default="", help="such as cp1258; detected if not given")
        add("--date-order", choices=DATE_ORDERS, help="whether 03/04/2027 starts with the day")
        add("--decimal-mark", choices=DECIMAL_MARKS, help="which mark comes before the cents")
        add("--column", metavar="TITLE=FIELD", help="what a column holds; repeatable", **pairs)
        add("--status", metavar="WORD=STATUS", help="what a status means; repeatable", **pairs)
        add("--skip-bad-rows", action="store_true", help="save the orders that have no bad row")
        add("--overwrite", action="store_true", help="trust the file even where it looks older")

    def handle(self, *, file: Path, **given: Any) -> None:
        if not file.is_file():
            raise CommandError(f"{file} is not a file.")
        options = Options(
            encoding=given["encoding"],
            date_order=given["date_order"] or "",
            decimal_mark=given["decimal_mark"] or "",
            columns=dict(given["column"]),
            statuses=dict(given["status"]),
            skip_bad_rows=given["skip_bad_rows"],
            overwrite=given["overwrite"],
        )
        with checked(file, options) as orders:
            for note in orders.notes:
                self.stderr.write(f"{file}: {note}")
            problems = "".join(f"\n  {problem}" for problem in orders.problems)
            if not orders.can_be_saved:
                if orders.is_readable and orders.order_count:
                    problems += "\nTo import the other orders, use --skip-bad-rows."
                raise CommandError(f"Nothing was imported from {file}:{problems}")
            if problems:
                self.stderr.write(f"Skipped, with the other rows of their orders:{problems}")
            counts = Counter[Saved]()
            for _, records in orders.batches():
                counts += save_orders(records, overwrite=options.overwrite)
        self.stdout.write(f"Orders imported: {summary(counts)}.")
        if counts[Saved.OLDER]:
            self.stderr.write("If this file corrects those that look older, use --overwrite.")


def pair(text: str) -> tuple[str, str]:
    name, sign, meaning = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"{text!r} has no = in it")
    return name.strip(), meaning.strip().lower()
