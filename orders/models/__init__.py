from config.lib.one_row import OneRow
from orders.models.changes import Event, OrderChange
from orders.models.errands import Job
from orders.models.imports import OrderImport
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
from orders.models.outages import Outage
from orders.models.policy import ShopPolicy
from orders.models.stores import Fulfilment, Store, StoreUpdate, WriteBack
from orders.models.watches import Watch
from orders.models.webhooks import Webhook

__all__ = [
    "ADDRESS_FIELDS",
    "Customer",
    "Event",
    "Fulfilment",
    "Item",
    "Job",
    "OneRow",
    "Order",
    "OrderChange",
    "OrderImport",
    "Outage",
    "Refund",
    "Shipment",
    "ShopPolicy",
    "Store",
    "StoreUpdate",
    "TrackingEvent",
    "Watch",
    "Webhook",
    "WriteBack",
    "address_line",
]
