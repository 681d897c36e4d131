"""Decides whether a file's amounts may be taken to be in the currency of the Shop basics page."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, is_currency

from orders.models import SiteSettings

NOT_A_SIGN = re.compile(r"[\d\s.,'’()+\u2212-]")


class ShopCurrency:
    """It applies only if nothing in the file, not even a sign such as `$`, points to another."""

    def __init__(self) -> None:
        self.chosen = SiteSettings.current().currency
        self._signs: set[str] = set()
        self.is_stated = False  # whether any record names its own currency

    def notice_title(self, title: str) -> None:
        """Takes note of the currency in a title such as `Total (EUR)` or `Price $`."""
        for word in re.findall(r"\b[A-Z]{3}\b|[^\w\s]", title):
            if is_currency(word) or unicodedata.category(word[0]) == "Sc":
                self._notice(word)

    def notice_row(self, row: Mapping[str, str], amounts: Iterable[str]) -> None:
        for name in (*amounts, "currency") if self.chosen else ():
            self._notice(row.get(name, ""))

    @property
    def code(self) -> str:
        """The shop's currency if it applies, or else nothing."""
        if not self.chosen or self.is_stated:
            return ""
        return self.chosen if self._signs <= _signs_of(self.chosen) else ""

    def _notice(self, text: str) -> None:
        """Keeps what stands beside an amount's digits, or in a currency column."""
        if sign := _plain(text):
            self._signs.add(sign)


@cache
def _signs_of(code: str) -> set[str]:
    """Returns how a currency is written in English and in its own country, such as CA$ and $."""
    written = [code, get_currency_symbol(code, "en")]
    with suppress(UnknownLocaleError, ValueError):  # some currencies have no one country
        written.append(get_currency_symbol(code, Locale.parse(f"und_{code[:2]}")))
    symbols = (c for text in written for c in text if unicodedata.category(c) == "Sc")
    return {_plain(text) for text in [*written, *symbols]}


def _plain(text: str) -> str:
    return NOT_A_SIGN.sub("", unicodedata.normalize("NFKC", text)).lower()
