"""Lists an order's refunds, and pays one back through the payments that the customer made."""

from decimal import Decimal

from config.lib.http import RemoteError
from orders.stores import fields
from orders.stores.platform import Payload, RefundReport, Refunds, Refused
from orders.stores.sending import preparing
from orders.stores.shopify.api import Api, amount, gid

FAILED = ("FAILURE", "ERROR")
BY_HAND = (
    "The order was paid outside Shopify, such as in cash or by bank transfer, so Shopify would "
    "record a refund and send no money. Pay it back the same way."
)

PAYMENTS = """
query Payments($id: ID!) {
  order(id: $id) {
    presentmentCurrencyCode
    transactions {
      id kind status gateway manualPaymentGateway parentTransaction { id }
      amountSet { presentmentMoney { amount } }
    }
    refunds {
      note processedAt
      transactions(first: 100) { nodes { kind status amountSet { presentmentMoney { amount } } } }
    }
  }
}"""

REFUND = """
mutation Refund($input: RefundInput!, $key: String!) {
  refundCreate(input: $input) @idempotent(key: $key) { userErrors { message } }
}"""


def read(api: Api, order_id: str) -> Refunds:
    order, made = api.order(PAYMENTS, order_id), []
    for each in order["refunds"]:
        parts = [part for part in each["transactions"]["nodes"] if part["kind"] == "REFUND"]
        if total := _sum(_refunds(parts)):
            is_paid = all(part["status"] == "SUCCESS" for part in parts)
            at = fields.moment(each["processedAt"])
            made.append(RefundReport(total, at, each["note"] or "", is_paid))
    return Refunds(made, _refundable(order["transactions"]))


def pay(api: Api, order_id: str, total: Decimal, currency: str, key: str) -> None:
    with preparing():
        parts = _split(api.order(PAYMENTS, order_id), total, currency)
    order_gid = gid("Order", order_id)
    refund = {
        "orderId": order_gid,
        "currency": currency,
        "note": f"Issued in Deskhand, for change {key}",
        "notify": False,
        "transactions": [part | {"orderId": order_gid, "kind": "REFUND"} for part in parts],
    }
    if errors := api.query(REFUND, input=refund, key=key)["refundCreate"]["userErrors"]:
        message = "Shopify says: " + " ".join(error["message"] for error in errors)
        # One of several payments may have been refunded before another failed.
        raise Refused(message) if len(parts) == 1 else RemoteError(message)


def _split(order: Payload, total: Decimal, currency: str) -> list[Payload]:
    """Share the refund over the order's payments in their order, each up to what is left of it."""
    transactions, parts = order["transactions"], []
    if order["presentmentCurrencyCode"] != currency:
        raise Refused(f"The order was paid in {order['presentmentCurrencyCode']}, not {currency}.")
    if not 0 < total <= _refundable(transactions):
        raise Refused("Shopify has less than this left to refund on the order.")
    for payment in _payments(transactions):
        parent = {"id": payment["id"]}
        given_back = _sum([t for t in _refunds(transactions) if t["parentTransaction"] == parent])
        share = min(total, amount(payment["amountSet"]) - given_back)
        if share > 0 and not payment["manualPaymentGateway"]:
            way = {"parentId": payment["id"], "gateway": payment["gateway"]}
            parts.append(way | {"amount": f"{share.normalize():f}"})
            total -= share
    if total:
        raise Refused(BY_HAND)
    return parts


def _refundable(transactions: list[Payload]) -> Decimal:
    change = [each for each in transactions if each["kind"] == "CHANGE"]  # for a payment in cash
    return _sum(_payments(transactions)) - _sum(_refunds(transactions) + change)


def _payments(transactions: list[Payload]) -> list[Payload]:
    """Return those that took money. An authorization only holds it."""
    return [
        t for t in transactions if t["kind"] in ("SALE", "CAPTURE") and t["status"] == "SUCCESS"
    ]


def _refunds(transactions: list[Payload]) -> list[Payload]:
    return [t for t in transactions if t["kind"] == "REFUND" and t["status"] not in FAILED]


def _sum(transactions: list[Payload]) -> Decimal:
    return sum((amount(each["amountSet"]) for each in transactions), Decimal())
