"""Formats dates, amounts and lists in the active language."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal

from babel import Locale
from babel.dates import format_date, format_skeleton, format_time
from babel.lists import format_list
from babel.numbers import format_currency, format_decimal
from django.utils.timezone import localtime
from django.utils.translation import get_language, ngettext, to_locale

from orders.addresses import country_code, spelling


def _locale() -> str:
    return to_locale(get_language() or "en")


def day(value: date) -> str:
    return format_date(value, "long", locale=_locale())


def moment(value: datetime) -> str:
    """Formats a time with its time zone, since the customer may be in another."""
    local = localtime(value)
    weekday_and_date = format_skeleton("MMMEd", local.date(), locale=_locale())
    return f"{weekday_and_date}, {format_time(local, 'short', locale=_locale())} ({local.tzname()})"


def days(count: int) -> str:
    return ngettext("%(count)d day", "%(count)d days", count) % {"count": count}


def money(amount: Decimal, currency: str) -> str:
    if not currency:
        return format_decimal(amount, "#,##0.00#", locale=_locale())
    return format_currency(amount, currency, locale=_locale(), decimal_quantization=False)


def country_name(code: str) -> str:
    return str(Locale.parse(_locale()).territories.get(code, code))


def country_names() -> list[str]:
    names = Locale.parse(_locale()).territories
    return sorted(
        (name for code, name in names.items() if country_code(code) == code), key=spelling
    )


def either(options: Sequence[str]) -> str:
    return format_list(options, "or", locale=_locale())


def every(parts: Sequence[str]) -> str:
    return format_list(parts, locale=_locale())


def paragraph(sentences: Sequence[str]) -> str:
    """Joins sentences with a space, or with none in Chinese."""
    return ("" if _locale().startswith("zh") else " ").join(sentences)
