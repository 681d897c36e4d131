from typing import Any

from config.lib.shop_time import ShopCommand
from orders.importers.order_files import export_lines


class Command(ShopCommand):
    help = "Print every order as JSON Lines, sorted by number."

    def handle(self, **options: Any) -> None:
        for line in export_lines():
            self.stdout.write(line)
