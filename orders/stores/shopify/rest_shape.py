"""Puts a GraphQL order into the REST shape that webhooks have, so that one reader serves both."""

from orders.stores.platform import Payload
from orders.stores.shopify.api import amount, number

FULFILMENT_STATUSES = {
    "FULFILLED": "fulfilled",
    "PARTIALLY_FULFILLED": "partial",
    # REST has no words for these, so only a sync or a read-back can tell them.
    "IN_PROGRESS": "in_progress",
    "PENDING_FULFILLMENT": "in_progress",
    "FULFILLMENT_NOT_REQUIRED": "not_required",
}


def as_rest(order: Payload) -> Payload:
    address, shipping = order["shippingAddress"], order["totalShippingPriceSet"]
    current = order.get("currentTotalPriceSet")
    return {
        "id": number(order),
        "name": order["name"],
        "email": order["email"],
        "phone": order["phone"],
        "note": order["note"],
        "created_at": order["createdAt"],
        "processed_at": order["processedAt"],
        "updated_at": order["updatedAt"],
        "cancelled_at": order["cancelledAt"],
        "financial_status": (order["displayFinancialStatus"] or "").lower(),
        "fulfillment_status": FULFILMENT_STATUSES.get(order["displayFulfillmentStatus"]),
        "currency": order["presentmentCurrencyCode"],
        "total_price": amount(order["totalPriceSet"]),
        "current_total_price": current and amount(current),
        "taxes_included": order["taxesIncluded"],
        "total_discounts": order["totalDiscountsSet"] and amount(order["totalDiscountsSet"]),
        "total_shipping_price": shipping and amount(shipping),
        "total_tax": order["totalTaxSet"] and amount(order["totalTaxSet"]),
        "discount_codes": [{"code": code} for code in order["discountCodes"]],
        "billing_address": order["billingAddress"],
        "shipping_address": address
        and address
        | {"province_code": address["provinceCode"], "country_code": address["countryCodeV2"]},
        "line_items": list(map(_item, order["lineItems"]["nodes"])),
        "refunds": list(map(_refund, order["refunds"])),
        "fulfillments": list(map(_fulfilment, order["fulfillments"])),
        # Webhooks have nothing like these two.
        "transactions": list(map(_payment, order["transactions"])),
        "dispositions": _dispositions(order),
    }


def _item(item: Payload) -> Payload:
    discounts = [{"amount": amount(d["allocatedAmountSet"])} for d in item["discountAllocations"]]
    price = amount(item["originalUnitPriceSet"])
    return item | {
        "id": number(item),
        "price": price,
        "current_quantity": item["currentQuantity"],
        "discount_allocations": discounts,
    }


def _refund(refund: Payload) -> Payload:
    transactions = [
        {
            "kind": each["kind"].lower(),
            "status": each["status"].lower(),
            "amount": amount(each["amountSet"]),
        }
        for each in refund["transactions"]["nodes"]
    ]
    lines = [
        {
            "line_item_id": number(each["lineItem"]),
            "quantity": each["quantity"],
            "restock_type": each["restockType"].lower(),
            "subtotal": amount(each["subtotalSet"]),
            "total_tax": amount(each["totalTaxSet"]),
        }
        for each in refund["refundLineItems"]["nodes"]
    ]
    return {
        "created_at": refund["createdAt"],
        "transactions": transactions,
        "refund_line_items": lines,
    }


def _fulfilment(fulfilment: Payload) -> Payload:
    tracking = fulfilment["trackingInfo"]
    return {
        "id": number(fulfilment),
        "status": fulfilment["status"].lower(),
        "shipment_status": (fulfilment["displayStatus"] or "").lower(),
        "updated_at": fulfilment["updatedAt"],
        "estimated_delivery_at": fulfilment["estimatedDeliveryAt"],
        "tracking_company": tracking[0]["company"] if tracking else None,
        "tracking_numbers": [each["number"] for each in tracking],
        "tracking_urls": [each["url"] for each in tracking],
        "line_items": [
            each["lineItem"] | {"id": number(each["lineItem"]), "quantity": each["quantity"]}
            for each in fulfilment["fulfillmentLineItems"]["nodes"]
        ],
        "events": [
            event | {"status": event["status"].lower(), "happened_at": event["happenedAt"]}
            for event in reversed(fulfilment["events"]["nodes"])
        ],
    }


def _payment(transaction: Payload) -> Payload:
    card = transaction["paymentDetails"] or {}
    return {
        "kind": transaction["kind"].lower(),
        "status": transaction["status"].lower(),
        "gateway": transaction["formattedGateway"] or transaction["gateway"],
        "credit_card_company": card.get("company"),
        "credit_card_number": card.get("number"),
    }


def _dispositions(order: Payload) -> list[Payload]:
    """List what staff did with the units that came back, such as restocking them."""
    return [
        line["fulfillmentLineItem"]["lineItem"]
        | {"type": each["type"].lower(), "quantity": each["quantity"], "at": each["createdAt"]}
        for sent_back in order.get("returns", {"nodes": []})["nodes"]
        for parcel in sent_back["reverseFulfillmentOrders"]["nodes"]
        for line in parcel["lineItems"]["nodes"]
        for each in line["dispositions"]
        if line["fulfillmentLineItem"]
    ]
