"""Reads WooCommerce's products, each with its variations and the store's currency."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from orders.catalogue.records import MAX_DESCRIPTION, ProductRecord, combinations, plain_description
from orders.models import Store
from orders.stores.fields import identifier, link, money, text
from orders.stores.platform import Ignored, Page, Payload, Refused
from orders.stores.woocommerce.api import Api, Missing
from orders.stores.woocommerce.payloads import listed, plain

PAGE_SIZE = 20  # each variable product takes a request of its own

IN_STOCK = {"instock": True, "outofstock": False}
# Naming the fields spares the store the costly ones, such as related products.
SOLD = "id,status,sku,price,tax_class,manage_stock,stock_quantity,stock_status,attributes"
VARIATION_FIELDS = f"{SOLD},menu_order"
PRODUCT_FIELDS = (
    f"{SOLD},name,type,parent_id,permalink,catalog_visibility,post_password,description,"
    "short_description,tags,categories,variations"
)


def caveat(api: Api) -> str:
    """Return why the key cannot read products, if it cannot. Orders work without them."""
    try:
        api.rows("products", per_page=1, _fields="id")
        _currency(api)
    except Refused as refusal:
        return f"Products cannot be read. {api.platform.describe(refusal)}"
    return ""


def page(api: Api, since: datetime | None, cursor: str) -> Page:
    rows, cursor = api.page("products", since, cursor, PAGE_SIZE, _fields=PRODUCT_FIELDS)
    return Page([_complete(api, row) for row in rows], cursor)


def fetch(api: Api, product_id: str) -> list[Payload]:
    """Return the product that has this id or a variation with it, unless it was deleted."""
    try:
        product = api.get(f"products/{identifier(product_id)}", _fields=PRODUCT_FIELDS)
        if product["type"] == "variation":
            parent = identifier(product["parent_id"])
            product = api.get(f"products/{parent}", _fields=PRODUCT_FIELDS)
    except Missing:
        return []
    return [] if product["status"] == "trash" else [_complete(api, product)]


def named_by(webhook: Payload, store: Store) -> str:
    """Return the id of a webhook's product. A deleted variation's webhook has only its own id."""
    if webhook.get("type") == "variation":
        return identifier(webhook["parent_id"])
    named = identifier(webhook["id"])
    parents = store.products.filter(variants__external_id=named).exclude(external_id="")
    return parents.values_list("external_id", flat=True).first() or named


def product_record(product: Payload) -> ProductRecord:
    if not (name := plain(product["name"], 300)):
        raise Ignored("The product has no name yet.")
    variants = [variant_fields(sold, options, product) for sold, options in on_offer(product)]
    is_shown = product["catalog_visibility"] != "hidden" and not product.get("post_password")
    terms = [*product["tags"], *(c for c in product["categories"] if c["slug"] != "uncategorized")]
    return ProductRecord.model_validate(
        {
            "external_id": identifier(product["id"]),
            "name": name,
            "description": _description(product),
            "url": link(product["permalink"]),
            "currency": product["currency"],
            "tags": list(dict.fromkeys(plain(term["name"]) for term in terms))[:500],
            "for_sale": product["status"] == "publish" and is_shown and bool(variants),
            "variants": variants,
        }
    )


def on_offer(product: Payload) -> Iterator[tuple[Payload, dict[str, str]]]:
    """Yield each thing that a customer can choose: its product or variation, and its options."""
    if not _is_variable(product):
        if product["type"] != "grouped":  # a page that only lists other products
            yield product, {}
        return
    choices = {
        plain(each["name"]): [plain(value) for value in listed(each["options"]) or []]
        for each in product["attributes"]
        if each["variation"]
    }
    seen = set()
    # Of two variations that fit a choice, WooCommerce sells the first in this order.
    for variation in sorted(product["variations"], key=lambda v: (v["menu_order"], v["id"])):
        if variation["status"] != "publish" or variation["price"] in ("", None):
            continue  # the shop's page does not offer it
        fixed = {plain(each["name"]): plain(each["option"]) for each in variation["attributes"]}
        for options in combinations(fixed, choices):
            if (key := tuple(options.items())) not in seen:
                seen.add(key)
                yield variation, options


def variant_fields(sold: Payload, options: dict[str, str], product: Payload) -> Payload:
    """Convert a variant. One on backorder is neither in stock nor sold out, so it is unknown."""
    count, available = None, IN_STOCK.get(sold["stock_status"])
    # `manage_stock` is "parent" where the variations share their product's count.
    counted = product if sold["manage_stock"] == "parent" else sold
    if sold["manage_stock"] and counted["stock_quantity"] is not None and available is not None:
        count = 0 if available is False else max(0, int(Decimal(counted["stock_quantity"])))
    is_sold_elsewhere = product["type"] == "external"  # which is always marked as in stock
    return {
        "external_id": identifier(sold["id"]),
        "sku": text(sold["sku"]),
        "options": options,
        "price": money(sold["price"]),
        "stock": count,
        "available": None if count is not None or is_sold_elsewhere else available,
    }


def _description(product: Payload) -> str:
    """Join the descriptions, and the attributes that the page shows and that are no option."""
    details = [
        f"{plain(each['name'])}: {', '.join(map(plain, values))}"
        for each in product["attributes"]
        if each["visible"] and not (each["variation"] and _is_variable(product))
        if (values := listed(each["options"]))
    ]
    prose = plain_description(product["short_description"], product["description"])
    facts = "\n".join(details)[: MAX_DESCRIPTION // 2]
    return f"{prose[: MAX_DESCRIPTION - len(facts) - 1]}\n{facts}".strip()


def _is_variable(product: Payload) -> bool:
    return bool(product["variations"]) or product["type"].startswith("variable")


def _complete(api: Api, product: Payload) -> Payload:
    if product.get("variations"):
        path = f"products/{identifier(product['id'])}/variations"
        product["variations"] = api.all_rows(path, _fields=VARIATION_FIELDS)
    return product | {"currency": _currency(api)}


def _currency(api: Api) -> str:
    api.currency = api.currency or api.get("data/currencies/current")["code"]
    return api.currency
