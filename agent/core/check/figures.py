"""Finds the figures in a text: links, dates, times, codes, amounts and numbers."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, get_decimal_symbol, list_currencies
from babel.units import format_unit

from agent.languages import DEFAULT, codes, pack_file
from orders.numbers import plain, tracking_key

LETTER = "A-Za-z\u00c0-\u052f\u1e00-\u1eff"  # of the alphabets that leave spaces between words
CURRENCY_SIGNS = "$£¥֏৳฿៛" + "".join(map(chr, range(0x20A0, 0x20C1)))
CURRENCY_CODES = frozenset(list_currencies())
DAY = r"(?:3[01]|[12]\d|0?[1-9])(?![.,]?\d)"

Value = tuple[str, object]  # a kind and a value, such as ("date", (12, 25))

# NFKC would make a wide comma, which parts two numbers, into one that groups digits.
RESPELT = str.maketrans("，٫٬’", "、.,'", "*`\\\u115f\u1160\u3164\uffa0\u2800")
PATH = rf"[!#-'*-;=?-Z^-~{LETTER}]"
LINK = re.compile(
    rf"(?<=\]\()[^\s)]+|(?i:https?|ftp)://\S{PATH}*"
    rf"|(?:[^\W{LETTER}](?=\.[a-z]))?[\d{LETTER}_.+@-]+(?:[/?#]{PATH}+)?"
)
HOST = re.compile(
    rf"\A/|\w:[/a-z]|\w@[\w-]+\.\w|\.[a-z]{{2,}}/|\.(?i:com|net|org)\b"
    rf"|(?:[\w-]\w|[^\W{LETTER}\d])\.[a-z]{{2,}}(?![\d{LETTER}])"
)
LIST_NUMBER = re.compile(r"(?:^[ #>-]*|(?<=[ :;、。]))\(?(\d\d?)(?:\)|[.、](?!\d))", re.MULTILINE)
NUMERIC_DATE = re.compile(
    r"(?<![\d/])(?<!\d[.,-])(?:(?P<year>20\d\d)([-/.]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)"
    r"|(?P<a>\d\d?)(?:/|[.-](?=\d\d?[.-]\d\d))(?P<b>\d\d?)(?:[-/.](?P<year2>(?:20)?\d\d))?)"
    r"(?![-.,/]?\d)"
)
TIME = re.compile(
    r"(?<![\d.,])([01]?\d|2[0-4])(?:[:h]([0-5]\d)(?::\d\d)?(?!\d)|(?=(?i: ?[ap]\.?m\b)))"
    r"(?i: ?[ap]\.?m\b)?"
)
PHONE = re.compile(r"(?<![\w-])(?=[+(0]|\d+-)\+?\(?\d{1,4}(?:[ ().-]{1,2}\d{2,5}){2,5}(?!\d)")
CODE = re.compile(
    # Before Python 3.11.5, `*+` after a group matches wrongly, so this uses an atomic group.
    r"(?<![A-Za-z\d])(?<!\d[.,])(?<![A-Z\d]-)[A-Z\d]++(?>(?:-[A-Z\d]++(?![a-z]))*)(?![a-z]|[.,]\d)"
)
NUMBER = re.compile(r"\d+(?:[.,']\d+| \d{3}(?!\d))*")


class Notation:
    """How a language writes dates, numbers and money, from Babel's data.

    It includes the packs' languages, since an article may not be in the reply's language.
    """

    def __init__(self, language: str) -> None:
        own, english = _locale(language), _locale(DEFAULT)
        self.decimal_mark = get_decimal_symbol(own)
        self.months: dict[str, int] = {}
        day_first, month_first, joints = set(), set(), set(_pack_words("date_joints"))
        for locale in (*map(_locale, codes()), own):
            pattern = locale.date_formats["long"].pattern
            joints |= set(re.findall(r"d '?(\w+)'? ?MMMM", pattern))
            # Other languages' abbreviations are ordinary words here: "out", "set", "ago".
            names = _months(locale, abbreviated=locale in (own, english))
            self.months |= {month_key(name): number for name, number in names.items()}
            is_day_first = pattern.index("d") < pattern.index("M")
            day_first |= set(names if is_day_first or locale == english else ())
            month_first |= set(() if is_day_first else names)
        self.date = re.compile(
            rf"(?:(?<!\d)(?<!\d[.,])(?P<day>{DAY})(?:\.?[a-z°]{{0,2}})[ -]?(?:{_either(joints)} ?)?"
            rf"(?P<month>{_either(day_first)})"
            rf"|(?P<month2>{_either(month_first)})\.? ?(?P<day2>{DAY}))"
            r"(?:[a-z]{0,2},? (?P<year>20\d\d)(?![.,]?\d))?"
        )
        symbols = set(own.currency_symbols.values()) - CURRENCY_CODES
        units = set(_pack_words("currency_words"))
        sign = f"[{CURRENCY_SIGNS}]"
        mark = rf"{sign}|(?<![A-Z])(?:{'|'.join(CURRENCY_CODES)})(?![{LETTER}])"
        before = _either(symbols | {unit for unit in units if unit[0].isupper()})
        # In "84,50 € 2 items" the sign belongs to the first number.
        self.currency_before = re.compile(rf"((?<!\d)(?<!\d )(?:{mark}|{before}) ?|{sign})\Z")
        self.currency_after = re.compile(rf" ?({mark}|{_either(symbols | units)})(?!\d)")
        self.scales = _scales(english) | _scales(own)
        self.scale = re.compile(rf" ?({_either(self.scales)})")
        spans = _either({word for each in (*map(_locale, codes()), own) for word in _spans(each)})
        # As in "30 days", "a 30-day window" and "5-10 business days".
        self.span_after = re.compile(rf"(?: ?[-–] ?\d+)?[ -]?(?:[{LETTER}]{{4,}} )?{spans}")


notation = lru_cache(maxsize=64)(Notation)


@lru_cache(maxsize=256)
def ways_to_write(currency: str) -> str:
    """Returns a currency's code with its symbols abroad and at home, such as `MXN MX$ $`."""
    locales = _locale(DEFAULT), _locale(f"und_{currency[:2]}")
    symbols = (get_currency_symbol(currency, each) for each in locales)
    return unicodedata.normalize("NFKC", " ".join([currency, *symbols]))


