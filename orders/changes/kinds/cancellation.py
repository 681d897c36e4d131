"""Cancels a whole order before it ships."""

from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from orders.changes.kinds.base import StoreChange, Wording
from orders.models import Order, OrderChange, ShopPolicy
from orders.records import OrderRecord
from orders.statuses import OrderStatus
from orders.stores.platform import Platform

SHIPPED_ANYWAY = "The store has shipped the order."


class Cancellation(StoreChange):
    name = "cancellation"
    label = "Cancellation"
    noun = "cancellation"
    tool, tool_title = "cancel_order", "Propose a cancellation"
    task = "If it was paid for, refund it."
    store_task = "Cancel it in {store}, and refund it if it was paid for."
    involves_refund = True
    is_before_shipping = True
    ends_order = True
    wording = Wording(
        question=_("Shall I cancel order %(order)s?"),
        requested=_("The cancellation of order %(order)s is requested."),
        done=_("Order %(order)s is now cancelled."),
        refused=_("I can't cancel order %(order)s."),
        requested_receipt=_("Cancellation requested"),
        done_receipt=_("Order cancelled"),
    )

    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        return list(policy.cancel_statuses)

    def refund_due(self, change: OrderChange) -> Decimal | None:
        return change.amount

    def apply(self, change: OrderChange) -> None:
        change.its_order.status = OrderStatus.CANCELLED

    def undo(self, change: OrderChange, record: OrderRecord) -> None:
        record.status = OrderStatus.PROCESSING

    def before_import(self, change: OrderChange, order: Order) -> None:
        if order.status == OrderStatus.CANCELLED:
            order.status = OrderStatus.PENDING  # the source may not know, and may ship it after all

    def after_import(self, change: OrderChange, order: Order) -> None:
        if OrderStatus(order.status).may_be_unshipped:
            order.status = OrderStatus.CANCELLED

    def write_back(self, change: OrderChange, platform: Platform) -> None:
        platform.cancel(change.its_order.external_id)

    def is_in_store(self, change: OrderChange, record: OrderRecord) -> bool:
        return record.status is OrderStatus.CANCELLED

    def describe_missing(self, change: OrderChange, record: OrderRecord) -> str:
        return "The order is still open in the store."

    def store_conflict(self, change: OrderChange, record: OrderRecord, as_of: datetime) -> str:
        if record.status.has_shipped:
            return SHIPPED_ANYWAY
        return self.parcel_conflict(change) or super().store_conflict(change, record, as_of)

    def parcel_conflict(self, change: OrderChange) -> str:
        return SHIPPED_ANYWAY if change.its_order.shipments.exists() else ""
