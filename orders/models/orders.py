"""Customers and their orders, with items, refunds, parcels and scans."""

from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.utils import timezone

from orders.models.stores import Store
from orders.money import tidy
from orders.numbers import item_label, order_key, tracking_key
from orders.statuses import OrderStatus, ShipmentStatus, choices

ADDRESS_FIELDS = ("name", "line1", "line2", "city", "region", "postal_code", "country")


def address_line(address: dict[str, str]) -> str:
    return ", ".join(filter(None, map(address.get, ADDRESS_FIELDS)))


class Customer(models.Model):
    email = models.EmailField(blank=True, db_index=True)
    name = models.CharField(max_length=200, blank=True)
    is_demo = models.BooleanField(
        "demo data", default=False, help_text="In demo mode, anyone can chat as this customer."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["email"], condition=~models.Q(email=""), name="one_customer_per_email"
            )
        ]

    def __str__(self) -> str:
        return self.name or self.email or f"Guest {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.clean()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.email = self.email.strip().lower()


class Order(models.Model):
    number = models.CharField(max_length=64)
    key = models.CharField(max_length=200, unique=True, editable=False)
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders")
    contact_name = models.CharField(max_length=200, blank=True)
    contact_phone = models.CharField(max_length=50, blank=True)
    placed_at = models.DateTimeField(null=True, blank=True)
    status = models.CharField(
        max_length=20, choices=choices(OrderStatus), default=OrderStatus.PENDING.value
    )
    currency = models.CharField(max_length=3, blank=True)
    total = models.DecimalField(max_digits=15, decimal_places=3, null=True, blank=True)
    discount_code = models.CharField(max_length=200, blank=True)
    discount_amount = models.DecimalField(max_digits=15, decimal_places=3, null=True, blank=True)
    shipping_cost = models.DecimalField(max_digits=15, decimal_places=3, null=True, blank=True)
    tax = models.DecimalField(max_digits=15, decimal_places=3, null=True, blank=True)
    payment_method = models.CharField(max_length=200, blank=True)
    note = models.TextField(blank=True, help_text="The order's customer may be told what it says.")
    ship_name = models.CharField("recipient", max_length=200, blank=True)
    ship_line1 = models.CharField("address line 1", max_length=200, blank=True)
    ship_line2 = models.CharField("address line 2", max_length=200, blank=True)
    ship_city = models.CharField("city", max_length=200, blank=True)
    ship_region = models.CharField("region", max_length=200, blank=True)
    ship_postal_code = models.CharField("postal code", max_length=200, blank=True)
    ship_country = models.CharField("country", max_length=200, blank=True)

    store = models.ForeignKey(
        Store, models.SET_NULL, null=True, editable=False, related_name="orders"
    )
    external_id = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    updated_at = models.DateTimeField(null=True, editable=False, help_text="By its source's clock.")
    as_of = models.DateTimeField(
        null=True, editable=False, help_text="The newest date in any record of it."
    )
    first_seen_at = models.DateTimeField(default=timezone.now, editable=False)
    is_erased = models.BooleanField(
        default=False, editable=False, help_text="Its customer was erased, so no record changes it."
    )

    def __str__(self) -> str:
        return f"Order {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = order_key(self.number)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if Order.objects.filter(key=order_key(self.number)).exclude(pk=self.pk).exists():
            raise ValidationError({"number": "Another order has this number."})

    @property
    def address(self) -> dict[str, str]:
        return {field: getattr(self, f"ship_{field}") for field in ADDRESS_FIELDS}

    @address.setter
    def address(self, address: dict[str, str]) -> None:
        for field in ADDRESS_FIELDS:
            setattr(self, f"ship_{field}", address.get(field, ""))

    @property
    def address_line(self) -> str:
        return address_line(self.address)

    def money(self, amount: Decimal | None) -> Decimal | None:
        return None if amount is None else tidy(amount, self.currency)


class Item(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="items")
    sku = models.CharField("SKU", max_length=200, blank=True)
    name = models.CharField(max_length=500, blank=True)
    quantity = models.PositiveIntegerField(default=1, null=True, blank=True)
    unit_price = models.DecimalField(max_digits=15, decimal_places=3, null=True, blank=True)
    paid = models.DecimalField(
        max_digits=15,
        decimal_places=3,
        null=True,
        blank=True,
        help_text="For the whole line, after discounts.",
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return item_label(self.name or self.sku, self.quantity)


class Refund(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="refunds")
    at = models.DateTimeField(null=True, blank=True)  # a shop's export gives only the sum
    amount = models.DecimalField(max_digits=15, decimal_places=3)

    class Meta:
        ordering = ["at", "pk"]

    def __str__(self) -> str:
        return f"Refund of {self.at:%Y-%m-%d}" if self.at else "Refund with no date"


class Shipment(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="shipments")
    carrier = models.CharField(max_length=200, blank=True)
    tracking_number = models.CharField(max_length=100, blank=True)
    key = models.CharField(max_length=200, db_index=True, editable=False)
    status = models.CharField(
        max_length=20, choices=choices(ShipmentStatus), default=ShipmentStatus.UNKNOWN.value
    )
    estimated_delivery = models.DateField(null=True, blank=True)
    tracking_url = models.CharField(
        "tracking link", max_length=500, blank=True, validators=[URLValidator(["http", "https"])]
    )
    items = models.JSONField(default=list, editable=False)  # sku and quantity of each, if known
    tracker_id = models.CharField(max_length=100, blank=True, db_index=True, editable=False)
    checked_at = models.DateTimeField(
        null=True, editable=False, help_text="When the carrier was last heard about it."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.carrier} {self.tracking_number}".strip() or "Untracked parcel"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = tracking_key(self.tracking_number)
        super().save(*args, **kwargs)


class TrackingEvent(models.Model):
    shipment = models.ForeignKey(Shipment, models.CASCADE, related_name="events")
    at = models.DateTimeField()
    status = models.CharField(max_length=20, choices=choices(ShipmentStatus))
    location = models.CharField(max_length=200, blank=True)
    description = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["at", "pk"]

    def __str__(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M} {self.get_status_display()}"
