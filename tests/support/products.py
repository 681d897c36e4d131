"""A small invented catalogue."""

from itertools import product

from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import save_products

PAGE = "https://shop.example/products/harbour-cardigan"


def record(name, price="20", stock=5, options=None, sold_out=(), **fields):
    """Each combination of `options` is a variant, with a SKU such as HA-TEAL-M."""
    options = options or {}
    variants = [
        {
            "sku": (sku := "-".join([name[:2], *values]).upper()),
            "options": dict(zip(options, values, strict=True)),
            "price": price,
            "stock": 0 if sku in sold_out else stock,
        }
        for values in product(*options.values())
    ]
    return ProductRecord.model_validate(
        {"name": name, "currency": "USD", "variants": variants, **fields}
    )


def cardigan(price="74", sold_out=("HA-TEAL-XL",)):
    options = {"Colour": ["Teal", "Sky Blue"], "Size": ["S", "M", "L", "XL"]}
    description = "Knitted from 70% alpaca, with horn buttons."
    return record(
        "Harbour Cardigan", price, 37, options, sold_out, description=description, url=PAGE
    )


def add_catalogue():
    save_products(
        [
            cardigan(),
            record("Pocket Tee", "19", options={"Size": ["S", "M"]}, tags=["summer"]),
            record("Oxford Shirt", "45", description="Washed cotton, with a chest pocket."),
            record("Alpaca Scarf", "33", stock=None),
            record("Alpaca Beanie", "27"),
            record("Crème Teapot", "41", description="Holds 900 ml."),
            record("Secret Anorak", for_sale=False),
        ]
    )
