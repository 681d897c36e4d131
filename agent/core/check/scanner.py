"""Finds the figures of a text. The most particular spelling takes its characters first, and
whatever digits are left are taken last, so that none goes unread."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from agent.core.check import dates
from agent.core.check.numerals import IN_DIGITS, NUMBER, any_of, ends_in_thousandths, value_of
from agent.core.check.phrases import EDGE
from agent.core.check.phrases.cues import ORDER_LABEL
from agent.core.check.phrases.units import (
    A_SINGLE,
    COUNTED,
    CURRENCY_NAMES,
    CURRENCY_SIGNS,
    PERIODS,
    THREE_DECIMALS,
)
from agent.core.check.prose import TAKEN, fold, visible
from agent.core.check.values import Code, Day, Figure, Link, Money, Name, Quantity, Value

_PATH = r"[^\s<>()\[\]\"'\u3000-\u9fff]*[^\s<>()\[\]\"'\u3000-\u9fff.,;:!?]"
_LABEL = r"[^\W\u3000-\u9fff]"
_LINK = re.compile(
    rf"(?<=\]\()[^\s)]{{1,500}}|{EDGE}(?:[a-z]{{2,12}}://|(?:mailto|tel|javascript):){_PATH}"
    rf"|(?<![a-z0-9.+-])(?:[a-z0-9_.+-]{{1,64}}@)?(?:(?:{_LABEL}|-){{1,63}}\.){{1,6}}"
    rf"(?P<ending>[a-z]{{2,24}})(?![a-z0-9])(?:[/?#]{_PATH}|/)?"
)
_PHONE = re.compile(r"(?<![a-z\d.,-])(?:\+|\()?\d(?:[ .()-]{0,2}\d){6,14}(?![a-z\d])")
_POSTCODE = re.compile(r"(?<![\d-])\d{5}-\d{4}$|^\d{3}-\d{4}$")
_LIST_MARKER = re.compile(
    r"(?:^[ #>]*|(?<=[:;.。] )|(?<=[:;。]))\(?(\d\d?)(?:[)、]|\.(?!\d))", re.M
)

_CURRENCIES = CURRENCY_SIGNS | CURRENCY_NAMES
_AFTER = rf" ?(?P<after>{any_of(_CURRENCIES)}){EDGE}(?! ý| hồ| thời)"
_CENTS = rf"(?: and (?P<cents>{NUMBER}) cents)?"
_AMOUNTS = [
    re.compile(
        rf"{EDGE}(?P<before>{any_of(CURRENCY_SIGNS)}) ?(?P<number>{NUMBER})"
        rf"(?: ?(?P<after>{any_of(_CURRENCIES.keys() - {'元'})}){EDGE}(?! ?\d)| ?元)?"
    ),
    re.compile(rf"(?P<number>{NUMBER}){_AFTER}{_CENTS}"),
]
_UNITS = {
    **PERIODS,
    **{words: (thing, 1) for thing, words in COUNTED.items()},
    "%|per ?cent|persen|phần trăm": ("percent", 1),
    "折": ("tenths of the price", 1),
}
_QUANTITY = re.compile(
    rf"(?<![a-z第])(?:(?P<low>{IN_DIGITS}) ?(?:-|~|to|or|hingga|sampai|đến|到|至) ?)?"
    rf"(?P<number>{NUMBER}|{A_SINGLE})[ -]?(?:{'|'.join(f'({unit})' for unit in _UNITS)}){EDGE}"
)
_PERCENT_FIRST = re.compile(rf"百分之({NUMBER})")
_TIMES = re.compile(rf"{EDGE}[x×] ?(\d{{1,4}})(?![a-z\d])")
_CODE = re.compile(r"[a-z0-9]+(?:(?:-|(?<=\d)[.,:/](?=\d))[a-z0-9]+)*")
_LETTER_CODE = re.compile(
    r"(?:code|coupon|voucher|sku|number|kode|mã|[码号])(?: is|是)?[ :\"]*(?P<code>[a-z]{4,})"
)
_PLAIN_NUMBER = re.compile(rf"({IN_DIGITS})(?:st|nd|rd|th)?")


class Scanner:
    def __init__(
        self, text: str, today: date, language: str = "", names: Sequence[Name] = ()
    ) -> None:
        self.shown = visible(text)
        self.text = self.rest = fold(self.shown)
        self.figures: list[Figure] = []

        identifiers = [name for name in names if name.kind not in ("item", "place")]
        self._take(_LINK, self._link)
        self._take_names(identifiers, only_if_unmistakable=True)
        self._take_list_markers()
        for spelling in _AMOUNTS:  # before items' names, where an amount may have been planted
            self._take(spelling, lambda match: _amount(match, language))
        self._take_names([name for name in names if name not in identifiers and _harmless(name)])
        self._take(dates.WEEKDAY, lambda match: [dates.weekday(match)])
        for spelling in dates.SPELLINGS:
            self._take(spelling, lambda match: list(dates.days_spelt(match, language)))
        self._take(dates.NEARBY_DAY, lambda m: [dates.nearby_day(m, today)], Day.of(today))
        for spelling in dates.TIMES:
            self._take(spelling, lambda match: [dates.clock(match)])
        self._take(_PERCENT_FIRST, lambda match: [Quantity(value_of(match[1]), "percent")])
        self._take_quantities()
        self._take(_TIMES, lambda match: [Quantity(value_of(match[1]), "item")])
        self._take_names(identifiers)
        self._take(_PHONE, _phone)
        self._take(_CODE, _code)
        self._take(_LETTER_CODE, self._capitals)
        self.figures.sort(key=lambda figure: figure.start)

    def _take(
        self,
        pattern: re.Pattern[str],
        read: Callable[[re.Match[str]], Sequence[Value]],
        casual: Value | None = None,
    ) -> None:
        for match in pattern.finditer(self.rest):
            for value in read(match):
                self._add(Figure(value, *match.span(), casual=value == casual))

    def _add(self, figure: Figure) -> None:
        self.figures.append(figure)
        self._blank(figure.start, figure.end)

    def _blank(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def _link(self, match: re.Match[str]) -> list[Value]:
        ending = self.shown[slice(*match.span("ending"))]
        missing_space = ending.istitle() and ending != "Com" and not {"/", "@"} & set(match[0])
        return [] if missing_space else [link(match[0])]

    def _capitals(self, match: re.Match[str]) -> list[Value]:
        return [Code(match["code"])] if self.shown[slice(*match.span("code"))].isupper() else []

    def _take_names(self, names: Iterable[Name], only_if_unmistakable: bool = False) -> None:
        squeezed = re.sub("[ -]", "", self.rest)
        for name in sorted(names, key=lambda name: -len(name.text)):
            letters = re.sub("[ -]", "", name.text)
            if not letters or letters not in squeezed:
                continue
            grouped = name.kind in ("parcel", "ticket")
            spelling = "[ -]?".join(map(re.escape, letters)) if grouped else re.escape(name.text)
            plural = "(?:e?s)?" * (name.kind == "item")
            pattern = rf"(?<![a-z\d])(?<!\d[.,])(?<![a-z\d]-){spelling}{plural}(?![a-z\d]|[.,-]\d)"
            ambiguous = only_if_unmistakable and name.text.isdigit() and len(name.text) < 8
            for match in re.finditer(pattern, self.rest):
                before = self.rest[: match.start()][-24:]
                if not ambiguous or (len(name.text) > 2 and ORDER_LABEL.search(before)):
                    self._add(Figure(name, *match.span()))

    def _take_list_markers(self) -> None:
        """Only numbers that count up from one: "59. That is the total" is no list."""
        last = 0
        for match in _LIST_MARKER.finditer(self.rest):
            if int(match[1]) in (1, last + 1):
                last = int(match[1])
                self._blank(*match.span(1))

    def _take_quantities(self) -> None:
        for match in _QUANTITY.finditer(self.rest):
            unit, size = next(
                unit for unit, said in zip(_UNITS.values(), match.groups()[2:], strict=True) if said
            )
            for number in filter(None, match.group("low", "number")):
                count = value_of("1" if number in ("a", "an", "se") else number) * size
                casual = count == 1 and not number.isdigit() and unit in ("day", *COUNTED)
                self._add(Figure(Quantity(count, unit), *match.span(), casual))


def link(address: str) -> Link:
    if address.startswith("tel:"):
        return Link(re.sub(r"\D", "", address))
    return Link(re.sub(r"^(?:https?://|mailto:)?(?:www\.)?", "", address).rstrip("/"))


def _harmless(name: Name) -> bool:
    """A name cannot vouch for a phone number or a discount inside it."""
    return not (_PHONE.search(_POSTCODE.sub("", name.text)) or "% off" in name.text)


def _amount(match: re.Match[str], language: str) -> list[Value]:
    parts = match.groupdict()
    currencies = [_CURRENCIES[sign] for sign in (parts.get("before"), parts["after"]) if sign]
    value = value_of(parts["number"]) + value_of(parts.get("cents") or "0") / 100
    if currencies[0] in THREE_DECIMALS and ends_in_thousandths(parts["number"], language):
        value /= 1000
    return [Money.of(value, each) for each in currencies]


def _phone(match: re.Match[str]) -> list[Value]:
    thousands = re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+|\d+\.\d\d", match[0])
    plain = match[0].isdigit() and not match[0].startswith("0") and len(match[0]) < 10
    return [] if thousands or plain else [Link(re.sub(r"\D", "", match[0]))]


def _code(match: re.Match[str]) -> list[Value]:
    if number := _PLAIN_NUMBER.fullmatch(match[0]):
        return [Quantity(value_of(number[1]), "")]
    return [Code(match[0])] if re.search(r"\d", match[0]) else []
