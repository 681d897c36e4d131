"""The first steps of every order playbook: identify the customer, and find the order they mean."""

from collections.abc import Callable
from dataclasses import replace

from django.utils.translation import gettext as _

from agent.core.facts import CodeSent, OrderFact, TooManyTries
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Action, Button, Kind
from agent.deciders.parsing.mentions import mentions_any
from agent.deciders.playbooks.needs import Act, Say, ask_for_person, choice
from agent.languages.phrases import ordinal, says, words_without
from agent.replies.formats import either, paragraph
from agent.tools.identity import given_code, given_details
from orders.numbers import order_key

CHECK_CODE = Action("check_code")
LIST_ORDERS = Action("list_orders")


def identify(request: Request, state: State, *, verified: bool) -> Act | Say | None:
    """Returns the next step in proving who the visitor is, or None if enough is proved."""
    if state.principal.verified:
        return None
    known = state.principal.looked_up
    closed = [number for number in request.orders if order_key(number) not in known]
    if state.goal.by_mail and (verified or closed or not known):
        return _refuse_by_mail()
    by_email = not request.orders and given_details(request).email
    if verified or by_email or request.asked is Question.CODE or request.slots.new_code:
        return _identify_by_code(request, state)
    if not closed and known:
        return None
    if closed:
        return identify_by_details(request, state, closed[0])
    text = _("Please tell me your order number, and the email, phone or postcode that you used.")
    return _ask_for_details(text, "Nothing shows who this is: ask for an order and a detail.")


def _refuse_by_mail() -> Say:
    text = _(
        "To keep orders private, I can only discuss one with the email address that it was placed "
        "with. Please send us a new email from that address."
    )
    because = "Nothing in a mail proves who wrote it: say where to write from."
    return Say(text, because, guarded=True, buttons=(ask_for_person(),))


def identify_by_details(request: Request, state: State, number: str) -> Act | Say:
    values = {"order": number}
    if not given_details(request):
        text = _("To see order %(order)s, I need the email, phone or postcode used with it.")
        return _ask_for_details(text % values, "Nothing shows who this is: ask for a detail.")
    check = Action.of("check_details", order_number=number)
    result = state.result_of(check)
    if result is None:
        return Act(check, "They gave a detail of the order: compare it.", guarded=True)
    if result.kind is Kind.DENIED:
        return _locked_out()
    text = _("I can't find order %(order)s with those details. Please check both and try again.")
    return _ask_for_details(text % values, "The details match no order: ask again.")


def _identify_by_code(request: Request, state: State) -> Act | Say:
    unanswered = tuple(each for each in request.answers if each.question is not Question.CODE)
    again = (choice(_("Send a new code"), replace(request, answers=unanswered), new_code=True),)
    if given_code(state):
        result = state.result_of(CHECK_CODE)
        if result is None:
            return Act(CHECK_CODE, "They typed a code: compare it.", guarded=True)
        text = _("That code isn't right. Please try again.")
        if result.kind is Kind.DENIED:
            text = _("That code has expired or was tried too often. You can ask for a new one.")
        return Say(text, "The code was not accepted: say so.", True, Question.CODE, again)
    if request.asked is Question.CODE and not request.slots.new_code:
        text = _("Please type the 6-digit code from our email.")
        return Say(text, "A code was sent, and none typed: ask for it.", True, Question.CODE, again)

    targets = [*request.orders, *state.principal.looked_up[-1:], given_details(request).email]
    if not targets[0]:
        text = _("Please tell me your order number, or the email that you ordered with.")
        return _ask_for_details(text, "There is nowhere to send a code yet: ask.")
    if state.facts(TooManyTries):
        return _locked_out()
    if not state.facts(CodeSent):
        send = Action.of("send_code", to=targets[0])
        return Act(send, "This needs a verified customer: mail a code.", guarded=True)
    text = _(
        "First I need to be sure that it's you. If the order exists, a 6-digit code is on its way "
        "to its email address. Please type it here."
    )
    if targets[0] == given_details(request).email:
        text = _(
            "First I need to be sure that it's you. If we know that email address, a 6-digit code "
            "is on its way to it. Please type it here."
        )
    return Say(text, "A code was sent: ask for it.", True, Question.CODE, again)


def _locked_out() -> Say:
    text = _("There have been too many tries. Please sign in, try later, or ask for a person.")
    person = (ask_for_person(),)
    return Say(text, "The limit on tries is reached: say so.", guarded=True, buttons=person)


def _ask_for_details(text: str, because: str) -> Say:
    return Say(text, because, guarded=True, question=Question.DETAILS)


def which_orders(
    request: Request,
    state: State,
    *,
    verified: bool = False,
    fits: Callable[[OrderFact], bool] = lambda order: True,
) -> list[OrderFact] | Act | Say:
    """Returns the request's orders, or the action or question that will find one.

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
            return _ask_which_order(request, likely, [])
        numbers = (likely[0].number,)

    for number in numbers:
        look_up = Action.of("get_order", order_id=number)
        if not state.order(number) and not state.has_done(look_up):
            return Act(look_up, f"Nothing is known about order {number} yet: look it up.")
    found = [order for number in numbers if (order := state.order(number))]
    return found or offer_other_orders(request, state, [not_found(number) for number in numbers])


def not_found(number: str) -> str:
    return _("I can't find order %(order)s in your account.") % {"order": number}


def offer_other_orders(request: Request, state: State, misses: list[str]) -> Act | Say:
    if not state.has_done(LIST_ORDERS):
        return Act(LIST_ORDERS, "Not found, so it may be mistyped: list the customer's orders.")
    return _ask_which_order(request, state.listed_orders, misses)


def _ask_which_order(request: Request, orders: list[OrderFact], misses: list[str]) -> Say:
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
    """Narrows the listed orders to those that the customer probably means.

    That is the newest if they say so, those with an item that they name, the one that was just
    discussed, or those that fit the request.
    """
    orders, language = state.listed_orders, state.goal.language
    said = " ".join(request.said(Question.ORDER))
    if says(said, language, "newest"):
        orders = orders[:1]
    rest = " ".join(words_without(said, language, "which_parcel"))
    shared = [mentions_any(rest, order.items) for order in orders]
    orders = [order for order, count in zip(orders, shared, strict=True) if count == max(shared)]
    means_another = says(rest, language, "another") or ordinal(rest, language)
    fitting = [order for order in orders if fits(order)]
    recalled = [order for order in orders if (order.number,) == state.goal.recalled_orders]
    if recalled and not means_another:
        is_meant = fits(recalled[0]) or says(said, language, "the_same")
        return recalled if is_meant else recalled + fitting
    return fitting or orders
