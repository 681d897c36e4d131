"""One of the shop's own actions that has `confirm`. It is made by a call, and may have no order."""

from collections.abc import Mapping
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from config.lib import sandbox
from orders.changes.kinds.base import ChangeKind, StaffWording, Wording
from orders.models import Customer, Order, OrderChange, ShopPolicy, SkillVersion, WriteBack
from orders.skills import calls, placeholders, versions
from orders.statuses import ChangeStatus, Rule


class ShopAction(ChangeKind):
    name = "action"
    label = "Action"
    noun = "action"
    subject = "The action {title!r}"
    standing = {
        ChangeStatus.SENDING: "is requested, and is not known to be made",
        ChangeStatus.DONE: "was made",
        ChangeStatus.STOPPED: "was stopped, and not made",
    }
    task = ""
    is_worth_the_total = False
    is_sent_at_once = True
    wording = Wording(
        question="%(question)s",
        requested=gettext_lazy("I've taken your request: %(title)s."),
        done=gettext_lazy("That's done: %(title)s."),
        refused="",
        requested_receipt=gettext_lazy("Requested"),
        done_receipt=gettext_lazy("Done"),
        not_made={
            ChangeStatus.DECLINED: gettext_lazy(
                "I'm sorry, our team couldn't carry out your request: %(title)s."
            ),
            ChangeStatus.STOPPED: gettext_lazy(
                "I'm sorry, something changed in the meantime, so this request wasn't carried "
                "out: %(title)s."
            ),
            ChangeStatus.WITHDRAWN: gettext_lazy("All right, I've left it as it is."),
            ChangeStatus.EXPIRED: gettext_lazy(
                "That request has expired, so nothing was changed. You can ask me again."
            ),
        },
        left_to_staff=gettext_lazy(
            "I couldn't confirm that it went through. Our team will check and let you know."
        ),
    )
    # An action that is left to staff may have been made, so they check it first.
    staff_wording = StaffWording(
        to_make="To check",
        statuses={ChangeStatus.SENDING: "Being sent", ChangeStatus.TO_MAKE: "To check"},
        approved={
            ChangeStatus.SENDING: "Approved, and being sent.",
            ChangeStatus.TO_MAKE: "Approved, but its call failed. See its ticket.",
            ChangeStatus.STOPPED: (
                "Approved, but not sent: the action or the records have changed since."
            ),
        },
        job="Call for",
        sender="an action's call",
        first_step="Its call did not clearly succeed. Check it",
        last_step="say whether it was made",
        made_button="It was made",
        not_made_button="It was not made",
        marked_made="Marked as made.",
        marked_not_made="Marked as not made.",
    )

    def of(
        self,
        version: SkillVersion,
        inputs: Mapping[str, object],
        customer: Customer | None,
        order: Order | None,
    ) -> OrderChange:
        """Returns an unsaved change, or raises `calls.NotFilled` if it could not be sent."""
        action = versions.read_action(version)
        values = calls.values_for(action, inputs, customer, order, calls.secrets_of(version))
        assert customer
        given = {name: values[name] for name in action.inputs if name in values}
        lines = [placeholders.fill_text(action.confirm, values)]
        named = placeholders.names_in(action.confirm)
        if order and "order.number" not in named:
            lines.append(_("Order %(order)s") % {"order": order.number})
        lines += [f"{action.label_of(n)}: {_shown(v)}" for n, v in given.items() if n not in named]
        return OrderChange(
            kind=self.name,
            customer=customer,
            order=order,
            skill=version,
            title=action.label,
            question="\n".join(lines),
            inputs=given,
        )

    def label_for(self, change: OrderChange) -> str:
        return change.title

    def title(self, change: OrderChange) -> str:
        return f"{change.title} for order {change.order.number}" if change.order else change.title

    def describe(self, change: OrderChange) -> list[str]:
        return [f"The customer said yes to: “{' · '.join(change.question.splitlines())}”"]

    def task_to_make(self, change: OrderChange) -> str:
        return (
            f"{change}: the customer confirmed this, and has not been told that it is done. "
            f"{change.trouble} Deskhand will not send it again. Look it up in the shop's own "
            "system, make it there if it should be made, and then say here whether it was."
        )

    def webhook_fields(self, change: OrderChange) -> dict[str, object]:
        return {"action": change.skill and change.skill.skill.name, "inputs": change.inputs}

    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        return []

    def broken_rule(self, change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
        return None  # the shop's own system decides

    def clash(self, change: OrderChange) -> Rule | None:
        """The same request cannot wait twice, whichever version of the action took it."""
        assert change.skill
        waiting = OrderChange.objects.filter(
            customer=change.customer_id,
            order=change.order,
            skill__in=list(change.skill.skill.versions.values_list("pk", flat=True)),
            status__in=ChangeStatus.waiting(),
        )
        others = waiting.exclude(pk=change.pk).values_list("inputs", flat=True)
        return Rule.ALREADY_REQUESTED if change.inputs in others else None

    def is_outdated(self, change: OrderChange) -> bool:
        """After the yes, a change keeps to its version even if another is published."""
        if (version := change.skill) is None:
            return True
        in_use = versions.in_use(with_drafts=sandbox.active() is not None)
        if change.status == ChangeStatus.PROPOSED and not in_use.filter(pk=version.pk).exists():
            return True
        action = versions.read_action(version)
        try:
            values = calls.values_for(action, change.inputs, change.customer, change.order)
        except calls.NotFilled:
            return True
        return not change.question.startswith(placeholders.fill_text(action.confirm, values))

    def to_check(self, change: OrderChange, policy: ShopPolicy) -> str:
        return ""

    def needs_approval(self, change: OrderChange, policy: ShopPolicy) -> bool:
        assert change.skill
        return versions.read_action(change.skill).needs_approval

    def route(self, change: OrderChange) -> ChangeStatus:
        return ChangeStatus.SENDING

    def send(self, job: WriteBack) -> None:
        from orders.skills import sending  # it imports the kinds

        sending.attempt(job)

    def needs_follow_up(self, change: OrderChange, *, has_task: bool) -> bool:
        """Its run and its event both report a failed call, and only the first opens the task."""
        return change.status == ChangeStatus.TO_MAKE and not has_task

    def outcome(self, change: OrderChange) -> str:
        return "" if change.status in ChangeStatus.waiting() else "settled"


def _shown(value: placeholders.Value) -> str:
    return (_("Yes") if value else _("No")) if isinstance(value, bool) else str(value)
