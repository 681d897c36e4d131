"""Numbers, in digits or in words."""

import re
from collections.abc import Iterable
from decimal import Decimal

from agent.core.check.phrases import EDGE
from agent.core.check.phrases.units import DIGITS, SCALES


def any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


_WORD = any_of(DIGITS | SCALES) + EDGE
_FIRST_WORD = (
    any_of([*DIGITS, "十", "seratus", "seribu", "sejuta", "a hundred", "a thousand"]) + EDGE
)
_TOKEN = re.compile(rf"\d[\d.,]*|{EDGE}{_WORD}")

IN_DIGITS = r"(?<!\d)(?:\d{1,3}(?: 000){1,3}(?!\d)|\d{1,30}(?:[.,]\d{1,30}){0,5})"
IN_WORDS = rf"{EDGE}{_FIRST_WORD}(?:(?:[ 点-]|(?<=hundred) and )?{_WORD}){{0,12}}"
NUMBER = rf"(?:{IN_DIGITS}(?: ?{any_of(SCALES)}{EDGE})?|{IN_WORDS})"


def value_of(number: str) -> Decimal:
    whole, _, decimals = number.replace(" 000", "000").partition("点")
    total = group = last = Decimal(0)
    for token in _TOKEN.findall(whole):
        if token not in SCALES:
            last += DIGITS[token] if token in DIGITS else _digits(token)
        elif SCALES[token] < 1000:
            group, last = group + (last or 1) * SCALES[token], Decimal(0)
        else:
            total += (group + last or 1) * SCALES[token]
            group = last = Decimal(0)
    fraction = "".join(str(DIGITS.get(digit, 0)) for digit in decimals)
    return total + group + last + Decimal(f"0.{fraction}0")


def ends_in_thousandths(number: str, language: str) -> bool:
    """For a currency with three decimals: 1.250 and 1,250.000 do, but an English 1,250 does not."""
    comma = r"|[1-9]\d*,\d{3}" if language in ("id", "vi") else ""
    return bool(re.fullmatch(rf"[1-9][\d,]*\.\d{{3}}|\d+(?:\.\d{{3}})+,\d{{3}}{comma}", number))


def _digits(number: str) -> Decimal:
    """A last group of three digits is thousands, whichever mark comes before it."""
    *groups, last = re.split("[.,]", number)
    if not groups or (len(last) == 3 and groups != ["0"]):
        return Decimal("".join([*groups, last]))
    return Decimal(f"{''.join(groups)}.{last}")
