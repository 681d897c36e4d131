from orders.models.changes import Event, OrderChange
from orders.models.one_row import OneRow
from orders.models.orders import (
    ADDRESS_FIELDS,
    Customer,
    Item,
    Order,
    Refund,
    Shipment,
    TrackingEvent,
    address_line,
)
from orders.models.policy import ShopPolicy

__all__ = [
    "ADDRESS_FIELDS",
    "Customer",
    "Event",
    "Item",
    "OneRow",
    "Order",
    "OrderChange",
    "Refund",
    "Shipment",
    "ShopPolicy",
    "TrackingEvent",
    "address_line",
]
