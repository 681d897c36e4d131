"""Parses dates and amounts as people write them. The file's other cells settle ambiguous ones."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache

from babel.dates import get_month_names
from dateutil import parser

from orders.numbers import plain

DATE_ORDERS = ("dmy", "mdy")
DECIMAL_MARKS = {"point": ".", "comma": ","}

ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?[-+]\d\d:?\d\d|Z)?)?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b,?(.*)")
YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?,?(.*)")
DOTTED_TIME = re.compile(r"(?<=\d{4} )(\d\d?)\.(\d\d)(?:\.(\d\d))?$")
MONTH_LANGUAGES = ("de", "es", "fr", "id", "it", "nl", "pt")
SPREADSHEET_DAY_0 = datetime.fromisoformat("1899-12-30")
ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "WIB": 7, "JST": 9}
ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

UNIT = r"(?:[A-Za-z]{0,3}[$€£¥₹₫₩₱฿₺]|[A-Za-z]{2,3}\.?|zł|đ|元|円)"
AMOUNT = re.compile(rf"([-+(]?){UNIT}?(-?)([\d.,]*\d)(?:[.,]-)?{UNIT}?([-)]?)")
WRITTEN_WITH = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
SCIENTIFIC = re.compile(r"-?[0-9](?:([.,])[0-9]{1,15}|(?=[Ee][-+]))[Ee][-+]?[0-9][0-9]?")
PLAIN_AMOUNT = re.compile(r"[0-9]{1,12}\.[0-9]{1,2}")


class BadCell(ValueError):
    pass


class Unsettled(BadCell):
    """The whole file is ambiguous about a date order or decimal mark. It is reported once."""


@dataclass
class Notation:
    """Learns a file's notation from all its dates and amounts, and then parses them."""

    date_order: str = ""
    decimal_mark: str = ""
    _orders_seen: set[str] = field(default_factory=set)
    _marks_seen: set[str] = field(default_factory=set)

    def notice_date(self, text: str) -> None:
        if match := YEAR_LAST.match(plain(text)):
            first, second = int(match[1]), int(match[3])
            if first <= 12 < second <= 31:
                self._orders_seen.add("mdy")
            elif second <= 12 < first <= 31:
                self._orders_seen.add("dmy")

    def notice_amount(self, text: str) -> None:
        if len(readings := _readings(text)) == 1:
            self._marks_seen.update(readings)

    def moment(self, text: str) -> datetime:
        text = plain(text)
        try:
            if ISO.fullmatch(text):
                return datetime.fromisoformat(text)
            timed = DOTTED_TIME.sub(lambda time: ":".join(filter(None, time.groups())), text)
            match = YEAR_LAST.fullmatch(timed)
            return _moment(self._year_first(match) if match else timed)
        except BadCell:
            raise
        except (ValueError, OverflowError) as error:
            raise BadCell(f"{text!r:.60} is not a date") from error

    def amount(self, text: str) -> Decimal:
        if not (readings := _readings(text)):
            raise BadCell(f"{text!r:.60} is not an amount")
        if len(values := set(readings.values())) == 1:
            return values.pop()
        marks = {DECIMAL_MARKS[self.decimal_mark]} if self.decimal_mark else self._marks_seen
        if len(marks) == 1:
            return readings[min(marks)]
        raise Unsettled(
            f"{text!r} could be {min(values)} or {max(values)}, and the other amounts do not "
            "settle it; use --decimal-mark point or --decimal-mark comma"
        )

    def whole_number(self, text: str) -> int:
        if text.isascii() and text.isdigit() and len(text) < 10:
            return int(text)
        if not _readings(text) or (number := self.amount(text)) != int(number):
            raise BadCell(f"{text!r:.60} is not a whole number")
        return int(number)

    def _year_first(self, match: re.Match[str]) -> str:
        first, separator, second, year, time = match.groups()
        orders = {self.date_order} if self.date_order else self._orders_seen
        if not orders and (separator == "." or int(first) == int(second)):
            orders = {"dmy"}  # no country puts the month first between dots
        if len(orders) != 1:
            cause = "have both orders" if orders else "do not settle it"
            raise Unsettled(
                f"{match[0]!r:.60} could have its day or its month first, and the other dates "
                f"{cause}; use --date-order dmy or --date-order mdy"
            )
        day, month = (first, second) if "dmy" in orders else (second, first)
        return f"{'20' * (len(year) == 2)}{year}-{month}-{day}{time}"


@lru_cache(maxsize=4096)
def _moment(text: str) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        seconds = round(float(text.replace(",", ".")) * 24 * 3600)
        return SPREADSHEET_DAY_0 + timedelta(seconds=seconds)
    if re.fullmatch(r"\d{10}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if match := YEAR_FIRST.fullmatch(text):
        text = f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}{match[4]}"
        datetime.fromisoformat(text[:10])  # a bad day must not be read another way below
    elif not re.search(r"[^\W\d]{3}|^\d{8}", text):
        raise ValueError(text)
    return datetime.fromisoformat(text) if ISO.fullmatch(text) else _spelled_out(text)


def _spelled_out(text: str) -> datetime:
    text = re.sub(r"(?:GMT|UTC) ?(?=[-+])", "", text)  # dateutil would reverse the sign
    text = re.sub(r"[^\W\d]+", lambda word: _in_english().get(word[0].lower(), word[0]), text)
    # Read over two defaults, so that a missing day, month or year shows.
    first, second = (
        parser.parse(text, default=datetime.fromisoformat(default), tzinfos=_zone)
        for default in ("2000-01-01", "2004-03-03")
    )
    if first != second:
        raise ValueError(text)
    first.utcoffset()  # raises if it is out of range
    return first


@cache
def _in_english() -> dict[str, str]:
    english = get_month_names(locale="en")
    return {"de": "", "uhr": ""} | {
        name.lower().rstrip("."): english[month]
        for language in MONTH_LANGUAGES
        for width in ("wide", "abbreviated")
        for month, name in get_month_names(width, locale=language).items()
    }


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or not name:
        return offset
    if name not in ZONE_HOURS:
        raise BadCell(f"the time zone {name} is unknown or has several meanings; write its offset")
    return ZONE_HOURS[name] * 3600


@lru_cache(maxsize=4096)
def _readings(text: str) -> dict[str, Decimal]:
    """Returns the amount's value for each decimal mark that it could have been written with."""
    if PLAIN_AMOUNT.fullmatch(text):
        return {".": Decimal(text)}
    if match := SCIENTIFIC.fullmatch(text):
        return dict.fromkeys(match[1] or ".,", Decimal(text.replace(",", ".")))
    if len(text) > 50 or not (match := AMOUNT.fullmatch(re.sub(r"[\s'’]", "", plain(text)))):
        return {}
    sign, digits = "-" * bool(match[1] in ("-", "(") or match[2] or match[4]), match[3]
    return {
        mark: Decimal(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
        for mark, shape in WRITTEN_WITH.items()
        if shape.fullmatch(digits)
    }
