"""Writes the sentences about changes and refunds, which are never left to a model."""

from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import ChangeFact, NotAllowed, OrderFact
from agent.replies.cards import ORDER_STATUS
from agent.replies.formats import day, days, every, money, paragraph
from orders.changes.kinds import get_kind
from orders.changes.kinds.base import Wording
from orders.statuses import ChangeStatus, OrderStatus, Rule

NOTHING_CHANGED = gettext_lazy("Nothing has been changed yet.")
NOT_MADE = {
    ChangeStatus.DECLINED: gettext_lazy(
        "I'm sorry, our team declined your request for order %(order)s."
    ),
    ChangeStatus.STOPPED: gettext_lazy(
        "I'm sorry, order %(order)s shipped or changed in the meantime, so your request couldn't "
        "be carried out."
    ),
    ChangeStatus.WITHDRAWN: gettext_lazy("All right, I've left order %(order)s as it is."),
    ChangeStatus.EXPIRED: gettext_lazy(
        "That request has expired, so order %(order)s is unchanged. You can ask me again."
    ),
}


def about_change(change: ChangeFact, *, by_mail: bool = False) -> str:
    wording = wording_of(change)
    match change.status:
        case ChangeStatus.PROPOSED:
            link = _("To confirm, please open the link below. A reply by email can't confirm it.")
            return "\n".join([proposal(change), link if by_mail else _("Please answer yes or no.")])
        case ChangeStatus.REQUESTED if change.awaits_store:
            waiting = _("It isn't final yet, and we'll let you know.")
            sentences = [_fill(wording.requested, change), waiting]
        case ChangeStatus.REQUESTED:
            waiting = _("Our team has to approve it, and we'll let you know.")
            sentences = [_fill(wording.requested, change), waiting]
        case ChangeStatus.DONE:
            sentences = [_fill(wording.done, change)]
        case status:
            sentences = [_fill(NOT_MADE[status], change)]
    if change.note:
        sentences.append(_("Their note: %(note)s") % {"note": change.note})
    return paragraph(sentences)


def proposal(change: ChangeFact) -> str:
    """Returns the confirmation question, with a line for each detail of the change."""
    lines = [_fill(wording_of(change).question, change)]
    if change.address:
        lines.append(change.address)
    if change.wanted:
        lines.append(_("Wanted instead: %(wanted)s") % {"wanted": change.wanted})
    if change.reason:
        lines.append(_("Reason: %(reason)s") % {"reason": change.reason})
    if change.amount is not None and get_kind(change.kind).involves_refund:
        lines.append(_("Value: %(amount)s") % {"amount": money(change.amount, change.currency)})
    return "\n".join(lines)


def wording_of(change: ChangeFact) -> Wording:
    return get_kind(change.kind).wording_for(change.resolution)


def _fill(sentence: str | Promise, change: ChangeFact) -> str:
    items = every([item.label for item in change.items]) or _("everything")
    return str(sentence) % {"order": change.order, "address": change.address, "items": items}


def about_refusal(refusal: NotAllowed) -> list[str]:
    kind = get_kind(refusal.kind)
    if refusal.last_day and refusal.window_days is not None:
        values = {"days": days(refusal.window_days), "date": day(refusal.last_day)}
        why = _("Our standard return window of %(days)s closed on %(date)s.") % values
    elif kind.is_after_delivery and refusal.is_before_delivery:
        why = _("It isn't recorded as delivered yet. Please ask again once it has arrived.")
    elif refusal.rule is Rule.SHIPPED:
        why = _("It has already shipped.")
    elif refusal.rule is Rule.STATUS:
        why = _("Its status is: %(status)s.") % {"status": ORDER_STATUS[refusal.status]}
    else:
        why = _("That has been requested already.")
    return [str(kind.wording.refused) % {"order": refusal.order}, why]


def about_refunds(order: OrderFact) -> list[str]:
    values = {"order": order.number}
    if order.refunds:
        paid = _("A refund of %(amount)s for order %(order)s was issued on %(date)s.")
        undated = _("A refund of %(amount)s for order %(order)s was issued.")
        return [
            (paid if r.on else undated)
            % {**values, "amount": money(r.amount, order.currency), "date": r.on and day(r.on)}
            for r in order.refunds
        ]
    if order.status is OrderStatus.REFUNDED:
        return [_("Order %(order)s was refunded.") % values]
    latest = [change for change in order.changes if get_kind(change.kind).involves_refund][-1:]
    return [
        _("No refund is recorded for order %(order)s yet.") % values,
        *map(about_change, latest),
    ]
