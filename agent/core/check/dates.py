"""Dates and times of day, in the spellings of five languages."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from agent.core.check.numerals import any_of, value_of
from agent.core.check.phrases import EDGE, phrases
from agent.core.check.phrases.units import DAYS_FROM_TODAY, MONTHS, ORDINALS, PERIODS, WEEKDAYS
from agent.core.check.values import Clock, Day

_NTH = rf"(?:(?:twenty|thirty)[ -])?{any_of(ORDINALS)}"
_D = rf"(?<!\d)(?P<day>\d\d?(?!\d)|{_NTH})(?:st|nd|rd|th)?"
_UNTIL = r"(?: ?(?:-|to|and) ?(?P<until>\d\d?)(?!\d)(?:st|nd|rd|th)?)?"
_M = rf"(?P<month>{any_of(MONTHS)}){EDGE}"
_Y = r"(?:\.?,? (?P<year>(?:19|20)\d\d)(?!\d))?"
_HAN = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
_VI_MONTH = r"\d\d?(?!\d)|mười hai|mười một|mười|một|giêng|hai|ba|tư|năm|sáu|bảy|tám|chín"
_NO_PERIOD = rf"(?! ?(?:{'|'.join(PERIODS)}){EDGE})"

SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        r"(?<![\d-])(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?![\d-])",
        rf"(?:(?P<year>\d{{4}}) ?年 ?)?(?P<month>{_HAN}) ?月 ?(?:(?P<day>{_HAN}) ?[日号]?)?",
        rf"(?:ngày )?(?<!\d)(?P<day>\d\d?) tháng (?P<month>{_VI_MONTH}){EDGE}"
        r"(?:(?: năm|,|/) ?(?P<year>\d{4}))?",
        rf"{EDGE}{_D}{_UNTIL}(?: of |[ -])?{_M}{_Y}",
        rf"{EDGE}{_M}\.? (?:the )?{_D}{EDGE}{_UNTIL}{_Y}",
        r"(?<![\d./-])(?P<first>\d\d?)([/.-])(?P<second>\d\d?)\2(?P<year>\d{4}|\d\d)(?![\d-])",
        rf"(?<![\d/])(?!24/7)(?P<first>\d\d?)/(?P<second>\d\d?)(?![\d/]){_NO_PERIOD}",
        r"(?:(?<=on the )|(?<=by the )|(?<=since the ))(?P<day>\d\d?)(?:st|nd|rd|th)",
        r"(?<=[在于])(?P<day>\d\d?)[日号](?![内后])",
        r"(?:tanggal|(?<!\d )ngày) (?P<day>\d\d?)(?!\d)",
        rf"{EDGE}{_M} (?P<year>20\d\d)(?!\d)",
        rf"(?:(?<= in )|(?<=bulan )){_M}",
    )
]
_HOUR = r"(?<![a-z\d.,:])(?P<hour>[01]?\d|2[0-3])"
_MINUTE = r"(?P<minute>[0-5]\d)"
_HALF = rf" ?(?:[ap]\.m\.|[ap]m|pagi|siang|sore|malam|sáng|chiều|tối){EDGE}"
_HAN_HALF = "(?:(?:[上下中]午|[早晚]上) ?)?"
_AFTERNOON = re.compile(r"p\.?m|sore|malam|chiều|tối|下午|晚上")
TIMES = [
    re.compile(spelling)
    for spelling in (
        rf"{_HOUR}(?:(?:[:.h]| giờ ){_MINUTE}|h| giờ)?{_HALF}",
        rf"{_HAN_HALF}{_HOUR}:{_MINUTE}(?![\d:])",
        rf"{_HAN_HALF}{_HOUR} ?点(?:{_MINUTE}分?|半)?(?!\d)",
        rf"(?:pukul|jam|lúc) {_HOUR}(?:(?:[.h]| giờ ){_MINUTE}|h| giờ)?(?!\d)",
    )
]
WEEKDAY = phrases(*(f"({names})" for names in WEEKDAYS))
NEARBY_DAY = phrases(*(f"({names})" for names in DAYS_FROM_TODAY.values()))


def days_spelt(match: re.Match[str], language: str) -> Iterator[Day]:
    parts = {name: _part(text) for name, text in match.groupdict().items() if text}
    year = parts.get("year")
    if year is not None and year < 100:
        year += 2000
    if "first" in parts:
        day_first = language in ("id", "vi")
        yield Day(parts["first"], parts["second"], year, either_way=not day_first)
        return
    yield Day(parts.get("day"), parts.get("month"), year)
    if "until" in parts:
        yield Day(parts["until"], parts.get("month"), year)


def _part(text: str) -> int:
    if nth := ORDINALS.get(re.split("[ -]", text)[-1]):
        return nth + int(value_of(text))
    return MONTHS.get(text) or {"giêng": 1, "tư": 4}.get(text) or int(value_of(text))


def clock(match: re.Match[str]) -> Clock:
    hour = int(match["hour"])
    if _AFTERNOON.search(match[0]) or (hour < 4 and "siang" in match[0]):
        hour = hour % 12 + 12
    elif re.search(r"a\.?m\.?$", match[0]):
        hour %= 12
    return Clock(hour, 30 if "半" in match[0] else int(match["minute"] or 0))


def weekday(match: re.Match[str]) -> Day:
    return Day(weekday=_choice(match))


def nearby_day(match: re.Match[str], today: date) -> Day:
    return Day.of(today + timedelta(days=list(DAYS_FROM_TODAY)[_choice(match)]))


def _choice(match: re.Match[str]) -> int:
    return (match.lastindex or 1) - 1
