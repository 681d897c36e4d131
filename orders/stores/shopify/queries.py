"""GraphQL documents, and their answers put into the REST shape that webhooks have.

A query may cost 1,000 points. At a point for each object, with paged lists multiplying, a page of
orders costs about 800. That sets the sizes here.
"""

from orders.stores.platform import Payload

_ITEMS = """
fragment Items on LineItemConnection {
  nodes {
    sku name quantity originalUnitPriceSet { presentmentMoney { amount } }
    discountAllocations { allocatedAmountSet { presentmentMoney { amount } } }
  }
  pageInfo { hasNextPage endCursor }
}"""

_ORDER = """
fragment Facts on Order {
  id name email phone createdAt processedAt updatedAt cancelledAt
  displayFinancialStatus displayFulfillmentStatus presentmentCurrencyCode
  totalPriceSet { presentmentMoney { amount } }
  discountCodes totalDiscountsSet { presentmentMoney { amount } }
  totalShippingPriceSet { presentmentMoney { amount } } totalTaxSet { presentmentMoney { amount } }
  billingAddress { name phone }
  shippingAddress { name phone address1 address2 city provinceCode zip countryCodeV2 }
  lineItems(first: 9) { ...Items }
  refunds { createdAt }
  fulfillments {
    id status displayStatus updatedAt estimatedDeliveryAt
    trackingInfo { company number url }
    events(first: 5, sortKey: HAPPENED_AT, reverse: true) {
      nodes { status happenedAt message city province country }
    }
  }
}"""

ORDERS = f"""
query Orders($query: String, $after: String) {{
  orders(first: 10, sortKey: UPDATED_AT, query: $query, after: $after) {{
    nodes {{ ...Facts }}
    pageInfo {{ hasNextPage endCursor }}
  }}
}}{_ORDER}{_ITEMS}"""

ORDER = f"query Order($id: ID!) {{ order(id: $id) {{ ...Facts }} }}{_ORDER}{_ITEMS}"

MORE_ITEMS = f"""
query MoreItems($id: ID!, $after: String) {{
  order(id: $id) {{ lineItems(first: 50, after: $after) {{ ...Items }} }}
}}{_ITEMS}"""

REFUNDS = """
query Refunds($id: ID!) {
  order(id: $id) {
    refunds {
      createdAt
      transactions(first: 20) { nodes { kind status amountSet { presentmentMoney { amount } } } }
    }
  }
}"""

SCOPES = "query Scopes { currentAppInstallation { accessScopes { handle } } }"

RECIPIENT = """
query Recipient($id: ID!) {
  order(id: $id) { shippingAddress { firstName lastName company phone } }
}"""

CANCEL = """
mutation Cancel($orderId: ID!, $refundMethod: OrderCancelRefundMethodInput) {
  orderCancel(
    orderId: $orderId, refundMethod: $refundMethod, reason: CUSTOMER, restock: true,
    notifyCustomer: false, staffNote: "The customer asked for this in Deskhand."
  ) {
    orderCancelUserErrors { message }
  }
}"""

SET_ADDRESS = """
mutation SetAddress($input: OrderInput!) {
  orderUpdate(input: $input) { userErrors { message } }
}"""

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
    return {
        "id": _number(order),
        "name": order["name"],
        "email": order["email"],
        "phone": order["phone"],
        "created_at": order["createdAt"],
        "processed_at": order["processedAt"],
        "updated_at": order["updatedAt"],
        "cancelled_at": order["cancelledAt"],
        "financial_status": (order["displayFinancialStatus"] or "").lower(),
        "fulfillment_status": FULFILMENT_STATUSES.get(order["displayFulfillmentStatus"]),
        "currency": order["presentmentCurrencyCode"],
        "total_price": _amount(order["totalPriceSet"]),
        "total_discounts": order["totalDiscountsSet"] and _amount(order["totalDiscountsSet"]),
        "total_shipping_price": shipping and _amount(shipping),
        "total_tax": order["totalTaxSet"] and _amount(order["totalTaxSet"]),
        "discount_codes": [{"code": code} for code in order["discountCodes"]],
        "billing_address": order["billingAddress"],
        "shipping_address": address
        and address
        | {"province_code": address["provinceCode"], "country_code": address["countryCodeV2"]},
        "line_items": list(map(_item, order["lineItems"]["nodes"])),
        "refunds": list(map(_refund, order["refunds"])),
        "fulfillments": list(map(_fulfilment, order["fulfillments"])),
    }


def _item(item: Payload) -> Payload:
    discounts = [{"amount": _amount(d["allocatedAmountSet"])} for d in item["discountAllocations"]]
    price = _amount(item["originalUnitPriceSet"])
    return item | {"price": price, "discount_allocations": discounts}


def _refund(refund: Payload) -> Payload:
    transactions = [
        {
            "kind": each["kind"].lower(),
            "status": each["status"].lower(),
            "amount": _amount(each["amountSet"]),
        }
        for each in refund["transactions"]["nodes"]
    ]
    return {"created_at": refund["createdAt"], "transactions": transactions}


def _fulfilment(fulfilment: Payload) -> Payload:
    tracking = fulfilment["trackingInfo"]
    return {
        "id": _number(fulfilment),
        "status": fulfilment["status"].lower(),
        "shipment_status": (fulfilment["displayStatus"] or "").lower(),
        "updated_at": fulfilment["updatedAt"],
        "estimated_delivery_at": fulfilment["estimatedDeliveryAt"],
        "tracking_company": tracking[0]["company"] if tracking else None,
        "tracking_numbers": [each["number"] for each in tracking],
        "tracking_urls": [each["url"] for each in tracking],
        "events": [
            event | {"status": event["status"].lower(), "happened_at": event["happenedAt"]}
            for event in reversed(fulfilment["events"]["nodes"])
        ],
    }


def _number(node: Payload) -> str:
    return str(node["id"]).rpartition("/")[2]


def _amount(money: Payload) -> object:
    return money["presentmentMoney"]["amount"]
