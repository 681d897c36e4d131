"""A connection to a store, and the jobs that read from it and write to it."""

import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from config.lib.encryption import EncryptedField, Unreadable
from config.lib.jobs import ERROR_CHARACTERS, Job
from orders.models.jobs import Event


class Store(models.Model):
    """A connection to the system that takes the shop's orders."""

    name = models.CharField(max_length=100, unique=True)
    platform = models.CharField(max_length=20)
    address = models.CharField(max_length=200)
    key = models.CharField("client ID or consumer key", max_length=200, blank=True)
    secret = EncryptedField(editable=False)
    webhook_secret = EncryptedField(editable=False)
    webhook_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    writes_back = models.BooleanField(
        "make changes in the store",
        default=False,
        help_text="Agreed cancellations, new addresses and changes of items are sent to the store, "
        "and staff can issue a refund from its ticket. No money moves without their click. "
        "While this is off, each one becomes a task for staff.",
    )

    token = EncryptedField(editable=False)
    token_expires_at = models.DateTimeField(null=True, editable=False)

    synced_at = models.DateTimeField("last sync", null=True, editable=False)
    refused_in_a_row = models.PositiveIntegerField(default=0, editable=False)  # orders

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        is_new = self._state.adding
        super().save(*args, **kwargs)
        if is_new:
            StoreSync.objects.create(store=self)
            ProductSync.objects.create(store=self)

    @property
    def api_source(self) -> str:
        """The name under which an `Outage` of the store's API is filed."""
        return f"Store {self.name}"

    @property
    def webhook_source(self) -> str:
        return f"Webhooks of {self.name}"

    @property
    def orders_source(self) -> str:
        return f"Orders of {self.name}"

    @property
    def products_source(self) -> str:
        return f"Products of {self.name}"

    @property
    def sources(self) -> list[str]:
        return [self.api_source, self.webhook_source, self.orders_source, self.products_source]

    @property
    def has_credentials(self) -> bool:
        return bool(self.secret) or isinstance(self.secret, Unreadable)

    @property
    def has_unreadable_secret(self) -> bool:
        return any(isinstance(each, Unreadable) for each in (self.secret, self.webhook_secret))

    def set(self, **fields: object) -> None:
        """Save only these columns, since staff and workers write to the row at the same time."""
        for name, value in fields.items():
            setattr(self, name, value)
        Store.objects.filter(pk=self.pk).update(**fields)


class Sync(Job):
    """A recurring job that reads pages from a store, and how far it has got."""

    RETRY_MINUTES = (5,)  # a worker that is silent for so long has died
    GIVES_UP = False
    IS_OUTGOING = True

    store: "models.OneToOneField[Store, Store]"
    cursor = models.TextField()  # of the next page, and empty between two syncs
    began_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def public_name(self) -> str:
        return str(self.store)

    @property
    def source(self) -> str:
        """The name under which the job's `Outage` is filed."""
        return self.store.api_source

    def start_soon(self, **fields: object) -> None:
        """Make the sync due now. One with an attempt is running already, and keeps its claim."""
        idle = type(self)._default_manager.filter(pk=self.pk, attempts=0)
        idle.update(due_at=timezone.now(), done_at=None, **fields)

    def end_turn(self, wait: timedelta, error: str = "") -> None:
        self.renew(due_at=timezone.now() + wait, attempts=0, error=error[:ERROR_CHARACTERS])


class StoreSync(Sync):
    """Reads a store's orders."""

    store = models.OneToOneField(Store, models.CASCADE, related_name="sync")

    def __str__(self) -> str:
        return f"Sync of {self.store}"


class ProductSync(Sync):
    """Reads a store's products, in passes over those that changed or over all of them."""

    store = models.OneToOneField(Store, models.CASCADE, related_name="product_sync")
    is_whole = models.BooleanField(default=True)  # the pass that is under way
    synced_at = models.DateTimeField(null=True)  # when the last finished pass began
    ended_at = models.DateTimeField(null=True)
    whole_due_at = models.DateTimeField(null=True)  # empty if a whole pass is due now

    def __str__(self) -> str:
        return f"Product sync of {self.store}"

    @property
    def source(self) -> str:
        return self.store.products_source


