"""Checks a model's answer: each figure must come from a row that its sentence refers to."""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from agent.core.facts import Cell, Table
from orders.numbers import plain

Rows = Sequence[tuple[Cell, ...]]

MONTHS = {
    name: f"{number:02}"
    for number in range(1, 13)
    for name in (calendar.month_name[number], calendar.month_abbr[number])
}
WRITTEN_DATE = re.compile(
    rf"\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? )?(?P<month>{'|'.join(MONTHS)})\b"
    r"(?(before)|(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b(?![.,]\d))?)(?:,? (?P<year>20\d\d)\b)?"
)
DATE = re.compile(r"\b(?:\d{4}|YYYY)-\d\d(?:-\d\d)?\b")
# "One" is left out, because it is often not a number: "no one", "the late one".
WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "billion": 10**9}
FIGURE = re.compile(
    r"(?P<minus>(?<![\w%])-)?(?P<digits>\d+(?:,\d{3})*(?:\.\d+)?)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?(?P<percent> ?(?:%|per ?cent))?",
    re.IGNORECASE,
)
PERIOD = re.compile(r"(\d+)[ -](day|week|month|year)s?\b", re.IGNORECASE)


def unsupported_figures(
    text: str, tables: Sequence[Table], question: str, today: date
) -> list[str]:
    """Returns an error message for each figure or date that the tables do not support."""
    periods = {found.groups() for found in PERIOD.finditer(_in_digits(question).lower())}
    texts = _texts(tables)
    faults: list[str] = []
    for sentence in re.split(r"(?<=[.!?;])\s+|\n", plain(text)):
        sentence = WRITTEN_DATE.sub(_as_iso, sentence)
        names = _names_in(texts, sentence)
        rows = [row for table in tables for row in _rows_about(table, names)]
        for name in sorted(names, key=len, reverse=True):
            if not DATE.fullmatch(name):
                sentence = _name_pattern(name).sub(" ", sentence)  # a name may hold digits
        sentence = PERIOD.sub(lambda p: "" if p.groups() in periods else p[0], _in_digits(sentence))
        faults += _unsupported(sentence, tables, rows, today)
    return list(dict.fromkeys(faults))


def _unsupported(sentence: str, tables: Sequence[Table], rows: Rows, today: date) -> Iterator[str]:
    dates = [str(today), *(cell for cell in _texts(tables) if DATE.fullmatch(cell))]
    for written in DATE.findall(sentence):
        if not any(_is_within(cell, written) for cell in dates):
            yield f"No table has the date {written}."
    numbers = [cell for row in rows for cell in row if isinstance(cell, int | float)]
    exact = {str(len(table.rows)) for table in tables} | {cell[:4] for cell in dates}
    for figure in FIGURE.finditer(DATE.sub(" ", sentence)):
        if figure[0] not in exact and not any(_rounds_to(each, figure) for each in numbers):
            yield f"{figure[0]} is not in the rows that its sentence is about."


def _names_in(texts: set[str], sentence: str) -> set[str]:
    dates, folded = DATE.findall(sentence), _normalise(sentence)
    mentioned = {
        t for t in texts if t and _normalise(t) in folded and _name_pattern(t).search(sentence)
    }
    return mentioned | {text for text in texts for written in dates if _is_within(text, written)}


def _rows_about(table: Table, names: set[str]) -> Rows:
    """Returns the rows that match a sentence's names and dates, or all rows if it has none."""
    rows = list(table.rows)
    for place, column in enumerate(zip(*table.rows, strict=True)):
        if names.intersection(column):
            rows = [row for row in rows if row[place] in names]
    return rows


def _rounds_to(number: float, figure: re.Match[str]) -> bool:
    written, scale = Decimal(figure["digits"].replace(",", "")), (figure["scale"] or "").lower()
    slack = Decimal("0.5").scaleb(-len(figure["digits"].partition(".")[2]))
    value = abs(Decimal(str(number))) / SCALES.get(scale, 1)
    readings = [value, value * 100] if figure["percent"] and isinstance(number, float) else [value]
    has_the_sign = number < 0 or not figure["minus"]  # "fell by 5" has no minus
    return has_the_sign and any(abs(each - written) <= slack for each in readings)


def _texts(tables: Sequence[Table]) -> set[str]:
    return {cell for table in tables for row in table.rows for cell in row if isinstance(cell, str)}


def _normalise(text: str) -> str:
    return plain(text).replace("_", " ").lower()


def _name_pattern(name: str) -> re.Pattern[str]:
    spelt = re.escape(plain(name)).replace("_", "[_ ]")
    is_code = len(name) <= 2  # case matters, or "it" and "in" would be countries
    return re.compile(rf"(?<!\w)(?<!\d[-.,]){spelt}(?!\w|[-.,]\d)", 0 if is_code else re.IGNORECASE)


def _is_within(cell: str, written: str) -> bool:
    return bool(re.match(written.replace("YYYY", r"\d{4}"), cell))


def _as_iso(written: re.Match[str]) -> str:
    day = written["before"] or written["after"]
    month = f"{written['year'] or 'YYYY'}-{MONTHS[written['month']]}"
    return f"{month}-{day:0>2}" if day else month


def _in_digits(text: str) -> str:
    for number, word in enumerate(WORDS, start=2):
        text = re.sub(rf"\b{word}\b", str(number), text, flags=re.IGNORECASE)
    return text
