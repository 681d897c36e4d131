from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from config import backups


class Command(BaseCommand):
    help = "Write the database and the uploads to one file. Deskhand may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            self.stdout.write(f"Backed up {backups.back_up(file):,} rows to {file}.")
        except (CommandError, OSError, DatabaseError) as error:
            raise CommandError(f"No backup was made. {error}") from error
        self.stderr.write(
            "The key to its secrets is not in it. Keep DESKHAND_ENCRYPTION_KEY, or else the data "
            "folder's encryption-key file, somewhere apart from your backups.",
            style_func=str,
        )
