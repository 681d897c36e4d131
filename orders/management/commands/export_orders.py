from typing import Any

from config.lib.shop_time import ShopCommand
from orders.importers.jsonl import export_lines


class Command(ShopCommand):
    help = "Print every order as JSON Lines, sorted by number."

    def handle(self, **options: Any) -> None:
        for line in export_lines():
            self.stdout.write(line)
