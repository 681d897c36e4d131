"""Writes the sentences about changes and refunds, which are never left to a model."""

from collections.abc import Iterable
from decimal import Decimal

from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import ChangeFact, NotAllowed, OrderFact
from agent.replies.cards import ORDER_STATUS
from agent.replies.formats import day, days, every, money, paragraph
from orders.changes.kinds import get_kind
from orders.changes.kinds.base import Wording
from orders.statuses import ChangeStatus, OrderStatus, Progress, Rule

NOTHING_CHANGED = gettext_lazy("Nothing has been changed yet.")
BEFORE_TAX = gettext_lazy("That is before tax.")
PROGRESS = {
    Progress.ON_ITS_WAY: gettext_lazy("Your return for order %(order)s is on its way to us."),
    Progress.RECEIVED: gettext_lazy(
        "We received your return for order %(order)s on %(date)s. Our team will now finish it."
    ),
    Progress.REFUNDED: gettext_lazy("Your refund for order %(order)s was issued on %(date)s."),
    Progress.COMPLETED: gettext_lazy("Your replacement for order %(order)s was sent on %(date)s."),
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


def about_change(change: ChangeFact, *, by_mail: bool = False, how_to_send: bool = True) -> str:
    wording = wording_of(change)
    match change.status:
        case ChangeStatus.PROPOSED:
            link = _("To confirm, please open the link below. A reply by email can't confirm it.")
            return "\n".join([proposal(change), link if by_mail else _("Please answer yes or no.")])
        case ChangeStatus.REQUESTED:
            sentences = [_fill(wording.requested, change), _why_it_waits(change)]
        case ChangeStatus.DONE if not change.is_newly_done:
            return _about_progress(change)
        case ChangeStatus.DONE:
            sentences = [_fill(wording.done, change), *_about_money(change)]
        case status:
            sentences = [_fill(wording.not_made.get(status, NOT_MADE[status]), change)]
    if change.note:
        sentences.append(_("Their note: %(note)s") % {"note": change.note})
    if _is_to_send(change) and not (change.instructions or change.url):
        sentences.insert(1, _("Our team will tell you how to send it back."))
    text = "\n".join([paragraph(sentences), *change.values])
    return "\n\n".join([text, *sending_instructions([change] if how_to_send else [])])


def sending_instructions(changes: Iterable[ChangeFact]) -> list[str]:
    """Returns the shop's instructions and link, once for all the returns that are yet to go."""
    parts = (
        part for each in changes if _is_to_send(each) for part in (each.instructions, each.url)
    )
    return list(dict.fromkeys(filter(None, parts)))


def _is_to_send(change: ChangeFact) -> bool:
    return change.is_newly_done and get_kind(change.kind).is_after_delivery


def _why_it_waits(change: ChangeFact) -> str:
    wording = wording_of(change)
    if wording.left_to_staff and change.awaits_store and not change.awaits_call:
        return str(wording.left_to_staff)
    if change.awaits_store:
        return _("It isn't final yet, and we'll let you know.")
    if change.to_pay and wording.to_pay_first:
        return _with_amount(wording.to_pay_first, change.to_pay, change)
    return _("Our team has to approve it, and we'll let you know.")


def _about_money(change: ChangeFact) -> list[str]:
    """Says what is still owed either way, once a change is agreed."""
    wording = wording_of(change)
    if change.to_pay and wording.to_pay_later:
        sentence = _with_amount(wording.to_pay_later, change.to_pay, change)
    elif change.to_get:
        sentence = _with_amount(wording.to_get, change.to_get, change)
    else:
        return []
    return [sentence, str(BEFORE_TAX)] if change.before_tax else [sentence]


def _about_progress(change: ChangeFact) -> str:
    assert change.progress
    assert change.progress_on
    text = str(wording_of(change).progress.get(change.progress, PROGRESS[change.progress]))
    if change.progress is Progress.COMPLETED and change.resolution == "store_credit":
        text = _("Your store credit for order %(order)s was issued on %(date)s.")
    return text % {"order": change.order, "date": day(change.progress_on)}


def proposal(change: ChangeFact) -> str:
    """Returns the confirmation question, with a line for each detail of the change."""
    lines = [_fill(wording_of(change).question, change), change.address, *item_lines(change)]
    if change.reason:
        lines.append(_("Reason: %(reason)s") % {"reason": change.reason})
    return "\n".join(filter(None, [*lines, *_amounts(change)]))


def item_lines(change: ChangeFact) -> list[str]:
    """Returns what an edit takes off and adds, or what an exchange sends instead."""
    new = every([item.label for item in change.replacements])
    if get_kind(change.kind).is_after_delivery:
        wanted = new or change.wanted
        return [_("Wanted instead: %(wanted)s") % {"wanted": wanted}] if wanted else []
    taken = [_fill(_("Taken off: %(items)s"), change)] if change.items else []
    return taken + ([_("Added: %(items)s") % {"items": new}] if new else [])


def _amounts(change: ChangeFact) -> list[str]:
    amounts: dict[str, Decimal | None]
    if change.to_pay is not None:
        if not (change.to_pay or change.to_get):
            return [_("There is no difference in price.")]
        amounts = {
            _("You pay the difference: %(amount)s"): change.to_pay or None,
            _("You get the difference back: %(amount)s"): change.to_get or None,
        }
    elif change.replacements or not get_kind(change.kind).involves_refund:
        is_priced = change.items or change.replacements
        return [_("Our team will work out any difference in price.")] if is_priced else []
    else:
        is_credit = change.resolution == "store_credit"
        amounts = {
            _("Value: %(amount)s"): None if change.amount == change.to_get else change.amount,
            _("Return fee: %(amount)s"): change.fee or None,
            _("Store credit: %(amount)s") if is_credit else _("Refund: %(amount)s"): change.to_get,
        }
    lines = [_with_amount(text, n, change) for text, n in amounts.items() if n is not None]
    return [*lines, str(BEFORE_TAX)] if lines and change.before_tax else lines


def _with_amount(text: str | Promise, amount: Decimal, change: ChangeFact) -> str:
    return str(text) % {"amount": money(amount, change.currency)}


def wording_of(change: ChangeFact) -> Wording:
    return get_kind(change.kind).wording_for(change.resolution)


def _fill(sentence: str | Promise, change: ChangeFact) -> str:
    items = every([item.label for item in change.items]) or _("everything")
    values = {"order": change.order, "address": change.address, "items": items}
    return str(sentence) % (values | {"title": change.title, "question": change.question})


def about_refusal(refusal: NotAllowed) -> list[str]:
    kind, is_exchange = get_kind(refusal.kind), refusal.resolution == "exchange"
    if refusal.last_day and refusal.window_days is not None:
        why = _("Our standard return window of %(days)s closed on %(date)s.")
        if is_exchange:
            why = _("Our standard exchange window of %(days)s closed on %(date)s.")
        why %= {"days": days(refusal.window_days), "date": day(refusal.last_day)}
    elif refusal.last_day:
        why = _("Its holiday return window closed on %(date)s.")
        if is_exchange:
            why = _("Its holiday exchange window closed on %(date)s.")
        why %= {"date": day(refusal.last_day)}
    elif refusal.rule is Rule.FINAL_SALE:
        why = _("Final sale, which can't be returned: %(items)s.")
        if is_exchange:
            why = _("Final sale, which can't be exchanged: %(items)s.")
        why %= {"items": every(refusal.items)}
    elif refusal.rule is Rule.OUT_OF_STOCK:
        why = _("Out of stock: %(items)s.") % {"items": every(refusal.items)}
    elif kind.is_after_delivery and refusal.is_before_delivery:
        why = _("It isn't recorded as delivered yet. Please ask again once it has arrived.")
    elif refusal.rule is Rule.SHIPPED:
        why = _("It has already shipped.")
    elif refusal.rule is Rule.STATUS:
        why = _("Its status is: %(status)s.") % {"status": ORDER_STATUS[refusal.status]}
    else:
        why = _("That has been requested already.")
    return [str(kind.wording_for(refusal.resolution).refused) % {"order": refusal.order}, why]


def about_refunds(order: OrderFact) -> list[str]:
    """Says which refunds were paid, and how each change that leads to one stands."""
    values = {"order": order.number}
    paid = _("A refund of %(amount)s for order %(order)s was issued on %(date)s.")
    undated = _("A refund of %(amount)s for order %(order)s was issued.")
    sentences = [
        (paid if r.on else undated)
        % {**values, "amount": money(r.amount, order.currency), "date": r.on and day(r.on)}
        for r in order.refunds
    ]
    changes = refund_changes(order)
    listed = {refund.on for refund in order.refunds}
    followed = [
        change
        for change in changes
        if change.progress or change.status is ChangeStatus.REQUESTED
        if not (change.progress is Progress.REFUNDED and listed & {change.progress_on, None})
    ]
    if not sentences and order.status is OrderStatus.REFUNDED:
        return [_("Order %(order)s was refunded.") % values]
    if not sentences and not any(each.progress and each.progress.is_final for each in followed):
        sentences.append(_("No refund is recorded for order %(order)s yet.") % values)
        followed = followed or changes[-1:]
    return [*sentences, *(about_change(each, how_to_send=False) for each in followed)]


def refund_changes(order: OrderFact) -> list[ChangeFact]:
    """Returns the changes that lead to a refund, or else an exchange, which explains its lack."""
    changes = [each for each in order.changes if _leads_to_refund(each)]
    return [each for each in changes if each.resolution != "exchange" or each.to_get] or changes


def _leads_to_refund(change: ChangeFact) -> bool:
    is_claim = change.problem and change.resolution != "replacement"
    return bool(get_kind(change.kind).involves_refund or change.to_get or is_claim)
