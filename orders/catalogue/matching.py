"""Finds the stored product or variant that a record describes, by the rules in docs/products.md."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import Q

from orders.catalogue.records import ProductRecord, VariantRecord
from orders.models import Product, Store, Variant
from orders.numbers import name_key

Thing = TypeVar("Thing")
# What a new and a stored thing must share, and what else must hold, for them to be the same.
Rule = tuple[Callable[[Thing], Iterable[Hashable]], Callable[[Thing, Thing], bool]]


@dataclass(frozen=True)
class Identity:
    """The parts of a product by which it is recognised."""

    store: int | None
    external_id: str
    handle: str
    url: str
    name: str
    skus: set[str]


def _always(_new: object, _stored: object) -> bool:
    return True


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def _is_alike(new: Identity, stored: Identity) -> bool:
    """Whether the name or the SKUs leave it possible. Two shops' files can use the same id."""
    has_other_skus = new.skus and stored.skus and new.skus.isdisjoint(stored.skus)
    return new.name == stored.name or not has_other_skus


def _has_no_other_identifier(new: Identity, stored: Identity) -> bool:
    if new.handle and stored.handle:
        return new.handle == stored.handle
    return not (_differ(new.url, stored.url) or _differ(new.external_id, stored.external_id))


def _is_renamed(new: Identity, stored: Identity) -> bool:
    """Shops reuse SKUs, so a product at another address must have all the same ones."""
    return new.skus == stored.skus or _has_no_other_identifier(new, stored)


PRODUCT_RULES: list[Rule[Identity]] = [
    (lambda p: [(p.store, p.external_id)] if p.store and p.external_id else [], _always),
    (lambda p: [p.external_id] if p.external_id else [], _is_alike),
    (lambda p: [(p.url, p.name)] if p.url else [], _always),
    (lambda p: [p.handle] if p.handle else [], _always),
    (lambda p: [(sku, p.name) for sku in sorted(p.skus)], _always),
    (lambda p: [p.url] if p.url else [], _is_alike),
    (lambda p: sorted(p.skus), _is_renamed),
    (lambda p: [p.name], _has_no_other_identifier),
]


def match_products(
    records: Sequence[ProductRecord], store: Store | None, taken: Collection[int]
) -> dict[int, int]:
    """Returns the stored products' ids by the records' places. Those in `taken` are passed over."""
    owner = store.pk if store else None
    new = [
        Identity(owner, r.external_id, r.known_handle, r.url, name_key(r.name) or r.name, r.skus)
        for r in records
    ]
    stored = _candidates(new, store, taken)

    def may_be_same(one: Identity, other: Identity) -> bool:
        return not (one.store and other.store and _differ(one.external_id, other.external_id))

    ids = list(stored)
    pairs = _pair(new, list(stored.values()), PRODUCT_RULES, may_be_same)
    return {place: ids[at] for place, at in pairs.items()}


def _candidates(
    new: list[Identity], store: Store | None, taken: Collection[int]
) -> dict[int, Identity]:
    with_sku = Variant.objects.filter(sku__in={sku for each in new for sku in each.skus})
    ids = {each.external_id for each in new} - {""}
    products = Product.objects.filter(
        Q(external_id__in=ids)
        | Q(handle__in={each.handle for each in new} - {""})
        | Q(url__in={each.url for each in new} - {""})
        | Q(key__in={name_key(each.name) for each in new})
        | Q(pk__in=with_sku.values("product"))
    )
    rows = products.values_list("pk", "store", "external_id", "handle", "url", "key", "name")
    found = {
        pk: Identity(owner, external_id, handle, url, key or name, set())
        for pk, owner, external_id, handle, url, key, name in sorted(rows)
        if not (store and owner and owner != store.pk)
        and (pk not in taken or (store and external_id in ids))  # a store may repeat a product
    }
    skus = Variant.objects.filter(product__in=found).exclude(sku="").order_by()
    for product, sku in skus.values_list("product", "sku"):
        found[product].skus.add(sku)
    return found


def _options(variant: Variant | VariantRecord) -> Hashable:
    return frozenset(dict(variant.options).items())


VARIANT_RULES: list[Rule[Variant | VariantRecord]] = [
    (lambda v: [(v.external_id, _options(v))] if v.external_id else [], _always),
    (lambda v: [v.external_id] if v.external_id else [], _always),
    (lambda v: [(v.sku, _options(v))], _always),
    (lambda v: [v.sku] if v.sku else [], _always),
    (
        lambda v: [_options(v)],
        lambda new, stored: bool(new.options) or not _differ(new.sku, stored.sku),
    ),
]


def match_variants(record: ProductRecord, stored: Sequence[Variant]) -> dict[int, Variant]:
    """Returns a product's stored variants by the places of the record's variants."""

    def may_be_same(one: Variant | VariantRecord, other: Variant | VariantRecord) -> bool:
        return record.lists_every_variant or not _differ(one.external_id, other.external_id)

    new: Sequence[Variant | VariantRecord] = record.variants
    pairs = _pair(new, stored, VARIANT_RULES, may_be_same)
    return {place: stored[at] for place, at in pairs.items()}


def _pair(
    new: Sequence[Thing],
    stored: Sequence[Thing],
    rules: Iterable[Rule[Thing]],
    may_be_same: Callable[[Thing, Thing], bool],
) -> dict[int, int]:
    """Pairs places in the two lists, each at most once. A stronger rule goes first for all."""
    pairs: dict[int, int] = {}
    free = dict(enumerate(stored))
    for signs, holds in rules:
        if not free or len(pairs) == len(new):
            break
        having = defaultdict(list)
        for at, thing in free.items():
            for sign in signs(thing):
                having[sign].append(at)
        for place, thing in enumerate(new):
            for at in () if place in pairs else (a for s in signs(thing) for a in having[s]):
                if at in free and may_be_same(thing, free[at]) and holds(thing, free[at]):
                    pairs[place] = at
                    del free[at]
                    break
    return pairs
