"""Times `search_products` over generated catalogues, in which most words are common.

python -m benchmarks.product_search [VARIANTS ...]    # 5,000 and 50,000 by default
python -m benchmarks.product_search --here            # in the configured, empty database
"""

import operator
import random
import statistics
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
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


def _clock() -> float:
    """SQLite works in this process, so its figures need not count other programs' time."""
    from django.db import connection

    return time.process_time() if connection.vendor == "sqlite" else time.perf_counter()


def fill(variants: int) -> float:
    from django.db import connection

    from orders.catalogue.records import ProductRecord
    from orders.catalogue.saving import save_products

    started = _clock()
    save_products(map(ProductRecord.model_validate, products(variants // len(SIZES))))
    seconds = _clock() - started
    if connection.vendor == "postgresql":  # which autovacuum would do within a minute
        connection.cursor().execute("ANALYZE")
    return seconds


def milliseconds(query: str) -> float:
    from agent.tools.products import look_up

    started = _clock()
    found = look_up(query, "en")
    taken = 1000 * (_clock() - started)
    assert bool(found) is (query != QUERIES["No match"]), query
    return taken


def megabytes(query: str) -> float:
    tracemalloc.start()
    milliseconds(query)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(calls: Sequence[Callable[..., float]], sizes: Sequence[int]) -> dict[str, list[float]]:
    """The catalogues take turns, so that a busy moment of the machine slows them alike."""
    from benchmarks import product_search as own  # a scratch process cannot import `__main__`

    filled = [call(own.fill, size) for call, size in zip(calls, sizes, strict=True)]
    figures = {"Saving and indexing, s": filled}
    figures["The first search, ms"] = [call(own.milliseconds, "wool hats") for call in calls]
    for name, query in QUERIES.items():
        rounds = [[call(own.milliseconds, query) for call in calls] for _ in range(ROUNDS)]
        figures[f"{name}, ms"] = [statistics.median(each) for each in zip(*rounds, strict=True)]
    figures["A sentence, MB"] = [call(own.megabytes, QUERIES["A sentence"]) for call in calls]
    return figures


def measure_here(sizes: Sequence[int]) -> dict[str, list[float]]:
    from django.db import transaction

    from orders.models import Product

    if Product.objects.exists():
        sys.exit("This database has products. Use an empty one.")
    figures: dict[str, list[float]] = defaultdict(list)
    for size in sizes:
        with transaction.atomic():
            for name, values in measure([operator.call], [size]).items():
                figures[name] += values
            transaction.set_rollback(True)
    return figures


def main() -> None:
    import config  # noqa: F401  (it names the settings)

    django.setup()
    sizes = [int(each) for each in sys.argv[1:] if each != "--here"] or [5000, 50_000]
    if "--here" in sys.argv:
        figures = measure_here(sizes)
    else:
        with ExitStack() as stack:
            figures = measure([stack.enter_context(scratch_process()).call for _ in sizes], sizes)
    print(f"{'Variants':26}", *(f"{size:9,}" for size in sizes), "    Ratio")
    for name, values in figures.items():
        print(f"{name:26}", *(f"{each:9.1f}" for each in values), f"{values[-1] / values[0]:9.2f}")


if __name__ == "__main__":
    main()