def month_key(name: str) -> str:
    return re.sub(r"\s|(?<!\d)0", "", name.casefold())


def _locale(language: str) -> Locale:
    with suppress(ValueError, UnknownLocaleError):
        return Locale.parse(language.replace("-", "_"))
    return Locale(DEFAULT)


def _pack_words(name: str) -> list[str]:
    return [word for code in codes() for word in pack_file(code, "claims").get(name, "").split()]


def _months(locale: Locale, abbreviated: bool) -> dict[str, int]:
    widths = ("wide", "abbreviated") if abbreviated else ("wide",)
    tables = [locale.months[use][width] for use in ("format", "stand-alone") for width in widths]
    names = ((name.replace("’", "'"), number) for table in tables for number, name in table.items())
    return {unicodedata.normalize("NFKC", name).rstrip("."): number for name, number in names}


def _scales(locale: Locale) -> dict[str, int]:
    """Returns the words that multiply a number, as in "450k" and "1,2 juta"."""
    scales = {}
    for formats in locale.compact_decimal_formats.values():
        for size, pattern in formats.get("other", {}).items():
            if found := re.fullmatch(r"(0+)\s?(\w+)", pattern.pattern):
                scales[found[2].casefold()] = int(size) // 10 ** (len(found[1]) - 1)
    return scales


def _spans(locale: Locale) -> set[str]:
    """Returns the words for a span of time, such as "day" and "days"."""
    units = (f"duration-{unit}" for unit in ("hour", "day", "week", "month", "year"))
    written = (format_unit(n, unit, locale=locale) for unit in units for n in (1, 2, 5))
    return {re.sub(r"\d", "", each).strip() for each in written}


