from typing import Any

from django.core.management import BaseCommand

from orders.catalogue.importers.product_files import export_lines


class Command(BaseCommand):
    help = "Print every product as JSON Lines, in the order in which they were added."

    def handle(self, **options: Any) -> None:
        for line in export_lines():
            self.stdout.write(line)
