from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from config import production
from config.management.commands.migrate import is_fully_migrated
from config.processes import PROCESSES, run_in_place


class Command(BaseCommand):
    help = "Run one of Deskhand's processes in the foreground, for a container or a service unit."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("process", choices=PROCESSES)
        parser.add_argument("--bind", default="127.0.0.1:8000", help="for web; default %(default)s")

    def handle(self, *, process: str, bind: str, **options: Any) -> None:
        if not is_fully_migrated():
            raise CommandError("The database is not up to date. Run the migrate command first.")
        production.require_safe_settings()
        run_in_place(process, bind)
