from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models

from config.lib.one_row import OneRow
from orders.money import usual_limit

# The language packs translate these, for as long as a shop lists them.
HANDOFF_TOPICS = """\
chargeback*, charge back, dispute the charge
legal, lawyer*, attorney*, solicitor*, lawsuit*, sue you, suing, small claims
injur*, hurt me, hurt my, burned my, burnt my, cut my, electric shock, caught fire"""


def before_shipping() -> list[str]:
    return ["pending", "processing"]


def after_delivery() -> list[str]:
    return ["delivered"]


def visible_problems() -> list[str]:
    return ["damaged", "wrong", "faulty"]


class ShopPolicy(OneRow):
    """The shop's rules, as one row that staff edit."""

    cancel_statuses = models.JSONField(
        "an order can be cancelled while it is", default=before_shipping, blank=True
    )
    address_statuses = models.JSONField(
        "its address can be changed while it is", default=before_shipping, blank=True
    )
    edit_statuses = models.JSONField(
        "its items can be changed while it is", default=before_shipping, blank=True
    )
    return_statuses = models.JSONField(
        "it can be returned once it is", default=after_delivery, blank=True
    )
    return_window_days = models.PositiveSmallIntegerField(
        default=30, help_text="Counted from delivery."
    )
    holiday_orders_from = models.DateField("for orders placed from", null=True, blank=True)
    holiday_orders_to = models.DateField("to", null=True, blank=True)
    holiday_returns_until = models.DateField("returns are open until", null=True, blank=True)
    final_sale = models.TextField(
        "items that cannot be returned",
        default="final sale",
        blank=True,
        help_text="SKUs, product tags, or words in an item's name, between commas or on their own "
        "lines.",
    )
    return_fee = models.DecimalField(
        max_digits=14,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Taken off a refund, in the order's currency. Enter 0 if returns are free. If it "
        "is empty, customers are told what the items are worth, but no amount is promised.",
    )
    store_credit_bonus = models.PositiveSmallIntegerField(
        "store credit bonus, in percent",
        null=True,
        blank=True,
        validators=[MaxValueValidator(100)],
        help_text="Enter 0 to offer store credit with no bonus. If it is empty, store credit is "
        "not offered, and staff decide when a customer asks for it.",
    )
    return_instructions = models.TextField(
        blank=True,
        max_length=2000,
        help_text="How to pack and send a return. Customers get this once it is accepted.",
    )
    return_url = models.CharField(
        "label or returns portal",
        max_length=500,
        blank=True,
        validators=[URLValidator(["http", "https"])],
        help_text="A link that customers get with the instructions. {order} in it becomes the "
        "order's number.",
    )
    photo_problems = models.JSONField(
        "ask for a photo of goods that are", default=visible_problems, blank=True
    )
    approve_above = models.DecimalField(
        max_digits=14,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Staff approve a change that concerns more than this, in the order's currency. "
        "If it is empty, the limit is about 200 US dollars' worth of that currency.",
    )
    stalled_after_days = models.PositiveSmallIntegerField(
        default=7,
        validators=[MinValueValidator(1)],
        help_text="A parcel on its way with no scan for this many days has stalled.",
    )
    ship_within_days = models.PositiveSmallIntegerField(
        default=14,
        validators=[MinValueValidator(1)],
        help_text="An order that is still being prepared after this many days is overdue.",
    )
    handoff_topics = models.TextField(
        "topics that always go to a person",
        default=HANDOFF_TOPICS,
        blank=True,
        help_text="Words or phrases, between commas or on their own lines. * matches any ending.",
    )

    class Meta:
        verbose_name_plural = "shop policy"

    def clean(self) -> None:
        dates = [self.holiday_orders_from, self.holiday_orders_to, self.holiday_returns_until]
        given = [date for date in dates if date]
        if given and (given != dates or given != sorted(given)):
            raise ValidationError("A holiday window needs all three dates, earliest first.")

    @property
    def explains_returns(self) -> bool:
        """Whether a customer can send a return back without hearing from staff first."""
        return bool(self.return_instructions or self.return_url)

    def approval_limit(self, currency: str) -> Decimal:
        return usual_limit(currency) if self.approve_above is None else self.approve_above
