"""Recognises the columns of a product file by their titles.

Each field has Shopify's titles, old and new, then WooCommerce's in English, German, French and
Spanish, and then those of a plain list. Case, spaces and punctuation do not matter.
"""

import re
from collections.abc import Mapping, Sequence

from config.lib.tables import Table, match_key
from config.lib.text_files import Unreadable
from orders.importers import columns as order_columns
from orders.importers.columns import Columns, chosen_places, missing_column, title_keys
from orders.numbers import plain

TITLES = {
    "id": "id",
    "handle": "handle, url handle",
    "name": "title, name, nom, nombre, product name, product title, product",
    "short_description": """short description, kurzbeschreibung, description courte,
        descripción corta""",
    "description": "body html, description, beschreibung, descripción",
    "url": "url, product url, link",
    "type": "type, typ, tipo",
    "brand": "vendor, brands, marken, marques, marcas, brand",
    "categories": "product category, categories, kategorien, catégories, categorías, category",
    "tags": "tags, schlagwörter, étiquettes, etiquetas",
    "status": "status",
    "published": "published, published on online store, veröffentlicht, publié, publicado",
    "visibility": """visibility in catalog, visibility in catalogue, sichtbarkeit im katalog,
        visibilité dans le catalogue, visibilidad en el catálogo""",
    "parent": "parent, übergeordnetes produkt, superior",
    "sku": "variant sku, sku, artikelnummer, ugs",
    "price": """variant price, regular price, regulärer preis, tarif régulier, precio normal,
        price""",
    "sale_price": "sale price, angebotspreis, tarif promo, precio rebajado",
    "sale_starts": """date sale price starts, datum an dem angebotspreis beginnt,
        date de début de promo, día en que empieza el precio rebajado""",
    "sale_ends": """date sale price ends, datum an dem angebotspreis endet, date de fin de promo,
        día en que termina el precio rebajado""",
    "currency": "currency",
    "tracker": "variant inventory tracker, inventory tracker",
    "stock": """variant inventory qty, inventory quantity, stock, bestand, lager, inventario,
        quantity, qty""",
    "in_stock": "in stock, vorrätig, en stock, existencias, en inventario",
    "backorders": """variant inventory policy, continue selling when out of stock,
        backorders allowed, lieferrückstande erlaubt, rückstände erlaubt,
        autoriser les commandes de produits en rupture, permitir reservas de productos agotados""",
}
# The titles of an option's two columns, where {} is its number.
OPTION_TITLES = {
    "name": """option {} name, attribute {} name, attribut {} name, nom de l'attribut {},
        nombre del atributo {}""",
    "value": """option {} value, attribute {} values, attribut {} werte, valeurs de l'attribut {},
        valores del atributo {}""",
    "visible": """attribute {} visible, attribut {} sichtbar, attribut {} visible,
        atributo visible {}""",
}
MAX_OPTIONS = 50
# Shopify's standard details, such as the fabric. A shop's own metafields may be private.
METAFIELD = re.compile(r"(.+?) *\(product\.metafields\.shopify\.[\w-]+\)", re.IGNORECASE)
ONLY_IN_EXPORTS = {"handle", "parent", "published"}  # fields that no order file has
SHOPIFY_SIGNS = {"handle", "urlhandle", "option1value", "variantsku", "variantprice", "bodyhtml"}

FIELDS = {field: title_keys(titles) for field, titles in TITLES.items()}
OPTION_FIELDS = {
    f"option{number}_{part}": title_keys(titles.replace("{}", str(number)))
    for number in range(1, MAX_OPTIONS + 1)
    for part, titles in OPTION_TITLES.items()
}
OFFERED = [*FIELDS, *(f"option{n}_{part}" for n in "123" for part in ("name", "value"))]
KNOWN_TITLES = {title for titles in (FIELDS | OPTION_FIELDS).values() for title in titles}


def recognise(titles: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """Finds each field's column. `chosen` overrules it, mapping a title to a field or to ""."""
    places, names = chosen_places(titles, chosen, OFFERED)
    for field, wanted in (FIELDS | OPTION_FIELDS).items():
        if field not in places and (found := [name for name in wanted if name in names]):
            places[field] = names.index(found[0])
    for place, title in enumerate(titles):
        if (
            names[place]
            and place not in places.values()
            and (match := METAFIELD.fullmatch(plain(title)))
        ):
            places[f"detail {match[1]}"] = place
    return Columns(titles, places, set(chosen.values()), lists_unshipped=False)


def is_shopify(columns: Columns) -> bool:
    return "handle" in columns.places or not SHOPIFY_SIGNS.isdisjoint(
        map(match_key, columns.titles)
    )


def is_store_export(titles: Sequence[str]) -> bool:
    return not ONLY_IN_EXPORTS.isdisjoint(recognise(titles, {}).places)


def refuse_other_tables(table: Table, columns: Columns, examples: Sequence[str]) -> None:
    """Raises unless the table lists products. An order file has names, SKUs and prices too."""
    has = columns.places.keys()
    if not has & ONLY_IN_EXPORTS:
        orders = order_columns.recognise(columns.titles, examples, {})
        is_numbered = "order" in match_key(orders.title("number"))
        signs = orders.places.keys() & {"email", "payment_status", "tracking_number", "ship_city"}
        if "number" in orders.places and (is_numbered or signs):
            raise Unreadable("this is a file of orders, not of products; use import_orders")
    if "name" not in has:
        raise missing_column(table, "the product's name", "name")
    if not has & {"handle", "sku", "price", "stock", "in_stock", "parent"}:
        raise missing_column(table, "a product's SKU, price or stock", "price")
