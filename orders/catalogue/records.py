"""Product records: the validated form in which files and stores hand over a product.

A record has the shape of one line of the JSON Lines format. `saving.py` stores records.
"""

import itertools
import math
import re
from operator import not_
from typing import Annotated, Any, Self
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    model_validator,
)

from config.lib.html import as_text
from orders.models import Product
from orders.money import tidy
from orders.records import Currency, Money, Record, Text

MAX_DESCRIPTION = 20_000
MAX_VARIANTS = 10_000
MOST_COMBINATIONS = 100  # for which one variation with "Any" options is listed
BREAK = re.compile(
    r"<(?:p|div|br|table)\b", re.IGNORECASE
)  # with none, the text's own line ends count
SHORTCODE = re.compile(r"\[/?[a-z]+_\w+(?: [^][]*)?\]")  # such as a WordPress page builder's
PRODUCT_PAGE = re.compile(r".*/products?/([^/?#]{1,255})/?")


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


def _filled(options: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in options.items() if value}


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("this is a count; use `available` for true or false")
    return value


Label = Annotated[str, Field(max_length=255), AfterValidator(_without_nul)]


class VariantRecord(Record):
    """A variant. A price or stock that is left out is kept, and one that is None is unknown."""

    NULL_IS_UNKNOWN = ("price", "stock", "available")

    sku: Text = ""
    options: Annotated[dict[Label, Label], Field(max_length=50), AfterValidator(_filled)] = Field(
        default_factory=dict
    )
    price: Annotated[Money, Field(ge=0)] | None = None
    stock: Annotated[int, Field(gt=-(2**31), lt=2**31), BeforeValidator(_not_a_flag)] | None = None
    available: bool | None = Field(None, exclude_if=lambda value: value is None)  # if not counted
    external_id: str = Field("", max_length=64, exclude_if=not_)


class ProductRecord(Record):
    name: str = Field(min_length=1, max_length=300)
    description: str = Field("", max_length=MAX_DESCRIPTION)  # see `plain_description`
    url: str = Field("", max_length=500, pattern=r"^https?://\S+$")
    currency: Currency = ""
    tags: list[Label] = Field(default_factory=list, max_length=500, exclude_if=not_)
    for_sale: bool = Field(True, exclude_if=bool)
    handle: str = Field("", max_length=255, exclude_if=not_)  # the last part of its page's address
    external_id: str = Field("", max_length=64, exclude_if=not_)
    variants: list[VariantRecord] = Field(default_factory=list, max_length=MAX_VARIANTS)
    lists_every_variant: bool = Field(True, exclude=True)  # if False, the others are kept

    @model_validator(mode="wrap")
    @classmethod
    def _empty_description_is_given(
        cls, fields: Any, validate: ModelWrapValidatorHandler[Self]
    ) -> Self:
        """Lets a shop erase a description, though any other empty text counts as left out."""
        record = validate(fields)
        if isinstance(fields, dict) and fields.get("description") == "":
            record.description = ""
        return record

    @property
    def known_handle(self) -> str:
        return self.handle.lower()[:255] or _handle_in(self.url)

    @property
    def skus(self) -> set[str]:
        return {variant.sku for variant in self.variants} - {""}

    @classmethod
    def of(cls, product: Product) -> "ProductRecord":
        """Returns the record of a stored product."""
        variants = [
            VariantRecord.model_construct(
                sku=each.sku,
                options=dict(each.options),
                price=None if each.price is None else tidy(each.price, product.currency),
                stock=each.stock,
                available=each.available,
                external_id=each.external_id,
            )
            for each in product.variants.all()
        ]
        is_bare = len(variants) == 1 and vars(variants[0]) == vars(VariantRecord())
        return cls.model_construct(
            name=product.name,
            description=product.description,
            url=product.url,
            currency=product.currency,
            tags=product.tags,
            for_sale=product.is_for_sale,
            handle="" if product.handle == _handle_in(product.url) else product.handle,
            external_id=product.external_id,
            variants=[] if is_bare else variants,
        )


def plain_description(*parts: str) -> str:
    """Turns a store's HTML, such as a short and a long description, into a record's plain text."""
    bare = (SHORTCODE.sub(" ", part) for part in parts if part)
    texts = (as_text(part if BREAK.search(part) else f"<pre>{part}</pre>") for part in bare)
    lines = (line for text in dict.fromkeys(texts) for line in text.splitlines() if line)
    return "\n".join(lines).replace("\0", "")[:MAX_DESCRIPTION]


def combinations(fixed: dict[str, str], choices: dict[str, list[str]]) -> list[dict[str, str]]:
    """Returns the options that a WooCommerce variation covers, if it takes any value of some."""
    values = {
        name: [fixed[name]] if name in fixed else offered for name, offered in choices.items()
    }
    if not 0 < math.prod(map(len, values.values())) <= MOST_COMBINATIONS:
        return [fixed]
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def _handle_in(url: str) -> str:
    """Returns `mug` for `https://shop.example/products/mug`."""
    match = PRODUCT_PAGE.fullmatch(url)
    return unquote(match[1]).replace("\0", "").lower()[:255] if match else ""