def _either(words: Iterable[str]) -> str:
    """Matches any of the words, whole. A short one keeps its capital: "May" is not "may"."""

    def pattern(word: str) -> str:
        spelt = re.sub(r"(?:\\ )?(\d+)", r" ?(?<!\\d)0?\1(?!\\d) ?", re.escape(word))
        spelt = spelt.removeprefix(" ?").removesuffix(" ?")
        before = f"(?<![{LETTER}])" if re.match(f"[{LETTER}]", word) else ""
        after = f"(?![{LETTER}])" if re.match(f"[{LETTER}]", word[-1]) else ""
        return before + (spelt if len(word) <= 3 and word[0].isupper() else f"(?i:{spelt})") + after

    return f"(?:{'|'.join(map(pattern, sorted(words, key=len, reverse=True)))})"


@dataclass(frozen=True)
class Figure:
    kind: str
    start: int
    end: int
    readings: frozenset[Value]  # one of them needs a source
    parts: frozenset[Value] = frozenset()  # or else all of these do: "123 124" may be two numbers
    currency: str = ""
    is_span: bool = False  # of time


def visible(text: str) -> tuple[str, list[int]]:
    """Returns the text as a reader sees it, in ASCII digits, and each character's old position."""
    shown, places = [], []
    for piece in re.finditer(r"&#?\w{2,8};|~~|.", text, re.DOTALL):
        for character in plain(html.unescape(piece[0].replace("~~", "")).translate(RESPELT)):
            if character in "\n\t" or unicodedata.category(character) not in ("Cf", "Cc", "Cs"):
                shown.append(character)
                places.append(piece.start())
    return "".join(shown), places


@lru_cache(maxsize=256)  # the same articles and messages are read at every turn
def figures_of(text: str, language: str) -> tuple[Figure, ...]:
    return tuple(read_figures(visible(text)[0], language))


def read_figures(text: str, language: str, identifiers: Iterable[str] = ()) -> list[Figure]:
    """Returns the text's figures in order. `identifiers` are found however they are spaced."""
    style, figures = notation(language), list[Figure]()
    spaced = "|".join("[ -]?".join(each) for each in sorted(identifiers, key=len, reverse=True))
    identifier = re.compile(rf"(?<![a-z\d])(?:{spaced or '(?!)'})(?![a-z]|[.,]?\d)", re.I | re.A)
    readers: list[tuple[re.Pattern[str], Callable[[re.Match[str], Notation], Iterable[Figure]]]] = [
        (LINK, _link),
        (identifier, lambda found, _: [_figure("code", found, tracking_key(found[0]))]),
        (NUMERIC_DATE, _date),
        (style.date, _date),
        (TIME, _time),
        (PHONE, _phone),
        (CODE, _code),
        (NUMBER, _number),
    ]
    for pattern, read in readers:
        if pattern is NUMBER:
            text = _without_list_numbers(text)
        found = [figure for match in pattern.finditer(text) for figure in read(match, style)]
        figures += found
        text = covered(text, found, "\0")
    return sorted(figures, key=lambda figure: figure.start)


def covered(text: str, figures: Iterable[Figure], cover: str) -> str:
    characters = list(text)
    for figure in figures:
        characters[figure.start : figure.end] = cover * (figure.end - figure.start)
    return "".join(characters)


def _without_list_numbers(text: str) -> str:
    characters, last = list(text), 0
    for found in LIST_NUMBER.finditer(text):
        if int(found[1]) in (1, last + 1):
            last = int(found[1])
            characters[slice(*found.span(1))] = "\0" * len(found[1])
    return "".join(characters)


def _figure(kind: str, found: re.Match[str], *values: object, also: Iterable[Value] = ()) -> Figure:
    return Figure(kind, *found.span(), frozenset([*((kind, each) for each in values), *also]))


def _link(found: re.Match[str], _: Notation) -> Iterator[Figure]:
    written = found[0].rstrip(".,;:!?'_-")
    if HOST.search(written) or found.string.endswith("](", 0, found.start()):
        target = re.sub(r"^[._-]*(?:https?://|mailto:)?(?:www\.)?", "", written.lower())
        target = re.sub(r"\D", "", target)[-9:] if target.startswith("tel:") else target.rstrip("/")
        end = found.start() + len(written)
        yield Figure("link", found.start(), end, frozenset([("link", target)]))


