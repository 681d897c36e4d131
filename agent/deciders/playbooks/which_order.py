"""The start of every order playbook: settle which orders a request is about, and look them up."""

import re
from collections.abc import Callable

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.playbooks.identify import identify
from agent.deciders.playbooks.needs import Act, Say
from agent.deciders.reading.requests import ANOTHER
from agent.deciders.reading.returns import mentioned
from agent.replies.formats import either, paragraph

LIST_ORDERS = Action("list_orders")
NEWEST = re.compile(r"\b(latest|last|newest|most recent)\s+(order|one|purchase)\b", re.IGNORECASE)


def which_orders(
    request: Request,
    state: State,
    *,
    verified: bool = False,
    fits: Callable[[OrderFact], bool] = lambda order: True,
) -> list[OrderFact] | Act | Say:
    """The request's orders that exist, or what it takes to get at least one.

    `fits` tells which orders the customer is likely to mean when they name none.
    """
    if proof := identify(request, state, verified=verified):
        return proof
    numbers = request.orders
    if not numbers:
        if not state.has_done(LIST_ORDERS):
            return Act(LIST_ORDERS, "No order number was given: list the customer's orders.")
        numbers = _evident(request, state, fits)
        if not numbers:
            return ask_which([o for o in state.listed_orders if fits(o)] or state.listed_orders, [])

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
    return ask_which(state.listed_orders, misses)


def ask_which(orders: list[OrderFact], misses: list[str]) -> Say:
    if not orders:
        none = _("There are no orders in your account. Did you order with another email address?")
        because = "The customer has no orders: tell them so."
        return Say(paragraph([*misses, none]), because, question=Question.ORDER)
    numbers = either([order.number for order in orders])
    buttons = tuple(Button(_label(order), f"#{order.number.lstrip('#')}") for order in orders)
    if misses:
        question = _("Did you mean order %(orders)s?") % {"orders": numbers}
        because = "The number was not found: say so, and ask which order they mean."
    else:
        question = _("Which order do you mean: %(orders)s?") % {"orders": numbers}
        because = "The customer has several orders and named none: ask which one they mean."
    return Say(paragraph([*misses, question]), because, question=Question.ORDER, buttons=buttons)


def _label(order: OrderFact) -> str:
    return " · ".join([order.number, *(item.name for item in order.items[:1])])


def _evident(request: Request, state: State, fits: Callable[[OrderFact], bool]) -> tuple[str, ...]:
    """The newest if they say so, the one with the item they name, the one that we were just
    discussing, or the only one that fits."""
    orders = state.listed_orders
    said = " ".join(request.said(Question.ORDER))
    if NEWEST.search(said):
        orders = orders[:1]
    orders = [order for order in orders if mentioned(said, order.items)] or orders
    if len(state.goal.recalled_orders) == 1 and not ANOTHER.search(said):
        orders = [order for order in orders if order.number in state.goal.recalled_orders] or orders
    orders = [order for order in orders if fits(order)] or orders
    return (orders[0].number,) if len(orders) == 1 else ()
