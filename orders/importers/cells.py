"""Reads single cells, undoing the damage that exports and spreadsheets do to them."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from orders.addresses import country_code
from orders.importers.base import BadLine
from orders.importers.columns import Columns
from orders.importers.notation import BadCell, Notation
from orders.numbers import plain

NOTHING = {"-", "--", "—", "–", "n/a", "#n/a", "null", "nan", "none", "\\n", "0000-00-00 00:00:00"}
FORMULA_ERRORS = {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}
ENTITY = re.compile(r"&#?\w+;")
EXPONENT = re.compile(r"\d(?:[.,]\d+[Ee]\+?|[Ee]\+)\d+")
ROUNDED = re.compile(r"[1-9]\d{14}0{5,}")  # a spreadsheet keeps 15 digits
AS_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:\.\d{3})+)(?:[.,]00?)?")
SPACED_NUMBER = re.compile(r"[1-9]\d{0,2}(?: \d{3})+")
NAMED_EMAIL = re.compile(r"[^<]*<(.+)>")
NOT_YET = {"pending", "tbd", "tba", "not shipped", "no tracking", "untracked"}
BETWEEN_PARCELS = re.compile(r"[,;|\n]| [/&+] |(?<=\w{10}) +(?=\w{10})")
SYMBOLS = {"€": "EUR", "£": "GBP", "₹": "INR", "₫": "VND", "Rp": "IDR", "US$": "USD"}
SYMBOLS |= {"AU$": "AUD", "CA$": "CAD", "NZ$": "NZD", "R$": "BRL", "C$": "CAD"}
SHARED_SIGNS = {"kr", "kr.", "rs", "rs.", "fr", "r", "rm", "zł", "kč", "ft", "đ", "元", "円"}
FIVE_DIGIT_POSTCODES = {"US", "PR", "DE", "FR", "IT", "ES", "FI", "MX", "MY"}


def filled(row: Sequence[str], places: Mapping[str, int]) -> dict[str, str]:
    """Returns the row's cleaned cells by field, without the empty ones."""
    return {name: cell for name, at in places.items() if row[at] and (cell := _clean(row[at]))}


@lru_cache(maxsize=4096)
def _clean(cell: str) -> str:
    cell = unprotected(cell)
    if "&" in cell:
        cell = unescaped(cell)
    return "" if cell.lower() in NOTHING else cell


def unprotected(cell: str) -> str:
    """Strips a cell, and the `'02134` or `="02134"` with which exports protect a leading zero."""
    cell = cell.strip()
    if cell.startswith("'") and not cell[1:2].isalpha():
        return cell[1:]
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def unescaped(cell: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)


def is_rounded(cell: str) -> bool:
    return bool(EXPONENT.fullmatch(cell) or ROUNDED.fullmatch(cell.replace(",", "")))


def code(cell: str) -> str:
    """Reads an identifier, and refuses one whose digits a spreadsheet has rounded away."""
    cell = plain(cell)
    if is_rounded(cell):
        raise BadCell(
            f"a spreadsheet turned it into {cell}, and its digits are lost; "
            "export it again, and keep that column as text"
        )
    match = AS_NUMBER.fullmatch(cell)
    return re.sub(r"\D", "", match[1]) if match else cell


def order_number(cell: str) -> str:
    if cell.isascii() and cell.lstrip("#").isdigit() and len(cell) < 16:
        return cell
    if EXPONENT.fullmatch(cell) and len(cell) < 20:
        number = Decimal(cell.replace(",", "."))
        if number.as_tuple().exponent == 0:  # every digit is still there
            return str(number)
    cell = code(cell)
    return cell.replace(" ", "") if SPACED_NUMBER.fullmatch(cell) else cell


def tracking_numbers(cell: str) -> list[str]:
    if cell.lower() in NOT_YET:
        return []
    numbers = [code(each.strip()) for each in BETWEEN_PARCELS.split(code(cell))]
    if not all(any(map(str.isdigit, number)) for number in numbers if number):
        raise BadCell(f"{cell!r:.60} is not a tracking number")
    return [number for number in numbers if number]


