from config.lib.outages import Outage
from orders.models.changes import OrderChange
from orders.models.imports import OrderImport
from orders.models.jobs import Event, FailedJob, Watch, Webhook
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
from orders.models.stores import Fulfilment, Store, StoreSync, StoreUpdate, WriteBack

__all__ = [
    "ADDRESS_FIELDS",
    "Customer",
    "Event",
    "FailedJob",
    "Fulfilment",
    "Item",
    "Order",
    "OrderChange",
    "OrderImport",
    "Outage",
    "Refund",
    "Shipment",
    "ShopPolicy",
    "Store",
    "StoreSync",
    "StoreUpdate",
    "TrackingEvent",
    "Watch",
    "Webhook",
    "WriteBack",
    "address_line",
]
