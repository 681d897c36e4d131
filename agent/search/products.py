"""Finds products by a SKU, a name or any words, in the tables of `orders/catalogue/index.py`.

Every query reads a bounded number of rows, so a search takes about as long in any catalogue.
benchmarks/product_search.py measures that.
"""

import re
from dataclasses import dataclass

from django.db.models import Case, F, OuterRef, Q, Subquery, Sum, When

from agent.search.product_words import (
    Word,
    is_shoppers_question,
    joined,
    product_lexicon,
    read_words,
)
from orders.catalogue.index import IN_DESCRIPTION, IN_TAG, spelling_keys
from orders.models import Product, ProductWord, Spelling, Variant
from orders.numbers import name_key

MOST_PRODUCTS = 4
NEAR_THE_BEST = 0.55  # the least share of the best score
MOST_TYPED, MOST_TERMS, MOST_SKUS = 40, 24, 10
# Only the products that have one of the few most telling words are scored, and only so many.
LEADING_TERMS, CANDIDATES = 4, 100
FEW, MANY = 8, 80  # products that have a word
RARE, USUAL, COMMON = 10, 8, 6  # what such a word counts for
OF_A_TYPO = 0.7

SKU = re.compile(r"(?=[\w./-]*[\d_-])\w[\w./-]{2,}\w")
FOR_SALE = Variant.objects.filter(product__is_for_sale=True)


@dataclass(frozen=True)
class Match:
    product: int
    variant: int | None = None  # the one that the query names exactly


@dataclass(frozen=True)
class Term:
    word: str
    factor: int
    weight: int  # the most that it has in any product


def has_catalogue() -> bool:
    return ProductWord.objects.exists()


def find_products(query: str, language: str) -> list[Match]:
    """Returns the best few products for sale. An exact SKU or name returns only its own."""
    if exact := _exactly(query):
        return exact
    matches = _by_sku(query)
    named = {match.product for match in matches}
    matches += [Match(pk) for pk in _ranked(_terms(query, language)) if pk not in named]
    return matches[:MOST_PRODUCTS]


def mentions_product(text: str, language: str) -> bool:
    """Returns whether a message is worth a search: it has a word of a name or a tag, or a SKU.

    A word of an option or a description will do if the message asks what a shopper would.
    """
    least = IN_DESCRIPTION if is_shoppers_question(text, language) else IN_TAG
    return any(term.weight >= least for term in _terms(text, language)) or bool(_by_sku(text))


def _exactly(query: str) -> list[Match]:
    key = name_key(query)
    same = Q(sku__in=_spellings(query)) | (Q(key=key) if key else Q())
    rows = FOR_SALE.filter(same).values_list("product", "pk", "sku")
    # Every variant of a product may have the same SKU, so a few rows could all be one product's.
    found = sorted(rows[:CANDIDATES], key=lambda row: row[2] != query)
    matches: dict[int, Match] = {}
    for product, variant, _sku in found:
        matches.setdefault(product, Match(product, variant))
    if key and not matches:
        named = Product.objects.filter(key=key, is_for_sale=True).order_by("pk")
        return list(map(Match, named.values_list("pk", flat=True)[:MOST_PRODUCTS]))
    return list(matches.values())[:MOST_PRODUCTS]


def _by_sku(text: str) -> list[Match]:
    skus = {each for typed in SKU.findall(text)[:MOST_SKUS] for each in _spellings(typed)}
    rows = FOR_SALE.filter(sku__in=skus).values_list("product", "pk")[:CANDIDATES]
    return [Match(*row) for row in dict(rows).items()]


def _spellings(sku: str) -> set[str]:
    return {sku, sku.upper(), sku.lower()}


def _terms(text: str, language: str) -> list[Term]:
    """Returns the catalogue's words that the text has, the most telling first."""
    pack, said = product_lexicon(language), read_words(text, language)
    typed = [word for word in said if word.is_content] or [w for w in said if not w.is_stop]
    typed = list(dict.fromkeys(typed))[:MOST_TYPED]
    pairs = list(dict.fromkeys(pair for _at, pair in joined(said)))[: 2 * MOST_TYPED]
    keys = {key for word in typed for each in word.spellings for key in spelling_keys(each)}
    keys |= {key for pair in pairs for key in (pair, pair[:-1], pair[:-2])}
    near = set(Spelling.objects.filter(key__in=keys).values_list("word", flat=True))

    same = {key for word in typed for key in word.keys} | pack.keys(*pairs)
    keys_of = {word: pack.keys(word) for word in near}
    shares = {word: 1.0 for word in near if not same.isdisjoint(keys_of[word])}
    unknown = [w for w in typed if all(w.keys.isdisjoint(keys_of[each]) for each in shares)]
    shares |= {word: OF_A_TYPO for word in near - shares.keys() if _is_mistyped(word, unknown)}
    terms = [
        Term(word, round(shares[word] * (COMMON if many else USUAL if few else RARE)), weight)
        for word, weight, few, many in _spread(set(shares))
        if weight
    ]
    return sorted(terms, key=lambda term: (-term.factor * term.weight, term.word))[:MOST_TERMS]


def _is_mistyped(word: str, typed: list[Word]) -> bool:
    return any(each.is_typo_of(word) for each in typed)


def _spread(words: set[str]) -> list[tuple[str, int | None, int | None, int | None]]:
    """Returns each word with its highest weight, and a value if over `FEW` and `MANY` have it."""
    if not words:
        return []
    weights = ProductWord.objects.filter(word=OuterRef("word")).values("weight")
    first = Subquery(weights.order_by("-weight")[:1])
    # These are not sorted, or PostgreSQL would read every product of a common word.
    few, many = (Subquery(weights[at : at + 1]) for at in (FEW, MANY))
    rows = Spelling.objects.filter(key__in=words, word=F("key"))
    return list(rows.values_list("word", first, few, many))


def _ranked(terms: list[Term]) -> list[int]:
    if not terms:
        return []
    factor = Case(*(When(word=term.word, then=term.factor) for term in terms), default=0)
    words = [term.word for term in terms]
    scores: dict[int, int] = {}
    for term in terms[:LEADING_TERMS]:
        having = ProductWord.objects.filter(word=term.word).order_by("-weight", "product_id")
        candidates = having.values("product")[:CANDIDATES]
        rows = ProductWord.objects.filter(product__in=candidates, word__in=words)
        summed = rows.values_list("product").annotate(score=Sum(F("weight") * factor))
        scores.update(summed.order_by("-score", "product_id")[:MOST_PRODUCTS])
    least = NEAR_THE_BEST * max(scores.values(), default=0)
    return sorted((pk for pk in scores if scores[pk] >= least), key=lambda pk: (-scores[pk], pk))
