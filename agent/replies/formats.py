"""Dates, amounts and lists as the active language writes them."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_currency, format_decimal
from django.utils.translation import get_language, ngettext, to_locale


def _locale() -> str:
    return to_locale(get_language() or "en")


def day(value: date) -> str:
    return format_date(value, "long", locale=_locale())


def days(count: int) -> str:
    return ngettext("%(count)d day", "%(count)d days", count) % {"count": count}


def money(amount: Decimal, currency: str) -> str:
    if not currency:
        return format_decimal(amount, "#,##0.00#", locale=_locale())
    return format_currency(amount, currency, locale=_locale(), decimal_quantization=False)


def either(options: Sequence[str]) -> str:
    return format_list(options, "or", locale=_locale())


def every(parts: Sequence[str]) -> str:
    return format_list(parts, locale=_locale())


def paragraph(sentences: Sequence[str]) -> str:
    """Chinese puts no space between sentences."""
    return ("" if _locale().startswith("zh") else " ").join(sentences)