def email(cell: str) -> str:
    """Takes the address out of `Sam <sam@example.com>` or `mailto:sam@example.com`."""
    named = NAMED_EMAIL.fullmatch(cell)
    return (named[1] if named else cell).removeprefix("mailto:")


def link(cell: str) -> str:
    return f"https://{cell}" if re.match(r"[\w-]+(\.[\w-]+)+/", cell) else cell


@lru_cache(maxsize=512)
def country(cell: str) -> str:
    """Returns the country's two-letter code, if its name is known."""
    return country_code(cell) or (cell.upper() if len(cell) == 2 else cell)


def postcode(cell: str, country: str) -> str:
    """Restores the leading zeros that a spreadsheet dropped."""
    if len(cell) == 5 and cell.isdigit():
        return cell
    digits = re.sub(r"[ ,.]", "", cell := re.sub(r"(?<=\d{3})[.,]00?$", "", cell))
    is_number = country in FIVE_DIGIT_POSTCODES and digits.isdigit() and 2 < len(digits) <= 5
    return digits.zfill(5) if is_number else cell


def three_decimals(price: Decimal | None) -> Decimal | None:
    """Rounds a price. One that is without tax, or a line's total over its quantity, has more."""
    return round(price, 3) if price and abs(price) < 10**12 else price


def currency(cell: str) -> str:
    """Returns the currency of a code or symbol in the cell. `$` and `¥` are ambiguous."""
    if match := re.search(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", cell):
        return match[0]
    return next((code for symbol, code in SYMBOLS.items() if symbol in cell.replace(" ", "")), "")


def named_currency(cell: str) -> str:
    """Reads a cell of a currency column. An ambiguous symbol leaves the currency unknown."""
    cell = plain(cell)
    if re.fullmatch("[A-Za-z]{3}", cell):
        return cell.upper()
    if (
        not (code := currency(cell))
        and cell.lower() not in SHARED_SIGNS
        and not any(unicodedata.category(c) == "Sc" for c in cell)
    ):
        raise BadCell(f"{cell!r:.60} is not a currency's three-letter code, such as USD")
    return code


Value = TypeVar("Value")
Fields = dict[str, Any]


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # those that are not empty, by field

    @property
    def item(self) -> tuple[str, str] | None:
        name, sku = self.cells.get("item_name", ""), self.cells.get("item_sku", "")
        return (name, sku) if name or sku else None


@dataclass
class CellReader:
    """Reads a row's cells by field, and keeps notes on those that were left out."""

    columns: Columns
    notation: Notation
    notes: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # with their lines

    def read(self, row: Row, name: str, reader: Callable[[str], Value]) -> Value | None:
        try:
            return reader(row.cells[name]) if name in row.cells else None
        except BadCell as error:
            raise BadLine(row.line, f"{self.columns.title(name)}: {error}") from error

    def amount(self, row: Row, name: str) -> Decimal | None:
        return self.read(row, name, self.notation.amount) if name in row.cells else None

    def optional(self, row: Row, name: str, reader: Callable[[str], Value]) -> Value | None:
        """Reads a minor detail. A bad cell gives a note instead of refusing the order."""
        try:
            return self.read(row, name, reader)
        except BadLine:
            self.note(row.line, name, "could not be read, so it is unknown")
            return None

    def note(self, line: int, name: str, what: str) -> None:
        self.notes[f"{self.columns.title(name)} {what}"].add(line)

    def listed_notes(self) -> list[str]:
        return [f"{_lines(sorted(at))}: {what}." for what, at in self.notes.items()]

    def refuse_formula_errors(self, rows: Sequence[Row]) -> None:
        for line, row in rows:
            if not FORMULA_ERRORS.isdisjoint(row.values()):
                name = next(name for name in row if row[name] in FORMULA_ERRORS)
                raise BadLine(line, f"{self.columns.title(name)}: a formula gave {row[name]}")


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 10:,} more" * (len(numbers) > 10)
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
