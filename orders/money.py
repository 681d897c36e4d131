from decimal import Decimal

from babel.numbers import get_currency_precision


def tidy(amount: Decimal, currency: str) -> Decimal:
    """With the currency's usual decimals (59.90 USD, 1500 JPY), unless that would round it."""
    usual = round(amount, get_currency_precision(currency))
    return usual if usual == amount else amount.normalize()
