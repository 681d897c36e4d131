"""Writes what an order cost and how it was paid. It states only amounts that are on record."""

from decimal import Decimal

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact
from agent.replies.formats import money, paragraph


def about_charges(order: OrderFact) -> str:
    """Lists the parts of the total, or gives the total alone if it has no other part."""
    lines = [
        _("%(label)s: %(amount)s") % {"label": label, "amount": money(amount, order.currency)}
        for label, amount in _parts(order)
        if amount is not None
    ]
    if not (order.discount_amount or order.shipping_cost or order.tax) and not _is_odd(order):
        lines = []
    sentences = []
    if order.total is None:
        sentences.append(_("I have no total on record."))
    elif not lines:
        total = money(order.total, order.currency)
        sentences.append(_("Its total is %(total)s.") % {"total": total})
    if _is_odd(order):
        sentences.append(_("My records don't explain the whole total."))
    if order.discount_code and not order.discount_amount:
        said = _("The code %(code)s is on the order, but I have no record of what it took off.")
        sentences.append(said % {"code": order.discount_code})
    elif not order.discount_amount:
        sentences.append(_("No discount is on record."))
    if order.payment_method:
        sentences.append(_("The payment method is %(method)s.") % {"method": order.payment_method})
    else:
        sentences.append(_("I have no payment method on record."))
    listing = "\n".join(f"- {line}" for line in lines)
    return "\n\n".join(filter(None, [listing, paragraph(sentences)]))


def _parts(order: OrderFact) -> list[tuple[str, Decimal | None]]:
    discount = _("Discount (%(code)s)") if order.discount_code else _("Discount")
    tax = _("Tax, included in the prices") if order.charges == "tax_included" else _("Tax")
    return [
        (_("Items"), order.items_total),
        (discount % {"code": order.discount_code}, -(order.discount_amount or Decimal(0)) or None),
        (_("Shipping"), order.shipping_cost),
        (tax, order.tax or None),
        (_("Total"), order.total),
    ]


def _is_odd(order: OrderFact) -> bool:
    return order.charges == "do_not_add_up"
