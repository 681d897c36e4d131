"""Keeps the words of each product in an indexed table, for `agent/search/products.py`.

Words are stored as the shop wrote them, since the catalogue's language is not known. The search
finds their other endings and their typos through `Spelling`.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Model

from orders.models import Product, ProductWord, Spelling, Variant
from orders.models.catalogue import LONGEST_WORD

# What a word weighs. A short name adds to the weight of its words, so "Shirt" beats "Shirt Box".
IN_NAME, OF_WHOLE_NAME, IN_PAIR, IN_TAG, IN_OPTION, IN_DESCRIPTION = 40, 20, 30, 20, 12, 5
MOST_DESCRIPTION_WORDS, MOST_LABEL_WORDS = 80, 300  # different ones, from the start
LONGEST_ENDING, SHORTEST_STEM, SHORTEST_TYPO = 3, 3, 4
AT_ONCE = 5000  # parameters of a query

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|\d+[.,]\d+|[^\W_{UNSPACED}]+")
ELISION = re.compile(r"\b(?:[cdjlmnst]|qu)['’](?=\w\w)|['’]")


def split_words(text: str) -> list[str]:
    """Returns the words in lower case. "Men's" is "mens", so that its "s" is not a size."""
    return WORD.findall(ELISION.sub("", unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=10_000)
def folded(word: str) -> str:
    """Returns a word as the index holds it, without accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).replace("đ", "d").replace(",", ".")[:LONGEST_WORD]


def index_words(text: str) -> list[str]:
    return list(map(folded, split_words(text)))


def spelling_keys(word: str) -> set[str]:
    """Returns keys of which two words share one if they differ in their ending or by one typo."""
    if not word.isalpha():
        return {word}
    ends = range(max(SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word))
    gaps = range(1, len(word)) if len(word) >= SHORTEST_TYPO else ()
    return {word, *(word[:end] for end in ends), *(word[:at] + word[at + 1 :] for at in gaps)}


def index_product(product: Product) -> None:
    """Brings the index up to date after one product or its variants were edited."""
    with transaction.atomic():
        locked = list(Product.objects.select_for_update().filter(pk=product.pk))
        index_products(locked, Variant.objects.filter(product=product))


def index_products(products: Collection[Product], variants: Iterable[Variant]) -> None:
    """Writes the words that changed. Call it in the transaction that saves these products."""
    values: dict[int, dict[str, None]] = defaultdict(dict)
    for variant in variants:
        values[variant.product_id].update((value, None) for _name, value in variant.options)
    wanted = {
        (word, product.pk, weight)
        for product in products
        if product.is_for_sale
        for word, weight in _weights(product, values[product.pk]).items()
    }
    rows = ProductWord.objects.filter(product__in=[product.pk for product in products])
    stored = {row[1:]: row[0] for row in rows.values_list("pk", "word", "product", "weight")}
    gone = [pk for row, pk in stored.items() if row not in wanted]
    for start in range(0, len(gone), AT_ONCE):
        ProductWord.objects.filter(pk__in=gone[start : start + AT_ONCE]).delete()
    new = wanted.difference(stored)
    _insert(ProductWord, ("word", "product_id", "weight"), new)
    _add_spellings({(word, weight == IN_PAIR) for word, _product, weight in new})


def _weights(product: Product, option_values: Iterable[str]) -> dict[str, int]:
    def first(most: int, words: Iterable[str]) -> Iterable[str]:
        return islice(dict.fromkeys(words), most)

    name = index_words(product.name)
    told = (word for word in index_words(product.description) if not _is_slight(word))
    weights = dict.fromkeys(first(MOST_DESCRIPTION_WORDS, told), IN_DESCRIPTION)
    for labels, weight in ((option_values, IN_OPTION), (product.tags, IN_TAG)):
        weights |= dict.fromkeys(first(MOST_LABEL_WORDS, index_words(" ".join(labels))), weight)
    # A pair is rare even when both its words are common, and it finds "tshirt" for "T-Shirt".
    weights |= {(a + b)[:LONGEST_WORD]: IN_PAIR for a, b in pairwise(name)}
    return weights | dict.fromkeys(name, IN_NAME + OF_WHOLE_NAME // (len(name) or 1))


def _is_slight(word: str) -> bool:
    return len(word) < SHORTEST_STEM and word.isascii() and word.isalpha()


def _add_spellings(words: set[tuple[str, bool]]) -> None:
    """Adds the keys of each new word or pair. A key outlives its word, and then finds nothing."""
    new = {word for word, is_pair in words if not is_pair}
    listed = list(new)
    for start in range(0, len(listed), AT_ONCE):
        known = Spelling.objects.filter(key__in=listed[start : start + AT_ONCE], word=F("key"))
        new.difference_update(known.values_list("word", flat=True))
    rows = {(key, word) for word in new for key in spelling_keys(word)}
    rows |= {(key, word) for word, is_pair in words if is_pair for key in (word, word[:-1])}
    _insert(Spelling, ("key", "word"), rows)


def _insert(table: type[Model], columns: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Inserts rows directly, since `bulk_create` adds a quarter to an import's CPU time."""
    ordered = sorted(rows)  # it is faster in the order of the index, and cannot deadlock
    if not ordered:
        return
    into = f"{table._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # its driver is slow with many parameters
            values = ", ".join(
                f"(value ->> {at})::{'bigint' if isinstance(each, int) else 'text'}"
                for at, each in enumerate(ordered[0])
            )
            source = f"SELECT {values} FROM jsonb_array_elements(%s::jsonb)"
            cursor.execute(
                f"INSERT INTO {into} {source} ON CONFLICT DO NOTHING", [json.dumps(ordered)]
            )
        else:
            source = f"VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(f"INSERT INTO {into} {source} ON CONFLICT DO NOTHING", ordered)
