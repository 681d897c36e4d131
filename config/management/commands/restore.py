from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError

from config import backups
from config.lib import outages


class Command(BaseCommand):
    help = "Load a backup into an empty database, SQLite or PostgreSQL, migrate it and hold it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            rows = backups.restore(file)
        except (CommandError, OSError, DatabaseError) as error:
            raise CommandError(f"Nothing was restored. {error}") from error
        call_command("migrate", interactive=False, verbosity=0, stderr=self.stderr)
        self.stdout.write(f"Restored {rows:,} rows from {file}.\n{outages.HOLD_CAUSE}")
