"""A claim for goods that are damaged, wrong, missing or faulty. Staff decide on every one."""

from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from orders.changes.items import lines, listing, sold_out, unit_counts
from orders.changes.kinds.base import ChangeKind, StaffWording, Wording
from orders.models import OrderChange, ShopPolicy
from orders.statuses import ChangeStatus, OrderStatus, Progress, Rule

PROBLEMS = ("damaged", "wrong", "missing", "faulty")

# A claim changes nothing until staff approve it, so the customer is asked no question.
FOR_REFUND = Wording(
    question="",
    requested=_("Your report about %(items)s from order %(order)s is with our team."),
    done=_("Our team has approved a refund for %(items)s from order %(order)s."),
    refused="",
    requested_receipt=_("Problem reported"),
    done_receipt=_("Refund approved"),
    to_get=_("Our team will refund %(amount)s."),
)
FOR_REPLACEMENT = replace(
    FOR_REFUND,
    done=_("Our team has approved a replacement for %(items)s from order %(order)s."),
    done_receipt=_("Replacement approved"),
)


class Claim(ChangeKind):
    """Its `resolution` is the remedy that the customer prefers, until staff choose one."""

    name = "claim"
    label = "Claim"
    noun = "claim"
    task = "Send the replacement."
    arguments = ("amount", "items", "problem", "resolution")
    remedies = ("replacement", "refund")
    is_worth_the_total = False
    is_open_to_guests = True
    wording = FOR_REFUND
    staff_wording = StaffWording(approved={ChangeStatus.DONE: "Approved."})

    def wording_for(self, resolution: str) -> Wording:
        return FOR_REPLACEMENT if resolution == "replacement" else FOR_REFUND

    def describe(self, change: OrderChange) -> list[str]:
        is_undecided = change.resolution and change.status == ChangeStatus.REQUESTED
        preferred = f"They would prefer a {change.resolution}"
        return [
            f"{change.problem.capitalize()}: {listing(change.items) or 'items not named'}",
            preferred if is_undecided else change.resolution.capitalize(),
            *super().describe(change),
        ]

    def task_for(self, change: OrderChange, policy: ShopPolicy) -> str:
        return "Refund it." if change.resolution == "refund" else self.task

    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        return [OrderStatus.SHIPPED, OrderStatus.DELIVERED]

    def clash(self, change: OrderChange) -> Rule | None:
        return None  # a replacement can arrive broken too, so staff are warned instead

    def needs_approval(self, change: OrderChange, policy: ShopPolicy) -> bool:
        return True

    def to_check(self, change: OrderChange, policy: ShopPolicy) -> str:
        checks = [overlap(change, self.name, "return") or self.earlier_refund(change)]
        if gone := sold_out(change.items):
            checks.append(f"Sold out, so it cannot be replaced now: {', '.join(gone)}")
        return ". ".join(filter(None, checks))

    def refund_due(self, change: OrderChange) -> Decimal | None:
        return change.amount if change.resolution == "refund" else Decimal(0)

    def promised(self, change: OrderChange) -> Decimal | None:
        return (self.refund_due(change) or None) if change.status == ChangeStatus.DONE else None

    def stages(self, change: OrderChange) -> tuple[Progress, ...]:
        is_refund = change.resolution == "refund"
        return Progress.APPROVED, Progress.REFUNDED if is_refund else Progress.COMPLETED


def overlap(change: OrderChange, *kinds: str) -> str:
    """Warns staff if a standing change of these kinds is about some of the same items."""
    own = unit_counts(lines(change.items))
    standing = [ChangeStatus.REQUESTED, ChangeStatus.DONE]
    for other in change.its_order.changes.filter(status__in=standing, kind__in=kinds):
        is_shared = own & unit_counts(lines(other.items)) or not (own and other.items)
        if is_shared and other.pk != change.pk:
            what = listing(other.items) or "this order"
            noun = other.its_kind.noun_for(other.resolution)
            article = "an" if noun[0] in "aeiou" else "a"
            return f"Take care not to pay twice: there is also {article} {noun} for {what}"
    return ""
