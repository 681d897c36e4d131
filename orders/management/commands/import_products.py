from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.core.management import CommandParser

from orders.catalogue.importers.product_files import ProductFile, currency_code, shop_address
from orders.catalogue.saving import save_products
from orders.importers.checked_files import ImportCommand
from orders.importers.order_files import summary


class Command(ImportCommand):
    help = (
        "Create or update products from Shopify's or WooCommerce's product export, a plain CSV or "
        "XLSX list, or JSON Lines. If any row is bad, nothing is saved."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--currency", type=currency_code, help="such as EUR, where the file names none")
        add("--shop-url", type=shop_address, help="such as https://shop.example, for links")

    def handle(self, *, file: Path, **given: Any) -> None:
        chosen = {name: given[name] or "" for name in ("currency", "shop_url")}
        with TemporaryFile() as scratch:
            self.check_file(file, products := ProductFile(self.options(given, **chosen), scratch))
            counts = save_products(products.records(), usual_currency=products.usual_currency)
        self.stdout.write(f"Products imported: {summary(counts)}.")
