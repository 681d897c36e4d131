"""Changes and refunds, in sentences. These are never left to a model."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import ChangeFact, NotAllowed, OrderFact
from agent.replies.cards import ORDER_STATUS
from agent.replies.formats import day, days, every, money, paragraph
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus, Rule

NOTHING_CHANGED = gettext_lazy("Nothing has been changed yet.")
DONE = {
    ChangeKind.CANCELLATION: gettext_lazy("Order %(order)s is now cancelled."),
    ChangeKind.ADDRESS: gettext_lazy("Order %(order)s will now go to %(address)s."),
    ChangeKind.RETURN: gettext_lazy(
        "Your return for order %(order)s is accepted. Our team will tell you how to send it back."
    ),
}
REQUESTED = {
    ChangeKind.CANCELLATION: gettext_lazy("The cancellation of order %(order)s is requested."),
    ChangeKind.ADDRESS: gettext_lazy("The address change for order %(order)s is requested."),
    ChangeKind.RETURN: gettext_lazy("The return for order %(order)s is requested."),
}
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
CANNOT = {
    ChangeKind.CANCELLATION: gettext_lazy("I can't cancel order %(order)s."),
    ChangeKind.ADDRESS: gettext_lazy("I can't change the address of order %(order)s."),
    ChangeKind.RETURN: gettext_lazy("I can't start a return for order %(order)s."),
}


def about_change(change: ChangeFact, *, by_mail: bool = False) -> str:
    values = {"order": change.order, "address": change.address}
    match change.status:
        case ChangeStatus.PROPOSED:
            link = _("To confirm, please open the link below. A reply by email can't confirm it.")
            return "\n".join([proposal(change), link if by_mail else _("Please answer yes or no.")])
        case ChangeStatus.REQUESTED if change.awaits_store:
            waiting = _("It isn't final yet, and we'll let you know.")
            sentences = [REQUESTED[change.kind] % values, waiting]
        case ChangeStatus.REQUESTED:
            waiting = _("Our team has to approve it, and we'll let you know.")
            sentences = [REQUESTED[change.kind] % values, waiting]
        case ChangeStatus.DONE if change.resolution == "exchange":
            text = _(
                "Your exchange for order %(order)s is accepted. Our team will tell you how to send "
                "the item back."
            )
            sentences = [text % values]
        case ChangeStatus.DONE:
            sentences = [DONE[change.kind] % values]
        case status:
            sentences = [NOT_MADE[status] % values]
    if change.note:
        sentences.append(_("Their note: %(note)s") % {"note": change.note})
    return paragraph(sentences)


def proposal(change: ChangeFact) -> str:
    items = every([item.label for item in change.items]) or _("everything")
    values = {"order": change.order, "address": change.address, "items": items}
    if change.kind is ChangeKind.CANCELLATION:
        lines = [_("Shall I cancel order %(order)s?") % values]
    elif change.kind is ChangeKind.ADDRESS:
        lines = [
            _("Shall I send order %(order)s to this address instead?") % values,
            change.address,
        ]
    elif change.resolution == "exchange":
        lines = [_("Shall I request an exchange of %(items)s from order %(order)s?") % values]
        if change.wanted:
            lines.append(_("Wanted instead: %(wanted)s") % {"wanted": change.wanted})
    elif change.resolution == "store_credit":
        text = _("Shall I request a return of %(items)s from order %(order)s, for store credit?")
        lines = [text % values]
    else:
        lines = [
            _("Shall I request a return of %(items)s from order %(order)s, for a refund?") % values
        ]
    if change.reason:
        lines.append(_("Reason: %(reason)s") % {"reason": change.reason})
    if change.amount is not None and change.kind is not ChangeKind.ADDRESS:
        lines.append(_("Value: %(amount)s") % {"amount": money(change.amount, change.currency)})
    return "\n".join(lines)


def about_refusal(refusal: NotAllowed) -> list[str]:
    if refusal.last_day and refusal.window_days is not None:
        values = {"days": days(refusal.window_days), "date": day(refusal.last_day)}
        why = _("Our standard return window of %(days)s closed on %(date)s.") % values
    elif refusal.is_too_early:
        why = _("It isn't recorded as delivered yet. Please ask again once it has arrived.")
    elif refusal.rule is Rule.SHIPPED:
        why = _("It has already shipped.")
    elif refusal.rule is Rule.STATUS:
        why = _("Its status is: %(status)s.") % {"status": ORDER_STATUS[refusal.status]}
    else:
        why = _("That has been requested already.")
    return [CANNOT[refusal.kind] % {"order": refusal.order}, why]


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
    latest = [change for change in order.changes if change.kind is not ChangeKind.ADDRESS][-1:]
    return [
        _("No refund is recorded for order %(order)s yet.") % values,
        *map(about_change, latest),
    ]
