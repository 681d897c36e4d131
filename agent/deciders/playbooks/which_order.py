"""The start of every order playbook: settle which orders a request is about, and look them up."""

import re

from django.utils.translation import gettext as _

from agent.core.facts import IdentityNeeded, OrderFact
from agent.core.goal import Request
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.playbooks.needs import Act, Say, ask
from agent.replies.formats import either, paragraph

LIST_ORDERS = Action("list_orders")
NEWEST = re.compile(r"\b(latest|last|newest|most recent)\s+(order|one|purchase)\b", re.IGNORECASE)


def which_orders(request: Request, state: State) -> list[OrderFact] | Act | Say:
    """The request's orders that exist, or what it takes to get at least one."""
    if state.facts(IdentityNeeded):
        return ask(
            _("Please sign in to your account first, so that I can see your orders."),
            "Nothing shows who the customer is: ask them to sign in.",
        )
    numbers = request.orders
    if not numbers:
        if not state.has_done(LIST_ORDERS):
            return Act(LIST_ORDERS, "No order number was given: list the customer's orders.")
        numbers = _evident(request, state.listed_orders)
        if not numbers:
            return ask_which(state, [])

    for number in numbers:
        look_up = Action.of("get_order", order_id=number)
        if not state.order(number) and not state.has_done(look_up):
            return Act(look_up, f"Nothing is known about order {number} yet: look it up.")
    found = [order for number in numbers if (order := state.order(number))]
    return found or second_look(state, [not_found(number) for number in numbers])


def not_found(number: str) -> str:
    return _("I can't find order %(order)s in your account.") % {"order": number}


def second_look(state: State, misses: list[str]) -> Act | Say:
    if not state.has_done(LIST_ORDERS):
        return Act(LIST_ORDERS, "Not found, so it may be mistyped: list the customer's orders.")
    return ask_which(state, misses)


def ask_which(state: State, misses: list[str]) -> Say:
    orders = state.listed_orders
    if not orders:
        none = _("There are no orders in your account. Did you order with another email address?")
        return ask(paragraph([*misses, none]), "The customer has no orders: tell them so.")
    numbers = either([order.number for order in orders])
    buttons = tuple(Button(_label(order), f"#{order.number.lstrip('#')}") for order in orders)
    if misses:
        question = _("Did you mean order %(orders)s?") % {"orders": numbers}
        because = "The number was not found: say so, and ask which order they mean."
    else:
        question = _("Which order do you mean: %(orders)s?") % {"orders": numbers}
        because = "The customer has several orders and named none: ask which one they mean."
    return ask(paragraph([*misses, question]), because, buttons)


def _label(order: OrderFact) -> str:
    return " · ".join([order.number, *(item.name for item in order.items[:1])])


def _evident(request: Request, orders: list[OrderFact]) -> tuple[str, ...]:
    """The only order, the newest if they say so, or the only one with an item that they name."""
    said = " ".join([request.text, *request.answers])
    if len(orders) > 1:
        orders = orders[:1] if NEWEST.search(said) else [o for o in orders if names_item(said, o)]
    return (orders[0].number,) if len(orders) == 1 else ()


def names_item(text: str, order: OrderFact) -> bool:
    # An English product name ends in its noun: "my lamp" is the "Desk lamp".
    nouns = (noun for item in order.items for noun in re.findall(r"[^\W\d]{3,}", item.name)[-1:])
    return any(re.search(rf"\b{noun}(e?s)?\b", text, re.IGNORECASE) for noun in nouns)
