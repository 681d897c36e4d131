"""Handles each of Shopify's webhook topics."""

from django.db.models import Q

from orders.models import Customer, Event, Outage, Store
from orders.records import safe_payment_method
from orders.records.saving import customer_with_email
from orders.stores import intake
from orders.stores.fields import email, identifier
from orders.stores.platform import Ignored, NotTaken, Payload
from orders.stores.shopify import payloads
from orders.stores.shopify.products import INVENTORY_ITEM

WHOLE_ORDERS = [
    f"orders/{event}"
    for event in ("create", "updated", "paid", "cancelled", "fulfilled", "partially_fulfilled")
]
IGNORED = {
    "refunds/create": "Refunds are read from the order, which comes as orders/updated.",
    "orders/edited": "Edits are read from the order, which comes as orders/updated.",
    "orders/delete": "Deskhand keeps a deleted order, since tickets may be about it.",
}
UNINSTALLED = "The app was uninstalled, so its credentials were erased. The orders stay."


def handle(store: Store, topic: str, payload: Payload) -> str:
    if topic in WHOLE_ORDERS:
        return _take_order(store, payload)
    match topic:
        # These lack the currency, whether stock is counted, and all variants past the 100th.
        case "products/create" | "products/update" | "products/delete":
            return intake.read_product_soon(store, identifier(payload["id"]))
        case "inventory_levels/update":
            item = INVENTORY_ITEM + identifier(payload["inventory_item_id"])
            return intake.read_product_soon(store, item)
        case "fulfillments/create" | "fulfillments/update":
            order_id = identifier(payload["order_id"])
            return intake.take_fulfilment(store, order_id, payloads.fulfilment(payload))
        case "fulfillment_events/create":
            ids = identifier(payload["order_id"]), identifier(payload["fulfillment_id"])
            return intake.take_scan(store, *ids, payloads.scan(payload))
        case "customers/data_request":
            count = _queue_privacy_request(
                Event.Kind.EXPORT_CUSTOMER, store, payload, "orders_requested"
            )
            return f"Customer records to export: {count}."
        case "customers/redact":
            count = _queue_privacy_request(
                Event.Kind.ERASE_CUSTOMER, store, payload, "orders_to_redact"
            )
            return f"Customer records to erase: {count}."
        case "shop/redact":
            return _disconnect(store, payload)
    raise Ignored(IGNORED.get(topic, "Deskhand has no use for this topic."))


def _take_order(store: Store, payload: Payload) -> str:
    """Save an order. A webhook names only the gateway, which must not replace a known card."""
    report = payloads.order(payload)
    stored = store.orders.filter(external_id=report.record.external_id)
    if not (report.record.payment_method or stored.exclude(payment_method="").exists()):
        report.record.payment_method = safe_payment_method(payloads.gateway_name(payload))
    return intake.take_order(store, report)


def _queue_privacy_request(
    kind: Event.Kind, store: Store, payload: Payload, orders_field: str
) -> int:
    """Queue a privacy request for each customer with that email or those orders, and count them."""
    theirs = Q(orders__store=store, orders__external_id__in=list(map(str, payload[orders_field])))
    if address := email(payload["customer"].get("email")):
        theirs |= Q(pk=customer_with_email(address).pk)
    customers = Customer.objects.filter(theirs).distinct()
    for customer in customers:
        Event.objects.create(kind=kind, subject=str(customer.pk))
    return len(customers)


def _disconnect(store: Store, payload: Payload) -> str:
    """Erase the store's credentials. The orders stay, since they are the shop's own records."""
    if "shop_domain" not in payload or "customer" in payload:  # the topic is not signed
        raise NotTaken("The body is not that of shop/redact.")
    store.set(key="", secret="", webhook_secret="", token="", writes_back=False)
    Outage.report(store.api_source, UNINSTALLED)
    return UNINSTALLED
