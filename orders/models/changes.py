import uuid
from decimal import Decimal
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models

from orders.models.orders import Customer, Order
from orders.statuses import ChangeStatus, Progress, choices

if TYPE_CHECKING:
    from orders.changes.kinds.base import ChangeKind


def kind_choices() -> list[tuple[str, str]]:
    """The choices are a callable, so that a new kind of change needs no migration."""
    from orders.changes.kinds import KINDS  # the kinds import the models

    return [(kind.name, kind.label) for kind in KINDS]


class OrderChange(models.Model):
    """A change to an order, or an action, through its whole life. Its id is its idempotency key."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="changes")
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="+")
    origin = models.UUIDField(
        null=True, db_index=True, help_text="Its conversation. Staff can make one with none."
    )
    kind = models.CharField(max_length=20, choices=kind_choices)
    status = models.CharField(
        max_length=20, choices=choices(ChangeStatus), default=ChangeStatus.PROPOSED.value
    )

    amount = models.DecimalField(max_digits=15, decimal_places=3, null=True)
    address = models.JSONField(default=dict)
    former_address = models.JSONField(default=dict)
    items = models.JSONField(default=list)  # name, sku, quantity, unit_price and paid of each
    replacements = models.JSONField(default=list)  # what comes instead of `items`, in their shape
    former_items = models.JSONField(default=list)  # all of the order's items, before an edit
    former_total = models.DecimalField(max_digits=15, decimal_places=3, null=True)
    former_tax = models.DecimalField(max_digits=15, decimal_places=3, null=True)
    is_before_tax = models.BooleanField(default=False)  # if so, tax comes on top of its amounts
    difference = models.DecimalField(  # in price: above zero if the customer owes it
        max_digits=15, decimal_places=3, null=True
    )
    fee = models.DecimalField(max_digits=15, decimal_places=3, null=True)  # off a return's refund
    bonus = models.DecimalField(max_digits=15, decimal_places=3, null=True)  # on store credit
    problem = models.CharField(max_length=20, blank=True)  # what a claim says is wrong
    reason = models.TextField(blank=True)
    resolution = models.CharField(max_length=20, blank=True)
    wanted = models.CharField(max_length=200, blank=True, help_text="In an exchange.")

    # These are set for one of the shop's own actions, the only kind that can be without an order.
    skill = models.ForeignKey("orders.SkillVersion", models.SET_NULL, null=True, related_name="+")
    title = models.CharField(max_length=80, blank=True)
    question = models.TextField(blank=True)  # as the customer read it, with every input
    inputs = models.JSONField(default=dict)
    answer = models.JSONField(default=dict)  # the fields that the action shows

    # These are set if staff made the change themselves, in place of a customer's yes.
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    exceptions = models.JSONField(default=list)  # the shop's rules that they set aside
    exception_reason = models.TextField(blank=True)

    expires_at = models.DateTimeField()
    confirmed_at = models.DateTimeField(null=True)
    decided_at = models.DateTimeField(null=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)
    note = models.TextField("note to the customer", blank=True)
    trouble = models.TextField(blank=True, help_text="How its store refused or contradicts it.")
    progress = models.CharField(max_length=20, choices=choices(Progress), blank=True)
    progress_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["confirmed_at"]

    def __str__(self) -> str:
        return self.its_kind.title(self)

    def get_status_display(self) -> str:  # type: ignore[no-redef]
        if self.status == ChangeStatus.TO_MAKE:
            return self.its_kind.staff_wording.to_make
        return self.status.capitalize()

    @property
    def its_kind(self) -> "ChangeKind":
        from orders.changes.kinds import get_kind  # the kinds import the models

        return get_kind(self.kind)

    @property
    def label(self) -> str:
        return self.its_kind.label_for(self)

    @property
    def its_order(self) -> Order:
        """The order, for code that only handles the kinds which alter one."""
        assert self.order, "This change has no order."
        return self.order

    @property
    def overpaid(self) -> Decimal | None:
        """What the customer gets back because the replacements cost less, if that is known."""
        return None if self.difference is None else max(-self.difference, Decimal(0))

    def money(self, amount: Decimal) -> str:
        """Writes an amount for staff."""
        return f"{self.its_order.money(amount)} {self.its_order.currency}".strip()
