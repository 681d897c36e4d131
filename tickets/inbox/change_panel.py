"""What staff see of a change and can do about it, on its own page and on its ticket."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django import forms
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest

from orders.changes import progress
from orders.models import OrderChange, ShopPolicy, StoreRefund
from orders.statuses import ChangeStatus, Progress
from tickets import approvals, claims
from tickets.customer_panel.staff_changes import describe_exception
from tickets.inbox import actions, views

MOVES = {
    Progress.ON_ITS_WAY: "It is on its way back",
    Progress.RECEIVED: "We have received it",
    Progress.REFUNDED: "I have refunded it",
    Progress.COMPLETED: "I have sent the replacement",
}
AMOUNT = forms.DecimalField(max_digits=15, decimal_places=3)


@dataclass
class Panel:
    change: OrderChange
    note: str
    longest_note = actions.LONGEST_DECISION_NOTE

    @property
    def details(self) -> str:
        return approvals.details(self.change)

    @property
    def exception(self) -> str:
        return describe_exception(self.change)

    @property
    def is_undecided(self) -> bool:
        return self.change.status in approvals.FOR_STAFF

    @cached_property
    def refund_job(self) -> StoreRefund | None:
        return progress.store_refund(self.change)

    @property
    def refund_issued(self) -> str:
        return self.change.money(self.refund_job.amount) if self.refund_job else ""

    @property
    def has_failed(self) -> bool:
        job, is_paid = self.refund_job, self.change.progress == Progress.REFUNDED
        return bool(self.change.trouble or (job and not (job.due_at or job.done_at or is_paid)))

    @cached_property
    def warning(self) -> str:
        if self.has_failed or self.change.status == ChangeStatus.TO_MAKE:
            return approvals.task(self.change)
        is_wanted = self.is_undecided and self.change.problem in ShopPolicy.current().photo_problems
        ticket = approvals.ticket_of(self.change) if is_wanted else None
        if ticket and not claims.has_photo(ticket):
            return "The shop policy asks for a photo, and none has come yet."
        kind, is_made = self.change.its_kind, self.change.status == ChangeStatus.DONE
        is_paid = self.change.progress == Progress.REFUNDED or self.refund_job
        if is_made and not is_paid and kind.refund_due(self.change) != 0:
            return (caution := kind.earlier_refund(self.change)) and f"{caution}."
        return ""

    @cached_property
    def stages(self) -> list[tuple[Progress, bool]]:
        """Returns each stage of a change that is made, and whether it has been reached."""
        is_made = self.change.status == ChangeStatus.DONE
        stages = self.change.its_kind.stages(self.change) if is_made else ()
        return [(stage, stage not in progress.next_stages(self.change)) for stage in stages]

    @property
    def moves(self) -> list[tuple[Progress, str]]:
        labels = dict(MOVES)
        if self.change.resolution == "store_credit":
            labels[Progress.COMPLETED] = "I have given the store credit"
        elif self.change.difference:
            labels[Progress.COMPLETED] += " and settled the difference"
        return [(stage, labels[stage]) for stage in progress.next_stages(self.change)]

    @property
    def may_issue_refund(self) -> bool:
        return progress.may_issue_refund(self.change)

    @property
    def suggested_refund(self) -> Decimal | None:
        return progress.suggested_refund(self.change)

    @property
    def largest_refund(self) -> Decimal | None:
        return progress.largest_refund(self.change)


def act(request: HttpRequest, change: OrderChange) -> str:
    """Does what the pressed button says. A second click on Approve must not mark it as made."""
    posted, staff = request.POST, views.staff_of(request)
    if "stage" in posted:
        if posted["stage"] not in MOVES:
            raise BadRequest("There is no such stage.")
        return actions.move_on(change, staff, Progress(posted["stage"]))
    if "refund" in posted:
        try:
            return actions.issue_refund(change, staff, AMOUNT.clean(posted["refund"]))
        except ValidationError as fault:
            raise actions.Refused(f"Nothing was paid. {fault.messages[0]}") from fault
    if (decision := posted.get("decision")) in ("made", "not_made"):
        return actions.conclude(change, staff, made=decision == "made", note=posted.get("note", ""))
    return views.decide_as_posted(request, change)
