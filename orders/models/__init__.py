from orders.models.changes import Event, OrderChange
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
    "Order",
    "OrderChange",
    "Refund",
    "Shipment",
    "ShopPolicy",
    "TrackingEvent",
    "address_line",
]
