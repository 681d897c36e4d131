"""Answers a question about a product when there is no model, or offers the products it may mean."""

import re
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from agent.core.facts import ProductFact, ProductList
from agent.core.goal import Intent, Request
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.playbooks.needs import Act, Say, ask_for_person
from agent.replies.products import Selection, product_answer
from agent.search.product_words import (
    Reading,
    Topic,
    has_other_subject,
    is_shoppers_question,
    read_about,
)
from agent.search.terms import lexicon
from agent.tools.products import LONGEST_QUERY
from orders.numbers import name_key

MOST_UNKNOWN = 2  # words, such as a colour that the shop does not have, or a signature
MOST_BUTTONS = 3
ORDER_NUMBER = re.compile(r"\d{3}")


def product_search(request: Request, state: State) -> Act | None:
    """Builds the search for the product that the message names, or else for the last reply's."""
    goal = state.goal
    if goal.names_product:
        search = Action.of("search_products", query=request.text[:LONGEST_QUERY])
        return Act(search, "The message may name a product: search for it.")
    return recalled_search(state)


def recalled_search(state: State) -> Act | None:
    if not state.goal.recalled_product:
        return None
    search = Action.of("search_products", query=state.goal.recalled_product)
    return Act(search, "The last reply was about a product: look it up again.")


def next_product_search(request: Request, state: State) -> Act | None:
    search = product_search(request, state)
    if search and state.result_of(search.action) and not _named(request, state):
        search = recalled_search(state)
    return search if search and not state.result_of(search.action) else None


def answer_on_product(
    request: Request, state: State, others: Sequence[Button], *, has_article: bool
) -> Say | None:
    """Answers if the message clearly asks about one product. `others` are further suggestions."""
    named = _named(request, state)
    if named:
        (product, reading), *rivals = named
        is_exact = _is_exact(product, request.text)
        is_tied = any(other.strength == reading.strength for _product, other in rivals)
        if not is_exact and (is_tied or not _is_clear(reading, request, state, has_article)):
            return None
        by_sku = (v for v in product.variants if _has_sku(request.text, v.sku))
        options = next(({k: (x,) for k, x in v.options.items()} for v in by_sku), reading.options)
    elif follow_up := _follow_up(request, state):
        product, reading, options = follow_up
    else:
        return None
    topics = set(reading.topics)
    if reading.described:
        topics.add(Topic.DETAILS)
    if options and not topics:
        topics.add(Topic.STOCK)
    if reading.rest:  # such as a colour or a material, which the reply must let them check
        topics |= {Topic.OPTIONS, Topic.DETAILS} if product.description else {Topic.OPTIONS}
    more = _button(_("More about %(product)s") % {"product": product.name}, product.name)
    buttons = [more] if topics else []
    rivals = [each for each in named if each[0].name != product.name and each[1].has_noun]
    buttons += [_button(each.name, each.name) for each, _reading in rivals]
    if not reading.rest:  # every word is accounted for, so it is no request about an order
        others = [each for each in others if each.requests[0].intent is Intent.HELP]
    selection = Selection(product, options)
    return Say(
        product_answer(selection, topics),
        "It asks about one product: answer from the catalogue.",
        guarded=True,
        buttons=(*[*buttons[:2], *others, *buttons[2:]][:MOST_BUTTONS], ask_for_person()),
        product=selection.label,
    )


def product_suggestions(request: Request, state: State) -> list[Button]:
    """Returns a button for each product that the message may mean, unless it is about their own."""
    language = state.goal.language
    named = _named(request, state)
    if any(reading.is_own and not reading.topics for _product, reading in named):
        return []
    products = [product for product, reading in named if reading.has_noun or not reading.rest]
    if not products and is_shoppers_question(request.text, language):
        found = _found(product_search(request, state), state) if state.goal.names_product else ()
        products = list(found)
    return [_button(name, name) for name in dict.fromkeys(each.name for each in products)]


