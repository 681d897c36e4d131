"""Playbooks that gather the details of a change, propose it, and report the result."""

from dataclasses import asdict

from django.utils.translation import gettext as _

from agent.core.facts import Address, ChangeFact, NotAllowed, OrderFact
from agent.core.goal import CHANGES, Intent, Question, Request, traits_of
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.parsing.answers import resolution_in
from agent.deciders.playbooks import questions
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, ask_for_person, choice
from agent.deciders.playbooks.tickets import report_problem
from agent.deciders.playbooks.which_order import which_orders
from agent.replies import changes as wording
from agent.replies.formats import paragraph
from agent.tools.changes import checked_address
from orders.numbers import order_key
from orders.statuses import ChangeStatus


def propose(request: Request, state: State) -> Need:
    """Gathers the details of a cancellation, a new address or a return, and proposes it."""
    if report := _report_on(request, state):
        return report
    for refusal in state.facts(NotAllowed):
        if concerns(request, refusal):
            return report_problem(state) or _refuse(refusal, state)

    kind = CHANGES[request.intent]
    orders = which_orders(request, state, verified=True, fits=lambda order: kind in order.possible)
    if not isinstance(orders, list):
        return orders
    order = orders[0]
    tool, gather = PROPOSED_BY[request.intent]
    # Where the policy will refuse, nothing is asked first: the tool says why.
    action: Action | Say = Action.of(tool, order_id=order.number)
    if gather and kind in order.possible:
        action = gather(request, order, state)
    if not isinstance(action, Action):
        return action
    if state.result_of(action):
        return Unsettled("The change could not be proposed.")
    return Act(action, "The exact change is known: check it against the policy, and propose it.")


def concerns(request: Request, fact: ChangeFact | NotAllowed) -> bool:
    if request.change:
        return isinstance(fact, ChangeFact) and fact.key == request.change
    is_its_order = not request.orders or order_key(fact.order) in map(order_key, request.orders)
    return CHANGES.get(request.intent) == fact.kind and is_its_order


def settle(request: Request, state: State) -> Need:
    """Asks for the customer's yes to a proposal of any kind, or acts on it and gives the result."""
    if report := _report_on(request, state):
        return report
    because = "It is decided." if request.consent is None else "The customer has answered."
    resolve = Action.of("resolve_change", key=request.change)
    return Act(resolve, f"{because} Settle the change, and see where it stands.", guarded=True)


def _report_on(request: Request, state: State) -> Say | None:
    changes = (change for change in reversed(state.changes) if concerns(request, change))
    return next((_report(change, state) for change in changes), None)


def _address(request: Request, order: OrderFact, state: State) -> Action | Say:
    given, old = request.slots.address, order.address_parts or Address()
    if given is None:
        return questions.ask_for_address(request, order, None, {})
    tidied, faults = checked_address(given, old)
    if faults:
        return questions.ask_for_address(request, order, Address(**tidied), faults)
    if tidied == asdict(old):
        return questions.ask_for_address(request, order, None, {})
    typed = {field: value for field, value in asdict(given).items() if value}
    return Action.of("change_address", order_id=order.number, **typed)


def _return(request: Request, order: OrderFact, state: State) -> Action | Say:
    slots, items = request.slots, questions.chosen_items(request, order, state)
    if order.items and not items:
        text = _("Which items from order %(order)s would you like to return?")
        return questions.ask_for_items(text % {"order": order.number}, request, order)
    resolution = slots.resolution or resolution_in(request.text, state.goal.language) or "refund"
    if not slots.reason:
        return _ask_for_reason(request, order, resolution)
    if resolution == "exchange" and not slots.wanted:
        text = _("What would you like instead? Please give the size or colour.")
        because = "An exchange needs to say what is wanted: ask."
        form = questions.one_line_form(_("Exchange"), "wanted", _("Wanted instead"))
        refund = choice(_("A refund instead"), request, order.number, resolution="refund")
        return questions.ask(text, because, Question.WANTED, order, [refund], form)
    return Action.of(
        "request_return",
        order_id=order.number,
        items=list(items),
        return_reason=slots.reason,
        resolution=resolution,
        **{"wanted": slots.wanted[:200]} if resolution == "exchange" else {},
    )


# The tool that proposes each change, and the function that gathers its details.
PROPOSED_BY = {
    Intent.CANCEL_ORDER: ("cancel_order", None),
    Intent.CHANGE_ADDRESS: ("change_address", _address),
    Intent.RETURN: ("request_return", _return),
}


def _ask_for_reason(request: Request, order: OrderFact, resolution: str) -> Say:
    usual = [
        _("It doesn't fit"),
        _("It arrived damaged"),
        _("It's the wrong item"),
        _("I changed my mind"),
    ]
    buttons = [choice(reason, request, order.number, reason=reason) for reason in usual]
    if resolution == "refund":
        buttons.append(
            choice(_("I'd prefer an exchange"), request, order.number, resolution="exchange")
        )
    form = questions.one_line_form(_("Another reason"), "reason", _("Reason"))
    text = _("What is the reason for the return?")
    if resolution == "exchange":
        text = _("What is the reason for the exchange?")
    return questions.ask(text, "No reason was given: ask.", Question.REASON, order, buttons, form)


def _report(change: ChangeFact, state: State) -> Say:
    text = wording.about_change(change, by_mail=state.goal.by_mail)
    if change.status is ChangeStatus.PROPOSED:
        because = "Nothing changes without the customer's yes: ask for it."
        buttons = tuple(Button(label, label) for label in (_("Yes, confirm"), _("No, leave it")))
        return Say(text, because, True, Question.CONFIRMATION, buttons, change.order)
    waits = change.status is ChangeStatus.REQUESTED
    return Say(text, f"The change is {change.status}: tell the customer.", True, awaits_staff=waits)


def _refuse(refusal: NotAllowed, state: State) -> Say:
    sentences = wording.about_refusal(refusal)
    because = "The policy does not allow it: say why, and promise nothing."
    tickets = state.tickets_for(refusal.order)
    if traits_of(refusal.kind).trouble_if_refused and tickets:
        passed = _(
            "Our team will check whether an exception applies, as ticket %(ticket)s. "
            "I can't promise one."
        )
        sentences.append(passed % {"ticket": tickets[-1].number})
    return Say(paragraph(sentences), because, guarded=True, buttons=(ask_for_person(),))
