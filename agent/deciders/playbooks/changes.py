"""Cancel, readdress or return an order: gather the exact change, propose it, and report on it."""

import re
from collections.abc import Callable

from django.utils.translation import gettext as _

from agent.core.facts import ChangeFact, ItemFact, NotAllowed, OrderFact, TicketFact
from agent.core.goal import CHANGES, Question, Request
from agent.core.state import State
from agent.core.steps import Action
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, button
from agent.deciders.playbooks.report import report_problem
from agent.deciders.playbooks.which_order import which_orders
from agent.deciders.reading.addresses import find_address
from agent.deciders.reading.returns import mentioned, return_reason, wanted_items, wants_exchange
from agent.replies import changes as wording
from agent.replies.formats import paragraph
from orders.numbers import order_key
from orders.statuses import ChangeKind, ChangeStatus, OrderStatus

Gather = Callable[[Request, OrderFact], Action | Say | Unsettled]
A_RETURN = re.compile(r"\b(?:my|the) (?:return|exchange|refund)\b", re.IGNORECASE)
WHOLE_ORDER = re.compile(
    r"\b(?:whole|entire|order (?:with|for|of)|(?<!from )(?<!in )(?<!on )(?:my|the) \w+ order)\b",
    re.I,
)


def cancel_order(request: Request, state: State) -> Need:
    return _change(request, state, _cancellation, lambda order: order.status.unshipped)


def change_address(request: Request, state: State) -> Need:
    return _change(request, state, _address, lambda order: order.status.unshipped)


def request_return(request: Request, state: State) -> Need:
    return _change(request, state, _return, lambda order: order.status is OrderStatus.DELIVERED)


def concerns(request: Request, fact: ChangeFact | NotAllowed) -> bool:
    if request.change:
        return isinstance(fact, ChangeFact) and fact.key == request.change
    is_its_order = not request.orders or order_key(fact.order) in map(order_key, request.orders)
    return CHANGES.get(request.intent) is fact.kind and is_its_order


def _change(
    request: Request, state: State, gather: Gather, fits: Callable[[OrderFact], bool]
) -> Need:
    for change in reversed(state.changes):
        if concerns(request, change):
            return _report(change, state)
    if request.change:
        because = "It is decided." if request.consent is None else "The customer has answered."
        resolve = Action.of("resolve_change", key=request.change)
        return Act(resolve, f"{because} Settle the change, and see where it stands.", guarded=True)
    for refusal in state.facts(NotAllowed):
        if concerns(request, refusal):
            return report_problem(state) or _refuse(refusal, state)

    orders = which_orders(request, state, verified=True, fits=fits)
    if not isinstance(orders, list):
        return orders
    action = gather(request, orders[0])
    if not isinstance(action, Action):
        return action
    if state.result_of(action):
        return Unsettled("The change could not be proposed.")
    return Act(action, "The exact change is known: check it against the policy, and propose it.")


def _cancellation(request: Request, order: OrderFact) -> Action | Unsettled:
    some_items = 0 < len(mentioned(request.text, order.items)) < len(order.items)
    if A_RETURN.search(request.text) or (some_items and not WHOLE_ORDER.search(request.text)):
        return Unsettled("They want to cancel something other than the whole order.")
    return Action.of("cancel_order", order_id=order.number)


def _address(request: Request, order: OrderFact) -> Action | Say:
    *answers, text = request.said(Question.ADDRESS, Question.CONFIRMATION)
    found = [*(find_address(answer, asked=True) for answer in answers), find_address(text)]
    # After a correction that cannot be read, such as a lone postcode, the old address is wrong.
    is_corrected = answers and not found[0] and re.search(r"\d{4}", answers[0])
    if not is_corrected and (address := next(filter(None, found), None)):
        return Action.of("change_address", order_id=order.number, **address.fields)
    text = _("What is the full new address for order %(order)s: street, city and postcode?")
    because = "The new address is not known: ask for it."
    return _ask(text % {"order": order.number}, because, Question.ADDRESS, order)


def _return(request: Request, order: OrderFact) -> Action | Say:
    items = wanted_items(request, order)
    # Asking is a waste of their time where the policy is sure to refuse.
    worth_asking = not (order.status.unshipped or order.status.closed)
    if worth_asking and not items and sum(item.quantity for item in order.items) > 1:
        text = _("Which items from order %(order)s would you like to return?")
        names = [*map(_label, order.items[:8]), _("All of them")]
        because = "The order has several items and none was named: ask which."
        return _ask(text % {"order": order.number}, because, Question.ITEMS, order, names)
    reason = return_reason(request)
    if worth_asking and not reason:
        text = _("What is the reason for the return? Tell me too if you'd prefer an exchange.")
        usual = [_("It arrived damaged"), _("It's the wrong item"), _("I changed my mind")]
        return _ask(text, "No reason was given: ask for one.", Question.REASON, order, usual)
    return Action.of(
        "request_return",
        order_id=order.number,
        items=items,
        return_reason=reason,
        resolution="exchange" if wants_exchange(request) else "refund",
    )


def _label(item: ItemFact) -> str:
    return item.name if item.quantity == 1 else f"{item.quantity} × {item.name}"


def _ask(
    text: str, because: str, question: Question, order: OrderFact, labels: list[str] | None = None
) -> Say:
    buttons = tuple(map(button, labels or []))
    return Say(text, because, question=question, buttons=buttons, order=order.number)


def _report(change: ChangeFact, state: State) -> Say:
    text = wording.about_change(change, by_mail=state.goal.by_mail)
    if change.status is ChangeStatus.PROPOSED:
        because = "Nothing changes without the customer's yes: ask for it."
        buttons = (button(_("Yes, confirm")), button(_("No, leave it")))
        return Say(text, because, True, Question.CONFIRMATION, buttons, change.order)
    waits = change.status is ChangeStatus.REQUESTED
    return Say(text, f"The change is {change.status}: tell the customer.", True, awaits_staff=waits)


def _refuse(refusal: NotAllowed, state: State) -> Say:
    sentences = wording.about_refusal(refusal)
    because = "The policy does not allow it: say why, and promise nothing."
    tickets = [ticket for ticket in state.facts(TicketFact) if ticket.order == refusal.order]
    if refusal.kind is ChangeKind.RETURN and tickets:
        passed = _("I can't promise anything, but our team will look at it, as ticket %(ticket)s.")
        return Say(
            paragraph([*sentences, passed % {"ticket": tickets[-1].number}]), because, guarded=True
        )
    return Say(
        paragraph(sentences), because, guarded=True, buttons=(button(_("Talk to a person")),)
    )