def is_shopping(request: Request, state: State) -> bool:
    """Returns whether the message asks about products and about nothing else."""
    is_elsewhere = has_other_subject(request.text, state.goal.language)
    return any(
        _is_only_shopping(reading, state) and _asks(reading, request, state)
        for _product, reading in _named(request, state)
        if not reading.is_own and (reading.topics or not is_elsewhere)
    )


def _found(search: Act | None, state: State) -> Sequence[ProductFact]:
    result = state.result_of(search.action) if search else None
    return result.fact.products if result and isinstance(result.fact, ProductList) else ()


def _named(request: Request, state: State) -> list[tuple[ProductFact, Reading]]:
    """Returns the products whose name or SKU is in the message, the likeliest first."""
    found = _found(product_search(request, state), state) if state.goal.names_product else ()
    named = list(_readings(found, request.text, state.goal.language))
    return sorted(
        named, key=lambda each: (_is_exact(each[0], request.text), each[1].strength), reverse=True
    )


def _readings(
    products: Sequence[ProductFact], text: str, language: str
) -> Iterator[tuple[ProductFact, Reading]]:
    for product in products:
        skus = [re.escape(each.sku) for each in product.variants if _has_sku(text, each.sku)]
        said = product.name.join(re.split("|".join(skus), text, flags=re.I)) if skus else text
        reading = read_about(product, said, language)
        if reading.name_words or _is_exact(product, text):
            yield product, reading


def _has_sku(text: str, sku: str) -> bool:
    """A SKU of only letters could be a word, so it counts only as the whole message."""
    if sku.isalpha() or len(sku) < 4:
        return bool(sku) and text.strip().casefold() == sku.casefold()
    return f" {name_key(sku)} " in f" {name_key(text)} "


def _is_exact(product: ProductFact, text: str) -> bool:
    return text.strip().casefold() == product.name.casefold()


def _follow_up(
    request: Request, state: State
) -> tuple[ProductFact, Reading, dict[str, tuple[str, ...]]] | None:
    """Reads a message such as "and in L?" as being about the product of the last reply."""
    goal = state.goal
    found = _found(recalled_search(state), state)
    product = next((each for each in found if goal.recalled_product.startswith(each.name)), None)
    if product is None:
        return None
    reading = read_about(product, request.text, goal.language)
    if (
        reading.rest
        or reading.is_own
        or not (reading.topics or reading.options or reading.described)
    ):
        return None
    if not reading.topics and has_other_subject(request.text, state.goal.language):
        return None
    before = read_about(product, goal.recalled_product, goal.language).options
    if Topic.OPTIONS in reading.topics and not reading.options:
        before = {}
    return product, reading, {**before, **reading.options}


def _is_clear(reading: Reading, request: Request, state: State, has_article: bool) -> bool:
    if reading.is_own or not _asks(reading, request, state):
        return False
    if not reading.rest:
        # "Can I wash the shirt?" is an article's, though the description says "washed linen".
        return bool(reading.topics) or not (
            has_article or has_other_subject(request.text, state.goal.language)
        )
    return reading.has_noun and not has_article and _is_only_shopping(reading, state)


def _asks(reading: Reading, request: Request, state: State) -> bool:
    """Returns whether the message asks something that a catalogue answers, or is only a search."""
    if reading.rest:
        return bool(reading.topics) and (not request.is_sure or request.likely is Intent.HELP)
    pack, said = lexicon(state.goal.language), name_key(request.text).split()
    is_question = pack.asking.found_in(said) or not {"?", "？"}.isdisjoint(request.text)
    has_detail = bool(reading.options or reading.described)
    return bool(reading.topics) or (is_question and has_detail) or not pack.stop.found_in(said)


def _is_only_shopping(reading: Reading, state: State) -> bool:
    rest = " ".join(reading.rest)
    is_short = len(reading.rest) <= MOST_UNKNOWN and not ORDER_NUMBER.search(rest)
    return is_short and not has_other_subject(rest, state.goal.language)


def _button(label: str, name: str) -> Button:
    return Button(label, label, (Request(Intent.OPEN, name),))
