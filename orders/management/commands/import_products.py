from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from orders.catalogue.importers.product_files import ProductFile, currency_code, shop_address
from orders.catalogue.saving import save_products
from orders.importers.checked_files import ImportCommand, summary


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
        with self.checked(ProductFile, file, given) as products:
            records = (record for _, batch in products.batches() for record in batch)
            counts = save_products(records, usual_currency=products.usual_currency)
        self.stdout.write(f"Products imported: {summary(counts)}.")
