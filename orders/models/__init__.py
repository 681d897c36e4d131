from config.lib.outages import Outage
from config.lib.site_settings import SiteSettings
from orders.models.catalogue import Product, ProductWord, Spelling, Variant
from orders.models.changes import OrderChange
from orders.models.imports import OrderImport, ProductImport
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
from orders.models.skills import McpServer, Skill, SkillVersion
from orders.models.stores import (
    Fulfilment,
    ProductSync,
    StaleProduct,
    Store,
    StoreRefund,
    StoreSync,
    StoreUpdate,
    WriteBack,
)
