"""Reads Shopify's products. A page asks for about 800 of the 1,000 points that a query may cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from orders.catalogue.records import ProductRecord, plain_description
from orders.stores.fields import identifier, link, money, text
from orders.stores.platform import Page, Payload, Refused
from orders.stores.shopify.api import Api, Denied, changed_since, gid, next_cursor, number

INVENTORY_ITEM = "inventory item "  # begins a reference that is not a product's id
NO_SCOPE = (
    "Products are not synced, because the app lacks the read_products scope. Add it to a new "
    "version of the app in the Dev Dashboard, approve it in the store, and test the connection."
)
NO_OPTIONS = {"Title": "Default Title"}

_VARIANTS = """
fragment Variants on ProductVariantConnection {
  nodes {
    id sku price inventoryQuantity inventoryPolicy
    inventoryItem { tracked } selectedOptions { name value }
  }
  pageInfo { hasNextPage endCursor }
}"""

_PRODUCT = """
fragment Facts on Product {
  id title handle descriptionHtml status tags onlineStoreUrl
  variants(first: 25) { ...Variants }
}"""

# In the order of their ids, so that a product that changes during a pass moves no other.
PRODUCTS = f"""
query Products($query: String, $after: String) {{
  shop {{ currencyCode }}
  products(first: 10, sortKey: ID, query: $query, after: $after) {{
    nodes {{ ...Facts }}
    pageInfo {{ hasNextPage endCursor }}
  }}
}}{_PRODUCT}{_VARIANTS}"""

PRODUCT = f"""
query Product($id: ID!) {{
  shop {{ currencyCode }}
  product(id: $id) {{ ...Facts }}
}}{_PRODUCT}{_VARIANTS}"""

MORE_VARIANTS = f"""
query MoreVariants($id: ID!, $after: String) {{
  product(id: $id) {{ variants(first: 250, after: $after) {{ ...Variants }} }}
}}{_VARIANTS}"""

STOCKED_AS = """
query StockedAs($id: ID!) {
  inventoryItem(id: $id) { variants(first: 50) { nodes { product { id } } } }
}"""


def page(api: Api, since: datetime | None, cursor: str) -> Page:
    with _naming_the_scope():
        answer = api.page(PRODUCTS, changed_since(since), cursor)
        products = [_complete(api, each, answer["shop"]) for each in answer["products"]["nodes"]]
    return Page(products, next_cursor(answer["products"]))


def fetch(api: Api, reference: str) -> list[Payload]:
    with _naming_the_scope():
        answers = [api.query(PRODUCT, id=each) for each in _product_ids(api, reference)]
        return [
            _complete(api, each["product"], each["shop"]) for each in answers if each["product"]
        ]


def read(product: Payload) -> ProductRecord:
    record = ProductRecord.model_validate(
        {
            "external_id": identifier(product["id"]),
            "name": text(product["title"], 300),
            "handle": text(product["handle"], 255),
            "description": plain_description(product["descriptionHtml"]),
            "currency": product["currency"],
            "tags": [text(tag, 255) for tag in product["tags"]],
            "for_sale": product["status"] == "ACTIVE",  # an unlisted one is kept out of searches
            "variants": list(map(_variant, product["variants"]["nodes"])),
        }
    )
    record.url = link(product["onlineStoreUrl"])  # an empty one erases a page that is gone
    return record


def stock(variant: Payload) -> int | None:
    """Return how many can be sent, or None if the shop sells the variant without knowing that."""
    count = variant["inventoryQuantity"]
    if count is None or not variant["inventoryItem"]["tracked"]:
        return None
    is_on_back_order = count <= 0 and variant["inventoryPolicy"] == "CONTINUE"
    return None if is_on_back_order else max(int(count), 0)


def _variant(variant: Payload) -> Payload:
    options = {text(o["name"], 255): text(o["value"], 255) for o in variant["selectedOptions"]}
    return {
        "external_id": identifier(number(variant)),
        "sku": text(variant["sku"]),
        "options": {} if options == NO_OPTIONS else options,
        "price": money(variant["price"]),
        "stock": stock(variant),
    }


def _product_ids(api: Api, reference: str) -> set[str]:
    if not reference.startswith(INVENTORY_ITEM):
        return {gid("Product", reference)}
    item_id = gid("InventoryItem", reference.removeprefix(INVENTORY_ITEM))
    item = api.query(STOCKED_AS, id=item_id)["inventoryItem"]
    variants = item["variants"]["nodes"] if item and item["variants"] else []
    return {each["product"]["id"] for each in variants}


def _complete(api: Api, product: Payload, shop: Payload) -> Payload:
    api.complete(product, "variants", MORE_VARIANTS)
    return product | {"id": number(product), "currency": shop["currencyCode"]}


@contextmanager
def _naming_the_scope() -> Iterator[None]:
    try:
        yield
    except Denied:
        raise Refused(NO_SCOPE) from None
