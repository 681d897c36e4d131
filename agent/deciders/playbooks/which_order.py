"""The start of every order playbook: settle which orders a request is about, and look them up."""

from collections.abc import Callable
from dataclasses import replace

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.parsing.mentions import mentions_any
from agent.deciders.playbooks.identify import identify
from agent.deciders.playbooks.needs import Act, Say, ask_for_person, choice
from agent.languages.phrases import ordinal, says, words
from agent.replies.formats import either, paragraph

LIST_ORDERS = Action("list_orders")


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
        likely = likely_orders(request, state, fits)
        if len(likely) != 1:
            return ask_which(request, likely, [])
        numbers = (likely[0].number,)

    for number in numbers:
        look_up = Action.of("get_order", order_id=number)
        if not state.order(number) and not state.has_done(look_up):
            return Act(look_up, f"Nothing is known about order {number} yet: look it up.")
    found = [order for number in numbers if (order := state.order(number))]
    return found or second_look(request, state, [not_found(number) for number in numbers])


def not_found(number: str) -> str:
    return _("I can't find order %(order)s in your account.") % {"order": number}


def second_look(request: Request, state: State, misses: list[str]) -> Act | Say:
    if not state.has_done(LIST_ORDERS):
        return Act(LIST_ORDERS, "Not found, so it may be mistyped: list the customer's orders.")
    return ask_which(request, state.listed_orders, misses)


def ask_which(request: Request, orders: list[OrderFact], misses: list[str]) -> Say:
    if not orders:
        none = _("There are no orders in your account. Did you order with another email address?")
        because = "The customer has no orders: tell them so."
        return Say(
            paragraph([*misses, none]),
            because,
            question=Question.ORDER,
            buttons=(ask_for_person(),),
        )
    numbers = either([order.number for order in orders])
    buttons = tuple(_button(request, order, is_only=len(orders) == 1) for order in orders)
    if misses:
        question = _("Did you mean order %(orders)s?") % {"orders": numbers}
        because = "The number was not found: say so, and ask which order they mean."
    else:
        question = _("Which order do you mean: %(orders)s?") % {"orders": numbers}
        because = "The customer has several orders and named none: ask which one they mean."
    return Say(paragraph([*misses, question]), because, question=Question.ORDER, buttons=buttons)


def _button(request: Request, order: OrderFact, *, is_only: bool) -> Button:
    label = " · ".join([order.number, *(item.name for item in order.items[:1])])
    button = choice(label, replace(request, parcels=()), order.number)
    return replace(button, text=f"#{order.number.lstrip('#')}", takes_yes=is_only)


def likely_orders(
    request: Request, state: State, fits: Callable[[OrderFact], bool]
) -> list[OrderFact]:
    """Of those listed: the newest if they say so, those with the item that they name, the one that
    we were just discussing, or those that fit."""
    orders, language = state.listed_orders, state.goal.language
    said = " ".join(request.said(Question.ORDER))
    if says(said, language, "newest"):
        orders = orders[:1]
    shared = [mentions_any(said, order.items) for order in orders]
    orders = [order for order, count in zip(orders, shared, strict=True) if count == max(shared)]
    means_another = says(said, language, "another") or ordinal(words(said), language)
    fitting = [order for order in orders if fits(order)]
    recalled = [order for order in orders if (order.number,) == state.goal.recalled_orders]
    if recalled and not means_another:
        return (
            recalled
            if fits(recalled[0]) or says(said, language, "the_same")
            else recalled + fitting
        )
    return fitting or orders
