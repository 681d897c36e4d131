"""Reads a WooCommerce order's refunds, and pays one through the order's payment gateway."""

import re
from decimal import Decimal

from orders.money import tidy
from orders.stores import sending
from orders.stores.fields import identifier, moment, text
from orders.stores.platform import Failed, InDoubt, Payload, RefundReport, Refunds, Refused
from orders.stores.woocommerce.api import Api, Missing, error_of
from orders.stores.woocommerce.payloads import TRACKING, has_meta, listed, plain

REASON = "Ref. "  # and the key. The customer's receipt shows it
OUR_REASON = re.compile(re.escape(REASON) + r"[\da-f-]{36}")


def made(api: Api, order_id: str) -> list[Payload]:
    """Return the order's refunds, without any of ours that the gateway has not paid.

    Staff record a refund that they paid by hand in the same way, so any other one counts.
    """
    rows = api.all_rows(f"orders/{identifier(order_id)}/refunds")
    return [r for r in rows if r.get("refunded_payment") or not OUR_REASON.fullmatch(r["reason"])]


def read(api: Api, order_id: str) -> Refunds:
    path = f"orders/{identifier(order_id)}"
    order = api.get(path)
    found = [
        RefundReport(
            amount=abs(Decimal(each["amount"])),
            at=moment(f"{each['date_created_gmt']}Z"),
            note=text(each["reason"], 500),
            # WooCommerce saves a refund before it asks the gateway, and deletes it if that fails.
            is_paid=each["refunded_payment"] is True,
        )
        for each in api.all_rows(f"{path}/refunds")
    ]
    paid = Decimal(order["total"]) if order["date_paid_gmt"] else Decimal()
    return Refunds(found, paid - sum(each.amount for each in found))


def pay(api: Api, order_id: str, amount: Decimal, currency: str, key: str) -> None:
    """Pay a refund. Its key is in the reason, since meta data is saved only after the payment."""
    with sending.preparing():
        path = f"orders/{identifier(order_id)}"
        order = api.get(path)
        if order["currency"] != currency:
            raise Refused(f"The store has the order in {text(order['currency'])}, not {currency}.")
        _check_gateway(api, order)
        _check_stays_open(order, amount)
    refund = {
        "amount": f"{tidy(amount, currency):f}",
        "reason": REASON + key,
        "api_refund": True,  # or else WooCommerce records a refund and pays nothing
        "api_restock": False,
    }
    try:
        api.call("POST", f"{path}/refunds", json=refund)
    except Failed as failure:
        code, message = error_of(failure.answer)
        if code != "woocommerce_rest_cannot_create_order_refund":
            raise
        # A gateway that paid and answered too late gives the same error as one that said no.
        raise InDoubt(
            "WooCommerce recorded no refund. Check at the payment provider that none was paid. "
            f"It says: {plain(message)}"
        ) from failure


def _check_gateway(api: Api, order: Payload) -> None:
    """Refuse beforehand, since WooCommerce's own error would not prove that nothing was paid."""
    method, features = text(order["payment_method"]), None
    if re.fullmatch(r"[\w-]+", method, re.ASCII):
        try:
            # The gateway's other fields hold its secret keys.
            gateway = api.get(f"payment_gateways/{method}", _fields="method_supports")
            features = listed(gateway["method_supports"])
        except Missing:
            pass  # its plugin was removed
    if "refunds" not in (features or []):
        title = plain(order.get("payment_method_title"), 100) or method or "none"
        raise Refused(
            f"The order's payment method ({title}) cannot pay refunds through WooCommerce. "
            "Pay it another way, and record it in the store."
        )


def _check_stays_open(order: Payload, amount: Decimal) -> None:
    """Refuse a refund that would close an order whose goods are still to be sent.

    This happens after staff have taken items off by hand, which lowers the order's total.
    """
    left = Decimal(order["total"]) - sum(abs(Decimal(each["total"])) for each in order["refunds"])
    is_to_ship = order["status"] in ("processing", "on-hold") and not has_meta(order, TRACKING)
    if is_to_ship and amount >= left:
        raise Refused("WooCommerce would mark the whole order as refunded, and it has not shipped.")
