from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from orders.importers.checked_files import PAIRS, ImportCommand, summary
from orders.importers.order_files import OrderFile
from orders.records.saving import Saved, save_orders


class Command(ImportCommand):
    help = (
        "Create or update orders from a shop's export, any CSV or XLSX table, a tracking file or "
        "JSON Lines. If any row is bad, nothing is saved."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--status", metavar="WORD=STATUS", help="what a status means; repeatable", **PAIRS)
        add("--overwrite", action="store_true", help="trust the file even where it looks older")

    def handle(self, *, file: Path, **given: Any) -> None:
        counts = Counter[Saved]()
        with self.checked(OrderFile, file, given) as orders:
            for _, records in orders.batches():
                counts += save_orders(
                    records, overwrite=given["overwrite"], usual_currency=orders.usual_currency
                )
        self.stdout.write(f"Orders imported: {summary(counts)}.")
        if counts[Saved.OLDER]:
            self.stderr.write("If this file corrects those that look older, use --overwrite.")
