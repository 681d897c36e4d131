"""One of the shop's own actions that has `confirm`. It is made by a call, and may have no order."""

from collections.abc import Mapping
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from config.lib import sandbox
from orders.changes.kinds.base import ChangeKind, Wording
from orders.models import Customer, Order, OrderChange, ShopPolicy, SkillVersion
from orders.skills import calls, placeholders, versions
from orders.statuses import ChangeStatus, Rule


class ShopAction(ChangeKind):
    name = "action"
    label = "Action"
    noun = "action"
    task = ""
    alters_order = False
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


def _shown(value: placeholders.Value) -> str:
    return (_("Yes") if value else _("No")) if isinstance(value, bool) else str(value)
