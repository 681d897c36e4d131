"""Reconstructs the products that a conversation saw, as they were at each turn.

What a search observed comes from its observation. Tags, and variants that it left out, come from
today's catalogue.
"""

from collections.abc import Iterator, Sequence

from agent.core.facts import OrderFact, ProductFact, ProductList, VariantFact
from agent.evaluation.cases.snapshot import PastTurn
from orders.catalogue import find_variant
from orders.catalogue.records import ProductRecord, VariantRecord
from orders.models import Product
from orders.numbers import name_key

MOST_ITEMS = 50
AVAILABLE = {"in_stock": True, "sold_out": False, "unknown": None}


def product_timelines(turns: Sequence[PastTurn]) -> list[list[ProductRecord]]:
    """Returns each product's state at each turn. Earlier turns get its first observed state."""
    seen = [
        [each for found in turn.facts(ProductList) for each in found.products] for turn in turns
    ]
    # An edit or an exchange reads the variants of an order's items with no search.
    today = {(each.name, each.url): each for each in _products_ordered(turns)}
    keys = dict.fromkeys((fact.name, fact.url) for facts in seen for fact in facts)
    named = Product.objects.filter(key__in=[name_key(name) for name, _url in keys])
    today |= {(each.name, each.url): each for each in named if (each.name, each.url) in keys}
    timelines = []
    for key in dict.fromkeys([*keys, *today]):
        record = _copy(today[key]) if key in today else ProductRecord(name=key[0], url=key[1])
        own = [[fact for fact in facts if (fact.name, fact.url) == key] for facts in seen]
        record = _as_seen(record, [fact for facts in own for fact in facts][::-1])
        timelines.append([record := _as_seen(record, facts) for facts in own])
    return timelines


def _products_ordered(turns: Sequence[PastTurn]) -> Iterator[Product]:
    orders = (order for turn in turns for order in turn.facts(OrderFact))
    items = dict.fromkeys((item.sku, item.name) for order in orders for item in order.items)
    for sku, name in list(items)[:MOST_ITEMS]:
        if variant := find_variant(sku, name):
            yield variant.product


def _copy(product: Product) -> ProductRecord:
    fields = ProductRecord.of(product).model_dump(exclude={"external_id", "handle"})
    for variant in fields["variants"]:
        variant.pop("external_id", None)
    return ProductRecord.model_validate(fields)


def _as_seen(record: ProductRecord, facts: Sequence[ProductFact]) -> ProductRecord:
    """Applies what was observed. The last fact has the last word."""
    for fact in facts:
        stored = {_identity(each): each for each in record.variants}
        seen = {_identity(e): _variant(e, stored.get(_identity(e))) for e in fact.variants}
        is_cut = fact.description.endswith("…") and record.description.startswith(
            fact.description[:-1]
        )
        fields = record.model_dump(exclude={"for_sale"}) | {
            "description": record.description if is_cut else fact.description,
            "currency": fact.currency,
            "variants": list((stored | seen if fact.left_out else seen).values()),
        }
        record = ProductRecord.model_validate(fields)
    return record


def _identity(variant: VariantFact | VariantRecord) -> tuple[str, ...]:
    return variant.sku, *sorted(variant.options.values())


def _variant(fact: VariantFact, stored: VariantRecord | None) -> VariantRecord:
    """Keeps today's count if it agrees with what was seen, since a search sees no counts."""
    available, stock = AVAILABLE[fact.availability], stored.stock if stored else None
    is_counted = stock is not None and (stock > 0) is available
    return VariantRecord(
        sku=fact.sku,
        # PostgreSQL stores a fact's options in an order of its own.
        options=stored.options if stored else dict(fact.options),
        price=fact.price,
        stock=stock if is_counted else None,
        available=None if is_counted else available,
    )
