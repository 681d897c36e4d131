"""How long a large catalogue takes to import into SQLite, how much memory, and how chat fares.

python -m benchmarks.import_products [--variants 50000] [--per-product 5] [--again]

The products are generated. Each import is a process of its own, into a new database, while this
process takes chat turns in the same database. It exits non-zero if a target is missed.
"""

import argparse
import csv
import json
import random
import shutil
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from benchmarks.import_orders import (
    MAX_MEGABYTES,
    MAX_SECONDS,
    MAX_TURN_SECONDS,
    measure,
    new_shop,
    scratch_folder,
)

SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
COLOURS, SIZES = ["Navy", "Café", "Red", "Olive"], ["XS", "S", "M", "L", "XL"]
OTHER_COLUMNS = {f"Other {number}": "true" * (number % 4 == 0) for number in range(40)}

Product = dict[str, Any]


def products(count: int, per_product: int) -> Iterator[Product]:
    """Yields products with 60 words of description, drawn from 10,000 by Zipf's law."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(10_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for first in range(0, count, per_product):
        yield {
            "name": " ".join(chance.choices(words[:2000], k=3)).title(),
            "description": " ".join(chance.choices(words, cum_weights=weights, k=60)),
            "url": f"https://shop.example/products/p{first}",
            "currency": "USD",
            "variants": [
                {
                    "sku": f"SKU-{first + at}",
                    "options": {
                        "Size": SIZES[at % 5],
                        "Color": f"{COLOURS[at // 5 % 4]} {at // 20}",
                    },
                    "price": f"{chance.randrange(5, 300)}.50",
                    "stock": chance.randrange(40),
                }
                for at in range(min(per_product, count - first))
            ],
        }


def shopify_rows(product: Product) -> Iterator[dict[str, object]]:
    first_row_only = {
        "Title": product["name"],
        "Body (HTML)": f"<p><strong>New.</strong></p>\n<p>{product['description']}</p>",
        "Tags": "new, summer",
        "Status": "active",
        "Option1 Name": "Size",
        "Option2 Name": "Color",
    }
    for at, variant in enumerate(product["variants"]):
        yield {
            "Handle": product["url"].rpartition("/")[2],
            **({} if at else first_row_only),
            "Option1 Value": variant["options"]["Size"],
            "Option2 Value": variant["options"]["Color"],
            "Variant SKU": variant["sku"],
            "Variant Inventory Tracker": "shopify",
            "Variant Inventory Qty": variant["stock"],
            "Variant Inventory Policy": "deny",
            "Variant Price": variant["price"],
            **OTHER_COLUMNS,
        }


def woocommerce_rows(product: Product) -> Iterator[dict[str, object]]:
    def row(variant: dict[str, Any], **cells: object) -> dict[str, object]:
        for number, (name, value) in enumerate(variant["options"].items(), start=1):
            cells |= {f"Attribute {number} name": name, f"Attribute {number} value(s)": value}
        return {
            "ID": 2 * int(variant["sku"].removeprefix("SKU-")) + 1,
            "Name": product["name"],
            "Published": 1,
            "SKU": variant["sku"],
            "In stock?": int(variant["stock"] > 0),
            "Stock": variant["stock"],
            "Regular price": variant["price"],
            **dict.fromkeys(("Parent", "Description", "Categories"), ""),
            **cells,
            **OTHER_COLUMNS,
        }

    description = f"<strong>New.</strong>\\n{product['description']}"
    parent = row(product["variants"][0], Type="simple", Description=description, Categories="A > B")
    if len(product["variants"]) == 1:
        yield parent
        return
    number = int(str(parent["ID"])) + 1
    yield parent | {"ID": number, "Type": "variable", "SKU": "", "Stock": "", "Regular price": ""}
    for variant in product["variants"]:
        yield row(variant, Type="variation", Parent=f"id:{number}")


TABLES = {"shopify": shopify_rows, "woocommerce": woocommerce_rows}
FORMATS = ["jsonl", *TABLES]


def write(path: Path, kind: str, catalogue: Iterator[Product]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if kind not in TABLES:
            file.writelines(json.dumps(product) + "\n" for product in catalogue)
            return
        rows = (row for product in catalogue for row in TABLES[kind](product))
        writer = csv.DictWriter(file, list(first := next(rows)))
        writer.writeheader()
        writer.writerow(first)
        writer.writerows(rows)


def run(folder: Path, arguments: argparse.Namespace) -> Iterator[str]:
    """Prints the table, and yields each target that is missed."""
    from django.db import connection

    from orders.models import Variant

    new_shop(folder)
    wanted = Variant.objects.count() + arguments.variants
    connection.close()
    empty = shutil.copy(database := folder / "deskhand.sqlite3", folder / "empty")
    print("File         Import  Seconds  CPU s  Peak MB  Turns  Slowest s")
    for kind in arguments.formats:
        write(path := folder / kind, kind, products(arguments.variants, arguments.per_product))
        connection.close()
        for file in folder.glob(f"{database.name}*"):
            file.unlink()
        shutil.copy(empty, database)
        for which in ("first", "again")[: 1 + arguments.again]:
            r = measure("import_products", path)
            assert Variant.objects.count() == wanted
            print(
                f"{kind:12} {which:6} {r.seconds:8.1f} {r.cpu_seconds:6.1f} {r.megabytes:8.0f} "
                f"{len(r.turns):6} {max(r.turns):10.3f}",
                flush=True,
            )
            if r.seconds > MAX_SECONDS or r.megabytes > MAX_MEGABYTES:
                yield f"{kind}: over {MAX_SECONDS} s or {MAX_MEGABYTES} MB"
            if max(r.turns) > MAX_TURN_SECONDS:
                yield f"{kind}: a chat turn took over {MAX_TURN_SECONDS} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=50_000)
    parser.add_argument("--per-product", type=int, default=5, help="how many variants each has")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--again", action="store_true", help="import each file a second time")
    arguments = parser.parse_args()
    with scratch_folder() as folder:
        missed = list(run(folder, arguments))
    sys.exit("\n".join(f"Missed: {target}" for target in missed) or 0)


if __name__ == "__main__":
    main()
