from decimal import Decimal

from django.core.validators import MinValueValidator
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


class ShopPolicy(OneRow):
    """The shop's rules, as one row that staff edit."""

    cancel_statuses = models.JSONField(
        "an order can be cancelled while it is", default=before_shipping, blank=True
    )
    address_statuses = models.JSONField(
        "its address can be changed while it is", default=before_shipping, blank=True
    )
    return_statuses = models.JSONField(
        "it can be returned once it is", default=after_delivery, blank=True
    )
    return_window_days = models.PositiveSmallIntegerField(
        default=30, help_text="Counted from delivery."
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

    def approval_limit(self, currency: str) -> Decimal:
        return usual_limit(currency) if self.approve_above is None else self.approve_above
