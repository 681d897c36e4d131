from typing import Any

from django.core.management import BaseCommand

from orders.importers.jsonl import export_lines


class Command(BaseCommand):
    help = "Print every order as JSON Lines, sorted by number."

    def handle(self, **options: Any) -> None:
        for line in export_lines():
            self.stdout.write(line)
