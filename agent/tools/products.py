"""The tool that searches the shop's catalogue."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

from django.utils.text import Truncator
from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.facts import LeftOut, ProductFact, ProductList, VariantFact
from agent.core.steps import Kind, Observation
from agent.search.product_words import differences, option_values, read_about
from agent.search.products import find_products, has_catalogue
from agent.tools.tool import Context, tool
from orders.models import Product, Variant
from orders.money import tidy

LONGEST_QUERY = 1000  # a longer one is cut and not refused: it may be a customer's whole email
# The size of the best product, and of each of the others.
MOST_VARIANTS, LONGEST_DESCRIPTION = 100, 1500
FEW_VARIANTS, SHORT_DESCRIPTION = 12, 240
GROUPS = {"in_stock": "In stock", "sold_out": "Sold out", "unknown": "Stock unknown"}


@tool(progress=gettext_lazy("Searched our products"))
def search_products(
    context: Context,
    query: Annotated[
        str, Field(min_length=1, description="A product's name, a SKU or a few words")
    ],
) -> Observation:
    """Search the shop's products, for their sizes, colours, materials, prices and stock."""
    if found := look_up(query, context.state.goal.language):
        return Observation(Kind.FOUND, " ".join(map(describe, found)), ProductList(products=found))
    if has_catalogue():
        return Observation(Kind.EMPTY, "No product that is for sale matches these words.")
    return Observation(Kind.EMPTY, "No catalogue is on record, so nothing is known of products.")


def look_up(query: str, language: str) -> tuple[ProductFact, ...]:
    """Returns the best few products, with the prices and stock that the database has now."""
    query = query[:LONGEST_QUERY].replace("\0", "")
    matches = find_products(query, language)
    rows = Product.objects.filter(is_for_sale=True).prefetch_related("variants")
    products = rows.in_bulk([match.product for match in matches])
    found: list[ProductFact] = []
    for match in (each for each in matches if each.product in products):
        product = products[match.product]
        most, longest = (
            (FEW_VARIANTS, SHORT_DESCRIPTION) if found else (MOST_VARIANTS, LONGEST_DESCRIPTION)
        )
        fact = product_fact(product)
        if len(fact.variants) > most:
            named = [each for each in product.variants.all() if each.pk == match.variant]
            fact = _nearest(fact, most, next(map(variant_fact, named), None), query, language)
        found.append(replace(fact, description=Truncator(fact.description).chars(longest)))
    return tuple(found)


def product_fact(product: Product) -> ProductFact:
    return ProductFact(
        name=product.name,
        description=product.description,
        url=product.url,
        currency=product.currency,
        variants=tuple(map(variant_fact, product.variants.all())),
    )


def variant_fact(variant: Variant) -> VariantFact:
    price, in_stock = variant.price, variant.is_in_stock()
    return VariantFact(
        sku=variant.sku,
        options=dict(variant.options),
        price=None if price is None else tidy(price, variant.product.currency),
        availability="unknown" if in_stock is None else "in_stock" if in_stock else "sold_out",
    )


def _nearest(
    product: ProductFact, most: int, named: VariantFact | None, query: str, language: str
) -> ProductFact:
    """Keeps the variants that are most like the one named, or like the options in the query."""
    wanted = read_about(product, query, language).options
    if named:
        wanted = {name: (value,) for name, value in named.options.items()}
    ranked = sorted(product.variants, key=lambda each: (each != named, differences(each, wanted)))
    prices = [each.price for each in ranked[most:] if each.price is not None]
    stock = Counter(each.availability for each in ranked[most:])
    left_out = LeftOut(
        in_stock=stock["in_stock"],
        sold_out=stock["sold_out"],
        unknown=stock["unknown"],
        lowest_price=min(prices, default=None),
        highest_price=max(prices, default=None),
    )
    return replace(product, variants=tuple(ranked[:most]), left_out=left_out)


def describe(product: ProductFact) -> str:
    """Puts all of a product into words, for a model. The shop's text is quoted, as it is data."""
    return " ".join(_sentences(product))


def _sentences(product: ProductFact) -> Iterator[str]:
    yield f"Product {_quoted(product.name)}."
    if product.description:
        yield f"Description: {_quoted(product.description)}."
    if product.url:
        yield f"Page: {_quoted(product.url)}."
    if prices := product.price_range:
        yield f"Price: {' to '.join(map(str, prices))} {product.currency}".strip() + "."
    else:
        yield "Price: unknown."
    counts = product.stock_counts
    told = ", ".join(f"{count} {GROUPS[name].lower()}" for name, count in counts.items())
    yield f"Variants: {counts.total()} ({told})."
    if product.left_out:
        left_out = counts.total() - len(product.variants)
        yield f"{left_out} of them are not listed: search for the name with the options wanted."
    names = list(option_values(product.variants))
    if names:
        yield f"Options: {_quoted(' / '.join(names))}."
    has_one_price = len({each.price for each in product.variants}) == 1 and len(prices) < 2
    groups = defaultdict(list)
    for each in product.variants:
        groups[each.availability].append(_variant(each, names, with_price=not has_one_price))
    for name, listed in groups.items():
        if any(listed):
            yield f"{GROUPS[name]}: {', '.join(filter(None, listed))}."
    if counts["sold_out"]:
        yield "The catalogue has no restock date."


def _variant(variant: VariantFact, names: Sequence[str], *, with_price: bool) -> str:
    values = " / ".join(variant.options.get(name, "-") for name in names)
    parts = [_quoted(values)] if values else []
    if variant.sku:
        parts.append(f"SKU {_quoted(variant.sku)}")
    if with_price:
        parts.append("price unknown" if variant.price is None else f"at {variant.price}")
    return " ".join(parts)


def _quoted(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
