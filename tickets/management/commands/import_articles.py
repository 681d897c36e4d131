from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from tickets.articles.importer import import_articles

PROBLEMS_SHOWN = 50


class Command(BaseCommand):
    help = (
        "Create or update help articles from a folder of Markdown or HTML files, one such file, "
        "or a CSV or XLSX with question and answer columns. One bad row, and nothing is saved."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--encoding", default="", help="such as cp1258; detected if not given")
        parser.add_argument("--overwrite", action="store_true", help="also replace staff's edits")

    def handle(self, *, path: Path, encoding: str, overwrite: bool, **options: Any) -> None:
        if not path.exists():
            raise CommandError(f"{path} does not exist.")
        report = import_articles(path, encoding, overwrite=overwrite)
        for note in report.notes:
            self.stderr.write(note)
        if problems := report.problems:
            lines = ["Nothing was imported:", *problems[:PROBLEMS_SHOWN]]
            if len(problems) > PROBLEMS_SHOWN:
                lines.append(f"and {len(problems) - PROBLEMS_SHOWN} more")
            raise CommandError("\n  ".join(lines))
        self.stdout.write(
            f"Articles imported: {report.created} new, {report.updated} updated, "
            f"{report.unchanged} unchanged."
        )
