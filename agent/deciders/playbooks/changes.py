"""Playbooks that gather the details of a change, propose it, and report the result."""

from collections.abc import Mapping
from dataclasses import asdict, replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import Address, ChangeFact, NotAllowed, OrderFact, TicketFact
from agent.core.goal import CHANGES, Intent, Question, Request, traits_of
from agent.core.state import State
from agent.core.steps import Action, Button, Form, FormField
from agent.deciders.parsing.answers import resolution_of
from agent.deciders.playbooks import items
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, ask, ask_for_person, choice
from agent.deciders.playbooks.tickets import report_problem
from agent.deciders.playbooks.which_order import which_orders
from agent.replies import changes as wording
from agent.replies.formats import country_name, every, paragraph
from agent.tools.changes import checked_address, unsent
from orders.addresses import check_address
from orders.numbers import order_key
from orders.statuses import ChangeStatus

ADDRESS_LABELS = {
    "name": gettext_lazy("Recipient"),
    "line1": gettext_lazy("Street and number"),
    "line2": gettext_lazy("Apartment or floor"),
    "city": gettext_lazy("City"),
    "region": gettext_lazy("State or region"),
    "postal_code": gettext_lazy("Postcode"),
    "country": gettext_lazy("Country"),
}


def propose(request: Request, state: State) -> Need:
    """Gathers the details of a change, and proposes it."""
    if report := _report(request, state):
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
    action: Action | Act | Say = Action.of(tool, order_id=order.number)
    if resolution_of(request, state.goal.language) == "exchange":
        action = Action.of(tool, order_id=order.number, resolution="exchange")
    # Staff may still edit an order that the policy keeps the agent from editing.
    is_for_staff = request.intent is Intent.EDIT_ORDER and order.status.may_be_unshipped
    if gather and (kind in order.possible or is_for_staff):
        action = gather(request, order, state)
    if not isinstance(action, Action):
        return action
    if result := state.result_of(action):
        if isinstance(result.fact, TicketFact):
            return _left_to_staff(result.fact)
        return Unsettled("The change could not be proposed.")
    return Act(action, "The exact change is known: check it against the policy, and propose it.")


def concerns(request: Request, fact: ChangeFact | NotAllowed) -> bool:
    if request.change:
        return isinstance(fact, ChangeFact) and fact.key == request.change
    is_its_order = not request.orders or order_key(fact.order) in map(order_key, request.orders)
    return CHANGES.get(request.intent) == fact.kind and is_its_order


def settle(request: Request, state: State) -> Need:
    """Asks for the customer's yes to a proposal of any kind, or acts on it and gives the result."""
    send = Action.of("send_action", key=request.change)
    is_tried = any(step.action == send for step in state.steps)
    if (action := unsent(state)) and action.key == request.change and not is_tried:
        return Act(send, "The action is agreed: send it once, and see the result.", guarded=True)
    if report := _report(request, state):
        return report
    because = "It is decided." if request.consent is None else "The customer has answered."
    resolve = Action.of("resolve_change", key=request.change)
    return Act(resolve, f"{because} Settle the change, and see where it stands.", guarded=True)


def _address(request: Request, order: OrderFact, state: State) -> Action | Say:
    given, old = request.slots.address, order.address_parts or Address()
    if given is None:
        return _ask_for_address(request, order, old, {})
    tidied, faults = checked_address(given, old)
    if faults or tidied == asdict(old):
        return _ask_for_address(request, order, Address(**tidied), faults)
    typed = {field: value for field, value in asdict(given).items() if value}
    return Action.of("change_address", order_id=order.number, **typed)


def _ask_for_address(
    request: Request, order: OrderFact, given: Address, faults: Mapping[str, str]
) -> Say:
    """Asks with a form, filled in with what they typed or else with the order's address."""
    values = asdict(given)
    text = _("What is the new address for order %(order)s?") % {"order": order.number}
    buttons = []
    if "country" in faults:
        as_before = replace(given, country=(order.address_parts or Address()).country)
        if not check_address(asdict(as_before))[1]:
            label = country_name(as_before.country)
            buttons.append(choice(label, request, order.number, address=as_before))
        text = _("Which country is that address in? Please check the rest of it too.")
    elif faults:
        at_fault = every([str(ADDRESS_LABELS[name]) for name in faults])
        text = _("That address isn't complete or valid yet. Please check: %(fields)s.")
        text %= {"fields": at_fault}
    # Every field is shown, since they may change the country.
    values["country"] = country_name(values["country"])
    fields = tuple(
        FormField(
            name,
            str(label),
            values[name],
            kind="country" if name == "country" else "text",
            is_required=name in ("line1", "country"),
        )
        for name, label in ADDRESS_LABELS.items()
    )
    because = "No valid new address is known: ask for it."
    return ask(text, because, Question.ADDRESS, order, buttons, Form(_("New address"), fields))


# The tool that proposes each change, and the function that gathers its details.
PROPOSED_BY = {
    Intent.CANCEL_ORDER: ("cancel_order", None),
    Intent.CHANGE_ADDRESS: ("change_address", _address),
    Intent.EDIT_ORDER: ("edit_order", items.edit),
    Intent.RETURN: ("request_return", items.return_items),
}


def _left_to_staff(ticket: TicketFact) -> Say:
    text = _(
        "I've passed this to our team, as ticket %(ticket)s. Order %(order)s stays as it is until "
        "they confirm the change."
    )
    values = {"ticket": ticket.number, "order": ticket.order}
    return Say(text % values, "Staff have the change: say so.")


def _report(request: Request, state: State) -> Say | None:
    """Says where the request's latest change stands, if it has one."""
    change = next((each for each in reversed(state.changes) if concerns(request, each)), None)
    if change is None:
        return None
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
    if traits_of(refusal.kind).trouble_if_refused and refusal.may_be_excepted and tickets:
        passed = _(
            "Our team will check whether an exception applies, as ticket %(ticket)s. "
            "I can't promise one."
        )
        sentences.append(passed % {"ticket": tickets[-1].number})
    return Say(paragraph(sentences), because, guarded=True, buttons=(ask_for_person(),))
