"""The admin pages for customers, orders, parcels and the shop policy."""

from __future__ import annotations

from typing import Any

from django.contrib import admin
from django.db.models import Field, TextField
from django.http import HttpRequest
from unfold.admin import ModelAdmin, StackedInline
from unfold.widgets import UnfoldAdminTextareaWidget

from config.lib.admin import OneRowAdmin, ShowsAmounts, TableInline, checkboxes
from config.lib.bad_input import AutocompleteAdmin
from orders.changes.kinds.claim import PROBLEMS
from orders.models import (
    ADDRESS_FIELDS,
    Customer,
    Item,
    Order,
    Refund,
    Shipment,
    ShopPolicy,
    TrackingEvent,
)
from orders.packing import contents, not_shipped
from orders.records import safe_note, safe_payment_method
from orders.statuses import OrderStatus, choices


class ItemInline(ShowsAmounts, TableInline):
    model = Item
    extra = 0


class ShowsContents:
    readonly_fields: Any = ["holds"]

    @admin.display(description="Items")
    def holds(self, parcel: Shipment) -> str:
        packed = contents(parcel, list(parcel.order.items.all())) if parcel.items else []
        return ", ".join(map(str, packed)) or "Not on record"


class ShipmentInline(ShowsContents, StackedInline):
    model = Shipment
    fields = [
        ("carrier", "tracking_number"),
        ("status", "estimated_delivery"),
        "tracking_url",
        "holds",
    ]
    extra = 0
    show_change_link = True


class RefundInline(ShowsAmounts, TableInline):
    model = Refund
    extra = 0


class TrackingEventInline(TableInline):
    model = TrackingEvent
    extra = 0


@admin.register(Customer)
class CustomerAdmin(ModelAdmin):
    list_display = ["__str__", "email", "is_demo"]
    search_fields = ["name", "email"]
    ordering = ["name"]
    change_form_after_template = "privacy/link.html"


@admin.register(Order)
class OrderAdmin(ShowsAmounts, AutocompleteAdmin):
    list_display = ["number", "customer", "status", "placed_at"]
    list_filter = ["status"]
    search_fields = ["number", "customer__email", "customer__name", "shipments__tracking_number"]
    ordering = ["-pk"]
    autocomplete_fields = ["customer"]
    inlines = [ItemInline, ShipmentInline, RefundInline]
    fieldsets = [
        (None, {"fields": [("number", "status"), "placed_at", ("total", "currency")]}),
        ("Charges", {"fields": [("discount_code", "discount_amount"), ("shipping_cost", "tax")]}),
        ("Payment and note", {"fields": ["payment_method", "note"]}),
        ("Customer", {"fields": ["customer", ("contact_name", "contact_phone")]}),
        ("Shipping address", {"fields": [f"ship_{field}" for field in ADDRESS_FIELDS]}),
    ]
    readonly_fields = ["still_to_ship"]

    def get_fieldsets(self, request: HttpRequest, obj: Order | None = None) -> Any:
        partly_shipped = ("Partly shipped", {"fields": ["still_to_ship"]})
        return [*self.fieldsets, *([partly_shipped] if obj and not_shipped(obj) else [])]

    def still_to_ship(self, order: Order) -> str:
        return ", ".join(map(str, not_shipped(order)))

    def save_model(self, request: HttpRequest, obj: Order, form: Any, change: bool) -> None:
        obj.note, obj.payment_method = safe_note(obj.note), safe_payment_method(obj.payment_method)
        super().save_model(request, obj, form, change)


@admin.register(Shipment)
class ShipmentAdmin(ShowsContents, AutocompleteAdmin):
    list_display = ["__str__", "order", "status", "estimated_delivery"]
    list_filter = ["status"]
    search_fields = ["tracking_number", "order__number"]
    ordering = ["-pk"]
    autocomplete_fields = ["order"]
    inlines = [TrackingEventInline]


@admin.register(ShopPolicy)
class ShopPolicyAdmin(OneRowAdmin):
    formfield_overrides = {TextField: {"widget": UnfoldAdminTextareaWidget({"rows": 3})}}
    fieldsets = [
        ("Before shipping", {"fields": ["cancel_statuses", "address_statuses", "edit_statuses"]}),
        (
            "Returns",
            {
                "fields": [
                    *("return_statuses", "return_window_days", "final_sale"),
                    *("return_fee", "store_credit_bonus", "return_instructions", "return_url"),
                ]
            },
        ),
        (
            "Holiday return window",
            {"fields": ["holiday_orders_from", "holiday_orders_to", "holiday_returns_until"]},
        ),
        ("Deliveries", {"fields": ["stalled_after_days", "ship_within_days", "photo_problems"]}),
        ("When staff decide", {"fields": ["approve_above", "handoff_topics"]}),
    ]

    def formfield_for_dbfield(
        self, db_field: Field[Any, Any], request: HttpRequest, **kwargs: Any
    ) -> Any:
        if db_field.name == "photo_problems":
            return checkboxes(db_field, [(each, each.capitalize()) for each in PROBLEMS])
        if not db_field.name.endswith("_statuses"):
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        offered = {s for s in OrderStatus if not s.closed and s is not OrderStatus.UNKNOWN}
        return checkboxes(db_field, [c for c in choices(OrderStatus) if c[0] in offered])
