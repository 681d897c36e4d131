"""Finds the catalogue's variant for an item of an order."""

from orders.models import Variant
from orders.numbers import name_key


def find_variant(sku: str, name: str) -> Variant | None:
    """Returns the one variant with this SKU or name. Shops reuse SKUs, so the name may decide."""
    variants, key = Variant.objects.select_related("product"), name_key(name)
    found = list(variants.filter(sku=sku)) if sku else []
    if not found and key:
        found = list(variants.filter(key=key))
    elif len(found) > 1:
        found = [each for each in found if each.key == key]
    return found[0] if len(found) == 1 else None
