from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import ModelAdmin, TabularInline

from orders.models import ADDRESS_FIELDS, Customer, Item, Order, Shipment, ShopPolicy, TrackingEvent


class ItemInline(TabularInline):
    model = Item
    extra = 0


class ShipmentInline(TabularInline):
    model = Shipment
    extra = 0
    show_change_link = True


class TrackingEventInline(TabularInline):
    model = TrackingEvent
    extra = 0


@admin.register(Customer)
class CustomerAdmin(ModelAdmin):
    list_display = ["__str__", "email", "is_demo"]
    search_fields = ["name", "email"]
    ordering = ["name"]


@admin.register(Order)
class OrderAdmin(ModelAdmin):
    list_display = ["number", "customer", "status", "placed_at"]
    list_filter = ["status"]
    search_fields = ["number", "customer__email", "customer__name", "shipments__tracking_number"]
    ordering = ["-pk"]
    autocomplete_fields = ["customer"]
    inlines = [ItemInline, ShipmentInline]
    fieldsets = [
        (None, {"fields": [("number", "status"), "placed_at", ("total", "currency")]}),
        ("Customer", {"fields": ["customer", ("contact_name", "contact_phone")]}),
        ("Shipping address", {"fields": [f"ship_{field}" for field in ADDRESS_FIELDS]}),
    ]


@admin.register(Shipment)
class ShipmentAdmin(ModelAdmin):
    list_display = ["__str__", "order", "status", "estimated_delivery"]
    list_filter = ["status"]
    search_fields = ["tracking_number", "order__number"]
    ordering = ["-pk"]
    autocomplete_fields = ["order"]
    inlines = [TrackingEventInline]


@admin.register(ShopPolicy)
class ShopPolicyAdmin(ModelAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        policy, _ = ShopPolicy.objects.get_or_create(pk=1)
        return redirect("admin:orders_shoppolicy_change", policy.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False
