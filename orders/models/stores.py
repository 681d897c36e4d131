import uuid

from django.db import models
from django.utils import timezone

from config.lib.encryption import EncryptedField, Unreadable
from config.lib.jobs import Job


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
        help_text="Agreed cancellations and new addresses are sent to the store, with no refund. "
        "While this is off, each one becomes a task for staff.",
    )

    token = EncryptedField(editable=False)
    token_expires_at = models.DateTimeField(null=True, editable=False)

    synced_at = models.DateTimeField("last sync", null=True, editable=False)
    sync_due_at = models.DateTimeField(default=timezone.now, editable=False)
    sync_began_at = models.DateTimeField(null=True, editable=False)
    sync_cursor = models.TextField(editable=False)
    sync_lease_until = models.DateTimeField(default=timezone.now, editable=False)
    refused_in_a_row = models.PositiveIntegerField(default=0, editable=False)  # orders

    def __str__(self) -> str:
        return self.name

    @property
    def api_source(self) -> str:
        """As an `Outage` names it."""
        return f"Store {self.name}"

    @property
    def webhook_source(self) -> str:
        return f"Webhooks of {self.name}"

    @property
    def orders_source(self) -> str:
        return f"Orders of {self.name}"

    @property
    def sources(self) -> list[str]:
        return [self.api_source, self.webhook_source, self.orders_source]

    @property
    def has_credentials(self) -> bool:
        return bool(self.secret) or isinstance(self.secret, Unreadable)

    @property
    def has_unreadable_secret(self) -> bool:
        return any(isinstance(each, Unreadable) for each in (self.secret, self.webhook_secret))

    def set(self, **fields: object) -> None:
        """Only these columns, since staff and workers write to the row at once."""
        for name, value in fields.items():
            setattr(self, name, value)
        Store.objects.filter(pk=self.pk).update(**fields)


class StoreUpdate(Job):
    """A webhook, or an order that a sync could not take, and what became of it."""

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

    def hold(self, order_id: str, why: str) -> None:
        self._update(waits_for=order_id, error=why)

    def close(self, outcome: str) -> None:
        """A body holds personal details and the key to the order's status page."""
        self.finish(body=b"", waits_for="", outcome=outcome[:300])

    def give_up(self, **fields: object) -> None:
        super().give_up(body=b"", waits_for="", **fields)


class Fulfilment(models.Model):
    """Which parcels a store's fulfilment stands for. Its scans and corrections give only its id."""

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
    """Sees that a store has a change: sends it if that is ours to do, and reads the order back."""

    RETRY_MINUTES = (1, 1, 2, 5)
    IS_OUTGOING = True

    change = models.ForeignKey("orders.OrderChange", models.CASCADE, related_name="write_backs")
    sent_at = models.DateTimeField(null=True, help_text="From then on, the store may have it.")

    def __str__(self) -> str:
        return f"Write-back of {self.change}"