class StaleProduct(models.Model):
    """A product to read again, because a webhook named it or a whole pass did not list it."""

    store = models.ForeignKey(Store, models.CASCADE, related_name="stale_products")
    reference = models.CharField(max_length=100)  # as `Platform.fetch_products` takes it
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["store", "reference"], name="one_row_per_stale_product")
        ]

    def __str__(self) -> str:
        return f"Product {self.reference} of {self.store}"


class StoreUpdate(Job):
    """A store's webhook, or an order that a sync could not save, and what became of it."""

    KEPT_FOR = timedelta(days=30)
    CANNOT_RESTART = "Its body was erased. The next sync reads the order."

    store = models.ForeignKey(Store, models.CASCADE, related_name="updates")
    topic = models.CharField(max_length=100)
    digest = models.CharField(max_length=64)
    body = models.BinaryField(default=b"")
    waits_for = models.CharField(max_length=64, blank=True, db_index=True)  # the store's order id
    outcome = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["store", "digest"], name="one_update_per_delivery")
        ]

    def __str__(self) -> str:
        return f"{self.topic} from {self.store}"

    def close(self, outcome: str) -> None:
        """Finish and erase the body, which holds personal details and the order page's key."""
        self.finish(body=b"", waits_for="", outcome=outcome[:300])

    def give_up(self, **fields: object) -> None:
        super().give_up(body=b"", waits_for="", **fields)


class Fulfilment(models.Model):
    """Links a store's fulfilment to its parcels, since scans and corrections give only its id."""

    order = models.ForeignKey("orders.Order", models.CASCADE, related_name="fulfilments")
    external_id = models.CharField(max_length=64)
    updated_at = models.DateTimeField()
    parcels = models.JSONField(default=list)  # each one's `Shipment.key`

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["order", "external_id"], name="one_row_per_fulfilment")
        ]

    def __str__(self) -> str:
        return f"Fulfilment {self.external_id}"


class WriteBack(Job):
    """Sends a change to the store and reads the order back to check it, or sends an action."""

    RETRY_MINUTES = (1, 1, 2, 5)
    IS_OUTGOING = True
    CANNOT_RESTART = "The change was left to staff, under Approvals."

    change = models.ForeignKey("orders.OrderChange", models.CASCADE, related_name="write_backs")
    sent_at = models.DateTimeField(null=True, help_text="From then on, the store may have it.")

    def __str__(self) -> str:
        return f"{self.change.its_kind.staff_wording.job} {self.change}"


class StoreRefund(Job):
    """Pays a change's refund through its order's store, at a member of staff's request."""

    RETRY_MINUTES = (1, 1, 2, 5)
    IS_OUTGOING = True
    CANNOT_RESTART = "The refund was left to staff, on its ticket."

    change = models.OneToOneField("orders.OrderChange", models.CASCADE, related_name="store_refund")
    amount = models.DecimalField(max_digits=15, decimal_places=3)
    issued_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    sent_at = models.DateTimeField(null=True, help_text="From then on, the store may have paid it.")
    refunded_before = models.DecimalField(  # the sum of the refunds that staff saw at their click
        max_digits=15, decimal_places=3, null=True
    )

    def __str__(self) -> str:
        return f"Refund for {self.change}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.refunded_before is None:
            self.refunded_before = sum(each.amount for each in self.change.its_order.refunds.all())
        super().save(*args, **kwargs)

    @transaction.atomic
    def give_up(self, **fields: object) -> None:
        """Leave the refund to staff, or raise `ClaimLost` if another worker has it by now."""
        self.renew(due_at=None, **fields)
        Event.objects.create(kind=Event.Kind.CHANGE_NEEDS_STAFF, subject=str(self.change_id))
