"""Suggests requests and articles when there is no model and code cannot read a message."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import Address, OrderFact, Passage, Passages
from agent.core.goal import Intent, Request, Slots
from agent.core.problems import problems
from agent.core.skills import Fit, OfferedSkill
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.parsing.addresses import find_address
from agent.deciders.parsing.answers import resolution_of
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, ask_for_person
from agent.deciders.playbooks.orders import (
    details_of,
    next_to_track,
    not_received,
    status_of,
    worth_tracking,
)
from agent.deciders.playbooks.products import (
    answer_on_product,
    is_shopping,
    next_product_search,
    product_suggestions,
)
from agent.deciders.playbooks.which_order import identify_by_details
from agent.languages.phrases import says
from agent.replies.formats import paragraph
from agent.search.product_words import Topic, topics_of
from agent.search.terms import content_words
from agent.tools.help import LONGEST_QUESTION
from agent.tools.identity import given_details
from orders.numbers import order_key

MOST_SUGGESTIONS, MOST_SKILLS = 3, 2
MOST_ORDERS = 3
USUAL = (Intent.ORDER_STATUS, Intent.RETURN)  # for a message that resembles nothing
LABELS = {  # each is a plain request in every pack, so it also works when it is typed
    Intent.ORDER_STATUS: gettext_lazy("Where is my order?"),
    Intent.CANCEL_ORDER: gettext_lazy("Cancel my order"),
    Intent.CHANGE_ADDRESS: gettext_lazy("Change the delivery address"),
    Intent.RETURN: gettext_lazy("I want to return an item"),
    Intent.REFUND_STATUS: gettext_lazy("Where is my refund?"),
    Intent.ITEM_PROBLEM: gettext_lazy("Report a problem with an item"),
    Intent.EDIT_ORDER: gettext_lazy("Change the items in my order"),
    Intent.ORDER_DETAILS: gettext_lazy("Show my order's details"),
    Intent.TICKET_STATUS: gettext_lazy("Any update on my ticket?"),
}


def suggest(request: Request, state: State) -> Need:
    if act := _next_look_up(request, state):
        return act
    search = help_search(request, state)
    if (result := state.result_of(search)) is None:
        return Act(search, "It may be a general question: search the help articles.")
    if not state.facts(OrderFact) and (act := next_product_search(request, state)):
        return act
    found = (
        result.fact if isinstance(result.fact, Passages) else Passages(passages=(), is_sure=False)
    )
    orders = [order for number in request.orders[:MOST_ORDERS] if (order := state.order(number))]
    is_general = (*request.guesses, Intent.HELP)[0] in (Intent.HELP, Intent.OPEN)
    has_article = (
        found.is_sure and is_general and _suits_conversation(found.passages[0], request, state)
    )
    besides = _beside_product(request, found, state, is_general)
    skills = _skill_buttons(request, state, Fit.CLEAR)
    say = None if orders else answer_on_product(request, state, besides, has_article=has_article)
    if say and not skills:
        return say
    if has_article and not orders:
        others = (
            [] if request.is_sure else list(_request_buttons(request, request.guesses, state))[:2]
        )
        others = [*_skill_buttons(request, state, Fit.LIKELY), *others][:2]
        return answer_from_article(found.passages[0], *others)
    if state.goal.draft:
        return Unsettled("No playbook or article settles this, so staff must.", act_first=True)

    if orders and _wants_details(request, state):
        texts = [details_of(order) for order in orders]
        request = replace(request, guesses=(Intent.ORDER_STATUS, *request.guesses[1:]))
    else:
        texts = [paragraph(status_of(order, state)) for order in orders]
    if state.goal.open_tickets:
        said = _("Our team will see your message on ticket %(ticket)s.")
        texts.append(said % {"ticket": state.goal.open_tickets[-1]})
    unsure = _("Which of these is closest to what you need?")
    texts.append(_("Would one of these help?") if texts or state.goal.paused else unsure)
    buttons = (*_ranked_buttons(request, found, orders, state, is_general), ask_for_person())
    because = "Code cannot account for every word, and must not guess: offer what it may be."
    return Say("\n\n".join(texts), because, guarded=True, buttons=buttons, suggests=True)


def answer_from_article(passage: Passage, *others: Button) -> Say:
    because = "An article covers it: answer from the article."
    return Say(passage.text, because, buttons=(*others, ask_for_person()), source=passage)


def _beside_product(
    request: Request, found: Passages, state: State, is_general: bool
) -> list[Button]:
    """Returns what else a question about a product may have meant."""
    requests = [] if is_general else list(_request_buttons(request, request.guesses[:1], state))
    language = state.goal.language
    asked = topics_of(request.text, language) - {Topic.PRICE}  # such as restocks or a size guide
    articles = [
        a for a in _article_buttons(found) if found.is_sure or asked & topics_of(a.label, language)
    ]
    return [*articles[:1], *requests]


def _suits_conversation(passage: Passage, request: Request, state: State) -> bool:
    """Checks that an article suits the open request or ticket, which the question may be about."""
    goal = state.goal
    if goal.paused and goal.paused[0].intent in LABELS and not goal.closed_proposal:
        topic = content_words(goal.paused[0].intent.replace("_", " "), "en")
        topic = [*topic, *content_words(str(LABELS[goal.paused[0].intent]), goal.language)]
        return not set(topic).isdisjoint(content_words(passage.title, goal.language))
    return request.is_sure or not goal.open_tickets


def help_search(request: Request, state: State) -> Action:
    """Builds the search. A short follow-up, such as "Is it free?", gets the current topic."""
    paused = [LABELS[each.intent] for each in state.goal.paused[:1] if each.intent in LABELS]
    topic = str(next(iter(paused), state.goal.recalled_article))
    question = request.text[:LONGEST_QUESTION]
    return Action.of("search_help", question=question, **{"topic": topic} if topic else {})


def label_of(request: Request, language: str) -> str:
    return " · ".join([_plain_label(request, language), *request.orders[:MOST_ORDERS]])


def _plain_label(request: Request, language: str) -> str:
    is_exchange = resolution_of(request, language) == "exchange"
    return _("I want to exchange an item") if is_exchange else str(LABELS[request.intent])


def _next_look_up(request: Request, state: State) -> Act | None:
    """Looks up the orders that the message names, since showing their status does no harm."""
    for number in request.orders[:MOST_ORDERS]:
        if not state.principal.verified and order_key(number) not in state.principal.looked_up:
            may_try = given_details(request) and not state.goal.by_mail
            if may_try and isinstance(proof := identify_by_details(request, state, number), Act):
                return proof
            continue
        look_up = Action.of("get_order", order_id=number)
        if not state.result_of(look_up):
            return Act(look_up, f"The message names order {number}: look it up.")
    if _wants_details(request, state):
        return None
    return next_to_track((n for o in state.facts(OrderFact) for n in worth_tracking(o)), state)


def _wants_details(request: Request, state: State) -> bool:
    """Returns whether to show what an order holds and cost, in place of where it is."""
    return state.principal.verified and request.guesses[:1] == (Intent.ORDER_DETAILS,)


def _ranked_buttons(
    request: Request, found: Passages, orders: list[OrderFact], state: State, is_general: bool
) -> list[Button]:
    possible = [g for g in request.guesses if g is request.guesses[0] or _could_help(g, orders)]
    requests, articles = (
        list(_request_buttons(request, possible, state)),
        list(_article_buttons(found)),
    )
    if next(problems(state), None):  # asking where it is opens the ticket
        requests[:0] = _request_buttons(request, [Intent.ORDER_STATUS], state)
    elif says(request.text, state.goal.language, "not_received"):
        requests[:0] = not_received(orders, state)
    if is_general:
        ranked = chain(articles[:1], requests[:1], articles[1:2], requests[1:], articles[2:])
    else:
        ranked = chain(requests[:2], articles[:1] if found.is_sure else (), requests[2:], articles)
    products = [] if orders else product_suggestions(request, state)
    if is_shopping(request, state):
        ranked = chain(products, ranked)
    elif products and is_general:  # it takes the last place, so the likeliest two keep theirs
        ranked = chain(islice(ranked, MOST_SUGGESTIONS - 1), products, ranked)
    else:
        ranked = chain(ranked, products)
    # The shop's own come first, unless the router is sure of a request and they fit less well.
    least = Fit.CLEAR if request.is_sure and requests else Fit.LIKELY
    first = _skill_buttons(request, state, least)
    last = _skill_buttons(request, state, Fit.LIKELY if request.is_sure else Fit.NEAR)[:1]
    built_in = (each for each in ranked if each.label not in [own.label for own in first + last])
    ranked = chain(first, islice(built_in, MOST_SUGGESTIONS - 1), last, built_in)
    usual = _request_buttons(request, USUAL, state)
    unique = {button.label: button for button in ranked} or {each.label: each for each in usual}
    return list(unique.values())[:MOST_SUGGESTIONS]


def _skill_buttons(request: Request, state: State, least: Fit) -> list[Button]:
    """Returns the shop's best skills, without an action that a better procedure leads to."""
    shown: list[OfferedSkill] = []
    fitting = [each for each in state.goal.offered if each.fit >= least and not state.goal.draft]
    for skill in sorted(fitting, key=lambda each: (-each.score, not each.is_procedure)):
        twins = [each for each in state.goal.procedures if each.title == skill.title]
        is_covered = not skill.is_procedure and any(skill.name in s.actions for s in shown)
        if not is_covered and all(each.title != skill.title for each in shown):
            shown.append((*twins, skill)[0])
    return [skill_button(each, request) for each in shown[:MOST_SKILLS]]


