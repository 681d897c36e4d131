"""The GraphQL documents that read, cancel and readdress orders.

A query may cost 1,000 points. At a point for each object, with paged lists multiplying, a page of
orders costs about 930. That sets the sizes here.
"""

_ITEMS = """
fragment Items on LineItemConnection {
  nodes {
    id sku name quantity currentQuantity originalUnitPriceSet { presentmentMoney { amount } }
    discountAllocations { allocatedAmountSet { presentmentMoney { amount } } }
  }
  pageInfo { hasNextPage endCursor }
}"""

_PACKED = """
fragment Packed on FulfillmentLineItemConnection {
  nodes { quantity lineItem { id sku name } }
  pageInfo { hasNextPage endCursor }
}"""

_REFUNDED = """
fragment Refunded on RefundLineItemConnection {
  nodes {
    quantity restockType lineItem { id }
    subtotalSet { presentmentMoney { amount } } totalTaxSet { presentmentMoney { amount } }
  }
  pageInfo { hasNextPage endCursor }
}"""

_ORDER = """
fragment Facts on Order {
  id name email phone createdAt processedAt updatedAt cancelledAt note taxesIncluded returnStatus
  displayFinancialStatus displayFulfillmentStatus presentmentCurrencyCode
  totalPriceSet { presentmentMoney { amount } }
  discountCodes totalDiscountsSet { presentmentMoney { amount } }
  totalShippingPriceSet { presentmentMoney { amount } } totalTaxSet { presentmentMoney { amount } }
  billingAddress { name phone }
  shippingAddress { name phone address1 address2 city provinceCode zip countryCodeV2 }
  lineItems(first: 9) { ...Items }
  transactions {
    kind status gateway formattedGateway
    paymentDetails { ... on CardPaymentDetails { company number } }
  }
  refunds { createdAt }
  fulfillments {
    id status displayStatus updatedAt estimatedDeliveryAt
    trackingInfo { company number url }
    fulfillmentLineItems(first: 5) { ...Packed }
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
}}{_ORDER}{_ITEMS}{_PACKED}"""

ORDER = f"query Order($id: ID!) {{ order(id: $id) {{ ...Facts }} }}{_ORDER}{_ITEMS}{_PACKED}"

MORE_ITEMS = f"""
query MoreItems($id: ID!, $after: String) {{
  order(id: $id) {{ lineItems(first: 50, after: $after) {{ ...Items }} }}
}}{_ITEMS}"""

MORE_PACKED = f"""
query MorePacked($id: ID!, $after: String) {{
  fulfillment(id: $id) {{ fulfillmentLineItems(first: 100, after: $after) {{ ...Packed }} }}
}}{_PACKED}"""

REFUNDS = f"""
query Refunds($id: ID!) {{
  order(id: $id) {{
    currentTotalPriceSet {{ presentmentMoney {{ amount }} }}
    refunds {{
      id createdAt
      refundLineItems(first: 20) {{ ...Refunded }}
      transactions(first: 20) {{
        nodes {{ kind status amountSet {{ presentmentMoney {{ amount }} }} }}
      }}
    }}
  }}
}}{_REFUNDED}"""

MORE_REFUNDED = f"""
query MoreRefunded($id: ID!, $after: String) {{
  refund(id: $id) {{ refundLineItems(first: 100, after: $after) {{ ...Refunded }} }}
}}{_REFUNDED}"""

# What does not fit in this is left for staff to mark as received.
RETURNS = """
query Returns($id: ID!) {
  order(id: $id) {
    returns(first: 4, reverse: true) {
      nodes {
        reverseFulfillmentOrders(first: 2) {
          nodes {
            lineItems(first: 20) {
              nodes {
                fulfillmentLineItem { lineItem { sku name } }
                dispositions { type quantity createdAt }
              }
            }
          }
        }
      }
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
