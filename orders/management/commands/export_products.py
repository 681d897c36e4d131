from typing import Any

from config.lib.shop_time import ShopCommand
from orders.catalogue.importers.product_files import export_lines


class Command(ShopCommand):
    help = "Print every product as JSON Lines, in the order in which they were added."

    def handle(self, **options: Any) -> None:
        for line in export_lines():
            self.stdout.write(line)
