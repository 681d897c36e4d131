"""Rounds and splits amounts, and gives each currency a default approval limit."""

from collections.abc import Sequence
from decimal import Decimal

from babel.numbers import get_currency_precision

# Round sums worth very roughly 200 US dollars. They set a default limit and convert nothing.
USUAL_LIMITS = {
    70: "BHD KWD OMR",
    150: "GBP JOD",
    300: "AUD AZN BAM BGN BND CAD NZD SGD",
    500: "BYN FJD GEL TND",
    750: "AED ILS MYR PEN PLN QAR RON SAR",
    1_000: "BRL",
    1_500: "BOB CNY DKK GTQ HKD MOP TTD",
    2_000: "BWP GHS MAD NOK SEK",
    4_000: "CZK HNL MDL MXN NAD ZAR ZMW",
    7_000: "NIO THB TRY TWD UAH UYU",
    10_000: "DOP EGP MKD MUR PHP",
    17_000: "ALL INR KGS RUB",
    25_000: "BDT DZD ETB ISK KES NPR RSD",
    30_000: "JMD JPY",
    60_000: "AMD HUF LKR PKR",
    100_000: "CRC KZT XAF XOF",
    200_000: "AOA ARS CLP",
    300_000: "IQD KRW NGN RWF",
    500_000: "MMK TZS",
    800_000: "COP KHR MGA MNT UGX",
    1_500_000: "PYG",
    3_000_000: "IDR UZS",
    5_000_000: "LAK VND",
    15_000_000: "LBP",
}


def usual_limit(currency: str) -> Decimal:
    limits = (limit for limit, codes in USUAL_LIMITS.items() if currency in codes.split())
    return Decimal(next(limits, 200))


def shares(amount: Decimal, weights: Sequence[Decimal], currency: str) -> list[Decimal]:
    """Splits an amount in proportion to the weights, so that the parts add up exactly."""
    parts, whole = [], sum(weights)
    for weight in weights:
        parts.append(rounded(amount * weight / whole if whole else Decimal(0), currency))
        amount, whole = amount - parts[-1], whole - weight
    return parts


def rounded(amount: Decimal, currency: str) -> Decimal:
    return round(amount, get_currency_precision(currency))


def tidy(amount: Decimal, currency: str) -> Decimal:
    """Gives an amount its currency's usual decimals (59.90 USD, 1500 JPY), but never rounds it."""
    usual = rounded(amount, currency)
    return usual if usual == amount else amount.normalize()
