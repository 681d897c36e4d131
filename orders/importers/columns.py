"""What the columns of an order file mean, by their titles."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from orders.importers.tables import plain
from orders.importers.texts import Unreadable
from orders.importers.titles import (
    ADDRESS_TITLES,
    BILLING_FORMS,
    LAYOUTS,
    SHIPPING_FORMS,
    TITLES,
    Layout,
)

VAGUE_NUMBERS = {"reference", "id"}
VAGUE_DATES = {"date", "created", "createdat", "datecreated"}
CONTENTS = {"total", "item_name", "item_sku"}
# As in `Total (EUR)`, `Total (inc tax)` and `Order Date and Time Stamp`.
SUFFIX = re.compile(
    r"\((?!UTC|GMT)(?:[A-Z]{3}|[$€£¥])\)$"
    r"|(?i:\(incl?\.? (?:tax|vat)\)$|(?<=date) (?:and|&) time( ?stamp)?$)"
)
SIGNS_OF_ORDERS = {"total", "status", "payment_status", "item_quantity", "tracking_number"}
PERSON = ("name", "first_name", "last_name", "phone")

# WooCommerce exporters that put all of an order's items in its one row.
PACKED_ITEM = re.compile(r"lineitem(\d+|s)")
NUMBERED_ITEM = re.compile(r"productitem(\d+)(name|sku|quantity|subtotal)")
ITEM_PARTS = {"name": "name", "sku": "sku", "quantity": "quantity", "subtotal": "total"}


def _listed(titles: str) -> list[str]:
    return [plain(title) for title in titles.split(",")]


def _address_titles() -> Iterator[tuple[str, list[str]]]:
    for part, titles in ADDRESS_TITLES.items():
        yield f"ship_{part}", _in_forms(titles, SHIPPING_FORMS + ", {}" * (part not in PERSON))
        if part == "phone" or part not in PERSON:
            yield f"bill_{part}", _in_forms(titles, BILLING_FORMS)


def _in_forms(titles: str, forms: str) -> list[str]:
    return [plain(form.format(title)) for form in forms.split(",") for title in _listed(titles)]


FIELDS = {field: _listed(titles) for field, titles in TITLES.items()} | dict(_address_titles())
FIELDS["ship_name"].append("recipient")
KNOWN_TITLES = {title for field in FIELDS for title in (plain(field), *FIELDS[field])}


@dataclass(frozen=True)
class Columns:
    titles: Sequence[str]
    places: Mapping[str, int]  # of each field that the table has
    chosen: Collection[str]  # the fields whose columns the owner named
    lists_unshipped: bool

    @property
    def shows_shipping(self) -> bool:
        """Whether an order that it does not call shipped is known not to be."""
        return self.lists_unshipped or bool(
            self.places.keys() & {"shipped_at", "fulfilment_status"}
        )

    @property
    def is_tracking_file(self) -> bool:
        """It says where orders are, and nothing of what they are."""
        has = self.places.keys()
        describes_orders = has & {"email", *CONTENTS} or (
            "placed_at" in has and has & {"name", "last_name"}
        )
        return "tracking_number" in has and not describes_orders

    def title(self, field: str) -> str:
        return self.titles[self.places[field]] if field in self.places else field


def recognise(titles: Sequence[str], examples: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """`chosen` gives a title its field, or "" to leave it out, and overrules what is recognised."""
    names = [plain(SUFFIX.sub("", title)) for title in titles]
    places: dict[str, int] = {}
    for title, field in chosen.items():
        place = _place(title, titles)
        if field and field not in FIELDS:
            raise Unreadable(f"{field!r} is not a field; the fields are {', '.join(FIELDS)}")
        if field in places:
            raise Unreadable(f"{titles[places[field]]!r} and {title!r} are both set to {field}")
        if field:
            places[field] = place
        names[place] = ""
    example = dict(zip(names, examples, strict=False))
    layout = next((each for each in LAYOUTS if _is_in(each, example)), Layout(""))
    own = {plain(title): field for title, field in layout.meanings.items()}
    own = _other_numbers(example) | own
    for field, wanted in FIELDS.items():
        first = [name for name, meaning in own.items() if meaning == field]
        rest = [name for name in (*wanted, plain(field)) if name not in own]
        found = [name for name in first + rest if name in names]
        if field == "number":  # an export may have a column for it that it does not fill
            found.sort(key=lambda name: not example.get(name) or name in VAGUE_NUMBERS)
        if found and field not in places:
            places[field] = names.index(found[0])
            names[places[field]] = ""
    guessed = {f: plain(titles[at]) for f, at in places.items() if f not in chosen.values()}
    for field in _too_vague(guessed, set(places)):
        del places[field]
    return Columns(
        titles, places | _item_columns(names), set(chosen.values()), layout.lists_unshipped
    )


def _too_vague(guessed: Mapping[str, str], has: set[str]) -> Iterator[str]:
    if guessed.get("number") in VAGUE_NUMBERS and not has & SIGNS_OF_ORDERS:
        yield "number"  # a list of products or customers has an id too
    lists_labels = "tracking_number" in has and not (has & CONTENTS or has >= {"email", "status"})
    if guessed.get("placed_at") in VAGUE_DATES and lists_labels:
        yield "placed_at"  # it may be the label's date


def _place(title: str, titles: Sequence[str]) -> int:
    if title in titles:
        return titles.index(title)
    for place, other in enumerate(titles):
        if plain(other) == plain(title):
            return place
    raise Unreadable(f"no column is titled {title!r}")


def _is_in(layout: Layout, example: Mapping[str, str]) -> bool:
    signs = _listed(layout.signs)
    if not example.keys() >= set(signs) or (layout.lacks and plain(layout.lacks) in example):
        return False
    return not layout.numbers or bool(re.fullmatch(layout.numbers, example[signs[0]].strip()))


def _other_numbers(example: Mapping[str, str]) -> dict[str, str]:
    """Shopify calls the order number `Name`, and a carrier calls the tracking number `Number`."""
    names = example.keys()
    shopify = {"financialstatus", "lineitemname", "lineitemquantity", "fulfillmentstatus", "paidat"}
    has_number = any(name.startswith("order") for name in names & FIELDS["number"])
    if not has_number and (names & shopify or re.match(r"#\w*\d", example.get("name", ""))):
        return {"name": "number", "id": ""}
    if has_number and names & FIELDS["carrier"] and not names & FIELDS["tracking_number"]:
        return {"number": "tracking_number"}
    return {}


def _item_columns(names: Sequence[str]) -> dict[str, int]:
    """As `item_name 2`, or `packed_items 2` for a cell such as `name:Mug|sku:M1|quantity:2`."""
    numbered, packed = {}, {}
    for place, name in enumerate(names):
        if match := NUMBERED_ITEM.fullmatch(name):
            numbered[f"item_{ITEM_PARTS[match[2]]} {match[1]}"] = place
        elif match := PACKED_ITEM.fullmatch(name):
            packed[f"packed_items {match[1]}"] = place
    return dict(sorted((numbered or packed).items(), key=lambda item: item[0].split()[1].zfill(9)))