def _phone(found: re.Match[str], _: Notation) -> Iterator[Figure]:
    if len(digits := re.sub(r"\D", "", found[0])) >= 9:
        # The last nine digits are the same with and without the country's prefix.
        yield _figure("link", found, digits[-9:], also=[("number", Decimal(digits))])


def _date(found: re.Match[str], style: Notation) -> Iterator[Figure]:
    part = {name.rstrip("2"): text for name, text in found.groupdict().items() if text}
    if "a" in part:
        a, b = int(part["a"]), int(part["b"])
        if min(a, b) > 12 or max(a, b) > 31:
            return
        fraction = [("number", b)] if a <= b <= 4 and "year" not in part else []
        yield _figure("date", found, (a, b), (b, a), also=fraction)
    else:
        month = part["month"]
        number = int(month) if month.isdigit() else style.months.get(month_key(month), 0)
        yield _figure("date", found, (number, int(part["day"])))
    if "year" in part:
        yield _figure("date", found, also=[("number", 2000 + int(part["year"]) % 100)])


def _time(found: re.Match[str], _: Notation) -> Iterator[Figure]:
    hour, minute = int(found[1]), int(found[2] or 0)
    hours = [] if minute else [("hour", hour % 12)]
    yield _figure("time", found, (hour % 12, minute), also=hours)


def _code(found: re.Match[str], style: Notation) -> Iterator[Figure]:
    """Reads capitals with digits as a code. A number with a unit, such as 65W, stays a number."""
    code, letters = found[0], found[0].strip("0123456789")
    is_number = re.fullmatch(r"\d+[A-Z]{1,2}|X\d+|[\d-]+", code) or letters in CURRENCY_CODES
    if re.search(r"\d", code) and not is_number and not style.currency_before.match(letters):
        yield _figure("code", found, tracking_key(code))


def _number(found: re.Match[str], style: Notation) -> Iterator[Figure]:
    text, (start, end) = found.string, found.span()
    values = _values(found[0], style.decimal_mark)
    if scale := style.scale.match(text, end):
        values |= {each * style.scales.get(scale[1].casefold(), 1) for each in values}
    after = style.currency_after.match(text, scale.end() if scale else end)
    kind, currency, also = "number", "", list[Value]()
    if before := style.currency_before.search(text, max(0, start - 8), start):
        kind, currency, start = "amount", before[1].strip(), before.start()
    elif after:
        kind, currency, end = "amount", after[1], after.end()
    elif text[end : end + 2].lstrip().startswith(("%", "٪")):
        kind = "percentage"
    elif pair := re.fullmatch(r"(\d\d?)\.(\d\d?)", found[0]):
        first, second = int(pair[1]), int(pair[2])
        also = [("date", (second, first)), ("time", (first % 12, second))]
    pieces = re.split(r" |(?<=\d{3}),(?=\d{3})", found[0])
    is_list = len(pieces) > 1 and not any(each.startswith("0") for each in pieces)
    parts = [("number", max(_values(each, ""))) for each in pieces] if is_list else []
    readings = frozenset([*((kind, each) for each in values), *also])
    is_span = bool(style.span_after.match(text, end))
    yield Figure(kind, start, end, readings, frozenset(parts), currency, is_span)


def _values(written: str, decimal_mark: str) -> set[Decimal]:
    """Returns a number's possible values. Models mix decimal marks, so "1.250" can have two."""
    *groups, last = re.split(r"[.,' ]", written)
    marks = re.findall(r"[.,' ]", written)
    whole = Decimal("".join(groups) + last)
    if not marks or marks[-1] in "' " or marks.count(marks[-1]) > 1:
        return {whole}
    fraction = Decimal(f"{''.join(groups)}.{last}")
    if len(last) != 3 or len(marks) > 1 or groups == ["0"]:
        return {fraction}
    return {whole, fraction} if marks[-1] == decimal_mark else {whole}
