"""Writes to the shop's records."""

from django.db import transaction

from orders.models import Customer, Item, Order, Refund, Shipment, Store, TrackingEvent
from orders.numbers import order_key, tracking_key
from orders.records import CustomerRecord, OrderRecord, ShipmentRecord
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus


def customer_with_email(email: str, name: str = "") -> Customer:
    customer, _ = Customer.objects.get_or_create(
        email=email.strip().lower(), defaults={"name": name}
    )
    return customer


@transaction.atomic
def save_order(record: OrderRecord, store: Store | None = None) -> bool:
    """Create or update an order, keeping whatever the record leaves out. True if it is new."""
    given = record.model_fields_set
    order = Order.objects.select_for_update().filter(key=order_key(record.number)).first()
    is_new = order is None
    if order is None:
        order = Order(status=OrderStatus.SHIPPED if record.shipments else OrderStatus.PENDING)
    elif record.updated_at and order.updated_at and record.updated_at < order.updated_at:
        return False
    order.store = store or order.store
    plain = {"number", "external_id", "placed_at", "updated_at", "status", "currency", "total"}
    for field in given & plain:
        setattr(order, field, getattr(record, field))
    _set_customer(order, record.customer)
    if "shipping_address" in given:
        order.address = record.shipping_address.model_dump()
    if not is_new:
        _keep_what_was_agreed(order)
    order.save()

    if "items" in given:
        order.items.all().delete()
        Item.objects.bulk_create(
            Item(order=order, sku=i.sku, name=i.name, quantity=i.quantity, unit_price=i.unit_price)
            for i in record.items
        )
    if "refunds" in given:
        order.refunds.all().delete()
        Refund.objects.bulk_create(
            Refund(order=order, at=refund.at, amount=refund.amount) for refund in record.refunds
        )
    if "shipments" in given:
        kept = [_save_shipment(order, shipment).pk for shipment in record.shipments]
        order.shipments.exclude(pk__in=kept).delete()
    return is_new


def _keep_what_was_agreed(order: Order) -> None:
    """The record may come from a system that has not heard what the customer was told."""
    for change in order.changes.filter(status=ChangeStatus.DONE):
        if change.kind == ChangeKind.CANCELLATION and OrderStatus(order.status).unshipped:
            order.status = OrderStatus.CANCELLED
        elif change.kind == ChangeKind.ADDRESS and order.address == change.former_address:
            order.address = change.address


def _set_customer(order: Order, record: CustomerRecord) -> None:
    order.contact_name = record.name or order.contact_name
    order.contact_phone = record.phone or order.contact_phone
    if record.email:
        order.customer = customer_with_email(record.email, record.name)
    elif order.pk is None:
        # Nothing shows that two orders with no email are one person's, so they never share.
        order.customer = Customer.objects.create(name=record.name)


def _save_shipment(order: Order, record: ShipmentRecord) -> Shipment:
    key = tracking_key(record.tracking_number)
    shipment = (order.shipments.filter(key=key).first() if key else None) or Shipment(order=order)
    save_tracking(shipment, record)
    return shipment


@transaction.atomic
def save_tracking(shipment: Shipment, record: ShipmentRecord) -> None:
    """Add a report's scans to a parcel. One that lacks its latest scan does not set its status."""
    known = set(shipment.events.values_list("at", "status")) if shipment.pk else set()
    latest = max((at for at, _ in known), default=None)
    fields = {"carrier", "tracking_number", "tracking_url"}
    if not (latest and record.events) or any(event.at >= latest for event in record.events):
        fields |= {"status", "estimated_delivery"}
    for field in record.model_fields_set & fields:
        setattr(shipment, field, getattr(record, field))
    shipment.save()
    TrackingEvent.objects.bulk_create(
        TrackingEvent(
            shipment=shipment,
            at=event.at,
            status=event.status,
            location=event.location,
            description=event.description,
        )
        for event in record.events
        if (event.at, event.status) not in known
    )