def skill_button(skill: OfferedSkill, request: Request) -> Button:
    return Button(skill.title, skill.title, (request.for_skill(skill),))


def _could_help(intent: Intent, shown: list[OrderFact]) -> bool:
    """Returns whether a request could help, given the orders that are shown above it."""
    if intent in (Intent.CANCEL_ORDER, Intent.CHANGE_ADDRESS, Intent.EDIT_ORDER):
        return not shown or any(order.status.may_be_unshipped for order in shown)
    if intent in (Intent.RETURN, Intent.ITEM_PROBLEM):
        return not shown or not all(order.status.unshipped for order in shown)
    return not (shown and intent is Intent.ORDER_STATUS)


def _request_buttons(request: Request, intents: Iterable[Intent], state: State) -> Iterator[Button]:
    for intent in filter(LABELS.__contains__, intents):
        address = find_address(request.text) if intent is Intent.CHANGE_ADDRESS else None
        slots = Slots(description=request.text, address=Address(**address) if address else None)
        chosen = Request(intent, request.text, request.orders, request.parcels, slots=slots)
        label = _plain_label(chosen, state.goal.language)
        yield Button(label, label, (chosen,))


def _article_buttons(found: Passages) -> Iterator[Button]:
    for passage in found.passages:
        has_heading = passage.heading and passage.heading != passage.title
        label = f"{passage.title}: {passage.heading}" if has_heading else passage.title
        yield Button(label, label, (Request(Intent.HELP, label),))
