from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from orders.importers.jsonl import import_file

PROBLEMS_SHOWN = 50


class Command(BaseCommand):
    help = "Create or update orders from a JSON Lines file. One bad line, and nothing is saved."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise CommandError(f"{file} is not a file.")
        try:
            report = import_file(file)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        if problems := report.problems:
            lines = [f"Nothing was imported from {file}:", *problems[:PROBLEMS_SHOWN]]
            if len(problems) > PROBLEMS_SHOWN:
                lines.append(f"and {len(problems) - PROBLEMS_SHOWN} more")
            raise CommandError("\n  ".join(lines))
        if report.ignored_fields:
            self.stderr.write(f"Unknown fields ignored: {', '.join(sorted(report.ignored_fields))}")
        self.stdout.write(f"Orders imported: {report.created} new, {report.updated} updated.")
