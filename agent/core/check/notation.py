"""How a language writes dates, numbers and money, from Babel's data."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, get_decimal_symbol, list_currencies

from agent.languages import DEFAULT, codes, pack_file

LETTER = "A-Za-z\u00c0-\u052f\u1e00-\u1eff"  # of the alphabets that leave spaces between words
CURRENCY_SIGNS = "$£¥֏৳฿៛" + "".join(map(chr, range(0x20A0, 0x20C1)))
CURRENCY_CODES = frozenset(list_currencies())
DAY = r"(?:3[01]|[12]\d|0?[1-9])(?![.,]?\d)"


class Notation:
    """The packs' languages are read too, since an article may not be in the reply's language."""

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


notation = lru_cache(maxsize=64)(Notation)


@lru_cache(maxsize=256)
def ways_to_write(currency: str) -> str:
    """The code with its symbols abroad and at home, such as `MXN MX$ $`."""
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
    """Words that multiply a number, as in "450k" and "1,2 juta"."""
    scales = {}
    for formats in locale.compact_decimal_formats.values():
        for size, pattern in formats.get("other", {}).items():
            if found := re.fullmatch(r"(0+)\s?(\w+)", pattern.pattern):
                scales[found[2].casefold()] = int(size) // 10 ** (len(found[1]) - 1)
    return scales


def _either(words: Iterable[str]) -> str:
    """Matches any of the words, whole. A short one keeps its capital: "May" is not "may"."""

    def pattern(word: str) -> str:
        spelt = re.sub(r"(?:\\ )?(\d+)", r" ?(?<!\\d)0?\1(?!\\d) ?", re.escape(word))
        spelt = spelt.removeprefix(" ?").removesuffix(" ?")
        before = f"(?<![{LETTER}])" if re.match(f"[{LETTER}]", word) else ""
        after = f"(?![{LETTER}])" if re.match(f"[{LETTER}]", word[-1]) else ""
        return before + (spelt if len(word) <= 3 and word[0].isupper() else f"(?i:{spelt})") + after

    return f"(?:{'|'.join(map(pattern, sorted(words, key=len, reverse=True)))})"
