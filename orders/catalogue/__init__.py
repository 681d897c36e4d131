"""Finds the catalogue's variant for an item of an order."""

from collections.abc import Sequence

from django.db.models import Q

from orders.models import Variant
from orders.numbers import name_key


def find_variant(sku: str, name: str) -> Variant | None:
    """Returns the one variant with this SKU or name. Shops reuse SKUs, so the name may decide."""
    return find_variants([(sku, name)])[0]


def find_variants(items: Sequence[tuple[str, str]]) -> list[Variant | None]:
    """Does what `find_variant` does for each SKU and name, in one query."""
    keyed = [(sku, name_key(name)) for sku, name in items]
    skus, keys = {sku for sku, _ in keyed} - {""}, {key for _, key in keyed} - {""}
    variants = list(
        Variant.objects.select_related("product").filter(Q(sku__in=skus) | Q(key__in=keys))
    )
    return [_the_one(variants, sku, key) for sku, key in keyed]


def _the_one(variants: Sequence[Variant], sku: str, key: str) -> Variant | None:
    found = [each for each in variants if each.sku == sku != ""]
    if not found and key:
        found = [each for each in variants if each.key == key]
    elif len(found) > 1:
        found = [each for each in found if each.key == key]
    return found[0] if len(found) == 1 else None
