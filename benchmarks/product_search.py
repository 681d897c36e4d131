"""Times `search_products` over generated catalogues, in which most words are common.

python -m benchmarks.product_search [VARIANTS ...]    # 5,000 and 50,000 by default
python -m benchmarks.product_search --here            # in the configured, empty database
"""

import random
import sys
import time
import tracemalloc
from collections.abc import Iterator
from typing import Any

import django

from agent.evaluation.scratch import scratch_process

ROUNDS = 15
STYLES = ["Classic", "Relaxed", "Slim", "Vintage", "Heavy", "Light", "Cropped", "Long", "Ribbed"]
MATERIALS = ["Cotton", "Linen", "Wool", "Silk", "Denim", "Hemp", "Fleece", "Canvas"]
KINDS = ["Shirt", "Sweater", "Jacket", "Dress", "Scarf", "Coat", "Skirt", "Hat", "Blanket", "Bag"]
COLOURS = ["Blue", "Navy", "Black", "White", "Green", "Red", "Grey", "Cream"]
SIZES = ["XS", "S", "M", "L", "XL"]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
QUERIES = {
    "A SKU": "P00077-M",
    "An item's name": "Marigold Wool Sweater - Navy / M",
    "A rare word": "marigold",
    "A typo": "marigodl sweater",
    "One common word": "shirt",
    "A word that all have": "washable",
    "Common words": "classic blue cotton shirts",
    "A sentence": "Hi, do you have a soft washable linen dress in navy or black, size large?",
    "No match": "telescope tripod",
}


def products(count: int) -> Iterator[dict[str, Any]]:
    """Yields products of five variants, with a made-up name and a description of 40 words."""
    draw = random.Random(1)
    prose = ["".join(draw.choices(SYLLABLES, k=3)) for _ in range(5000)]
    for number in range(count):
        own = "".join(draw.choices(SYLLABLES, k=3)).title()
        name, colour = " ".join([own, *map(draw.choice, (STYLES, MATERIALS, KINDS))]), None
        if number == 77:
            name, colour = "Marigold Wool Sweater", "Navy"
        colour = colour or draw.choice(COLOURS)
        yield {
            "name": name,
            "description": " ".join(["Soft and washable.", *draw.choices(prose, k=37)]),
            "currency": "USD",
            "variants": [
                {
                    "sku": f"P{number:05}-{size}",
                    "options": {"Colour": colour, "Size": size},
                    "price": draw.randrange(10, 200),
                    "stock": draw.randrange(9),
                }
                for size in SIZES
            ],
        }


def measure(variants: int) -> dict[str, float]:
    from django.db import connection

    from agent.tools.products import look_up
    from orders.catalogue.records import ProductRecord
    from orders.catalogue.saving import save_products

    # SQLite works in this process, so other programs on the machine need not disturb the figures.
    clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter

    def timed(query: str) -> float:
        started = clock()
        look_up(query, "en")
        return 1000 * (clock() - started)

    started = clock()
    save_products(map(ProductRecord.model_validate, products(variants // len(SIZES))))
    figures = {"Saving and indexing, s": clock() - started}
    if connection.vendor == "postgresql":  # which autovacuum would do within a minute
        connection.cursor().execute("ANALYZE")
    figures["The first search, ms"] = timed(QUERIES["Common words"])
    for name, query in QUERIES.items():
        figures[f"{name}, ms"] = min(timed(query) for _ in range(ROUNDS))
    assert look_up(QUERIES["A typo"], "en")[0].name == "Marigold Wool Sweater"
    tracemalloc.start()
    timed(QUERIES["A sentence"])
    figures["A sentence's memory, MB"] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return figures


def measure_here(variants: int) -> dict[str, float]:
    from django.db import transaction

    from orders.models import Product

    if Product.objects.exists():
        sys.exit("This database has products. Use an empty one.")
    with transaction.atomic():
        figures = measure(variants)
        transaction.set_rollback(True)
    return figures


def main() -> None:
    import config  # noqa: F401  (it names the settings)
    from benchmarks import product_search  # the scratch process cannot import `__main__`

    django.setup()
    sizes = [int(each) for each in sys.argv[1:] if each != "--here"] or [5000, 50_000]
    results = []
    for size in sizes:
        if "--here" in sys.argv:
            results.append(measure_here(size))
            continue
        with scratch_process() as process:
            results.append(process.call(product_search.measure, size))
    print(f"{'Variants':26}", *(f"{size:9,}" for size in sizes), "    Ratio")
    for name in results[0]:
        ratio = results[-1][name] / results[0][name]
        print(f"{name:26}", *(f"{each[name]:9.1f}" for each in results), f"{ratio:9.2f}")


if __name__ == "__main__":
    main()
