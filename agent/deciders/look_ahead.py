"""Fetches what the model will probably need before its first call, so most turns take one call."""

from collections.abc import Iterator

from agent.core.facts import ItemFact, OrderFact
from agent.core.goal import Intent, Request
from agent.core.state import State
from agent.core.steps import Action, DecidedBy
from agent.deciders.parsing.mentions import mentions_any
from agent.deciders.parsing.requests import ABOUT_ORDERS
from agent.deciders.playbooks.needs import Act
from agent.deciders.playbooks.orders import worth_tracking
from agent.deciders.playbooks.products import product_search
from agent.deciders.playbooks.suggestions import help_search
from agent.deciders.playbooks.which_order import LIST_ORDERS, likely_orders
from agent.languages.phrases import words
from agent.replies.products import seen_products
from agent.search.product_words import topics_of
from agent.search.terms import GROUP, lexicon
from orders.numbers import order_key
from orders.statuses import OrderStatus

MOST_ORDERS, MOST_PARCELS, MOST_ITEMS = 3, 4, 5
MOST_SWAPPED = 3  # items whose variants are fetched
SWAPS = (Intent.RETURN, Intent.EDIT_ORDER)
ASKING = (Intent.OPEN, Intent.HELP)
SWAP_WORDS = {GROUP + "exchange", GROUP + "size"}


def look_ahead(requests: list[Request], state: State, *, is_small: bool) -> Act | None:
    """Returns the next look-up. A small model gets fewer, since extra records distract it."""
    if any(step.decision.by is DecidedBy.MODEL for step in state.steps):
        return None
    wanted = (act for request in requests for act in _likely(request, state, is_small))
    return next((act for act in wanted if not state.has_tried(act.action)), None)


def _likely(request: Request, state: State, is_small: bool) -> Iterator[Act]:
    is_open = request.intent is Intent.OPEN
    for procedure in state.goal.procedures if is_open else ():
        for title in procedure.articles:
            named = Action.of("search_help", question=title)
            yield Act(named, f'The procedure "{procedure.title}" names this article: fetch it.')
    if request.intent in ABOUT_ORDERS or (is_open and (request.orders or not is_small)):
        yield from _orders(request, state, is_small)
    if request.intent is Intent.HELP or (is_open and not (is_small and request.orders)):
        yield Act(help_search(request, state), "An article may bear on this: search for it.")
    known = {each.fact.number for each in state.goal.memory if isinstance(each.fact, OrderFact)}
    orders = [order for order in state.facts(OrderFact) if order.number not in known]
    names = [item.name for order in orders for item in order.items][:MOST_ITEMS]
    if names and is_open and not is_small:
        search = Action.of("search_help", question=", ".join(names))
        yield Act(search, "An article may be about these items: search for it.")
    if state.goal.has_catalogue:
        yield from _products(request, state, is_small)


def _products(request: Request, state: State, is_small: bool) -> Iterator[Act]:
    """Fetches the products that the message names and, for a swap, those of the order's items."""
    goal = state.goal
    keys = lexicon(goal.language).keys(words(request.text))
    is_swap = request.likely in SWAPS or not SWAP_WORDS.isdisjoint(keys)
    may_swap = is_swap or (not request.is_sure and any(g in SWAPS for g in request.guesses[:2]))
    is_about_order = request.likely in ABOUT_ORDERS or bool(request.orders)
    is_asked = bool(topics_of(request.text, goal.language)) and request.intent in ASKING
    items = _items_meant(request, state, is_swap) if may_swap and not is_small else []
    is_wanted = is_asked or not (is_about_order or items) or (may_swap and not items)
    if is_wanted and not (is_small and is_about_order) and (act := product_search(request, state)):
        yield act
    whole = [each for each in seen_products(state) if not each.left_out]
    in_hand = {variant.sku for each in whole for variant in each.variants} - {""}
    for item in (each for each in items[:MOST_SWAPPED] if each.sku not in in_hand):
        for query in filter(None, [item.sku, item.name]):  # an old order's SKU may be gone
            search = Action.of("search_products", query=query)
            yield Act(search, "They may want another size or colour: look up the item's product.")
            if (result := state.result_of(search)) and result.fact:
                break


def _items_meant(request: Request, state: State, is_swap: bool) -> list[ItemFact]:
    """Returns the items that the message names or else, for a swap, all of a small order's."""
    items = [item for order in state.facts(OrderFact) for item in order.items]
    named = [item for item in items if mentions_any(request.text, [item])]
    named.sort(key=lambda item: -mentions_any(request.text, [item]))
    return named or (items if is_swap and len(items) <= MOST_SWAPPED else [])


def _orders(request: Request, state: State, is_small: bool) -> Iterator[Act]:
    who = state.principal
    numbers = list(request.orders)
    if who.verified and not numbers and not request.parcels:
        yield Act(LIST_ORDERS, "No order is named: list the customer's orders.")
        numbers = [] if is_small else _evident(request, state)
    if not numbers and not is_small:
        numbers = list(state.goal.recalled_orders)
    for number in numbers[:MOST_ORDERS]:
        if who.verified or order_key(number) in who.looked_up:
            look_up = Action.of("get_order", order_id=number)
            yield Act(look_up, f"It may be about order {number}: look it up.")
    if request.intent in (Intent.ORDER_STATUS, Intent.OPEN) and (who.verified or who.looked_up):
        parcels = [number for order in state.facts(OrderFact) for number in worth_tracking(order)]
        for number in [*request.parcels, *parcels][:MOST_PARCELS]:
            track = Action.of("track_shipping", tracking_number=number)
            yield Act(track, "Its parcel may matter: track it.")


def _evident(request: Request, state: State) -> list[str]:
    """Returns the orders whose item is named or, for a delivery question, those under way."""
    likely = likely_orders(request, state, lambda order: order.status is OrderStatus.SHIPPED)
    is_named = any(mentions_any(request.text, order.items) for order in likely)
    is_asked = Intent.ORDER_STATUS in (request.intent, *request.guesses[:1])
    return [order.number for order in likely] if (is_named or is_asked) and len(likely) <= 2 else []
