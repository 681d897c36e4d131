"""The tool that searches the shop's catalogue."""

from typing import Annotated

from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.facts import ProductFact, ProductList, VariantFact
from agent.core.steps import Kind, Observation
from agent.tools.tool import Context, tool
from orders.catalogue import find_variant
from orders.models import Product, Variant
from orders.money import tidy


@tool(progress=gettext_lazy("Searched our products"))
def search_products(
    context: Context,
    query: Annotated[
        str, Field(min_length=1, description="A product's name, a SKU or a few words")
    ],
) -> Observation:
    """Search the shop's products, for their sizes, colours, materials, prices and stock."""
    if (variant := find_variant(query, query)) is None or not variant.product.is_for_sale:
        return Observation(Kind.EMPTY, "No product matches.")
    found = ProductList(products=(product_fact(variant.product),))
    return Observation(Kind.FOUND, f"Found {variant.product}.", found)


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
