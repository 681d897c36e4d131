"""Answers a question about a product when there is no model, or offers the products it may mean."""

import re
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from agent.core.facts import ProductFact, ProductList
from agent.core.goal import Intent, Request
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.playbooks.needs import Act, Say, ask_for_person
from agent.languages.phrases import has_question_mark
from agent.replies.products import Selection, find_selection, product_answer
from agent.search.product_words import (
    ProductMention,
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
    if state.goal.names_product:
        search = Action.of("search_products", query=request.text[:LONGEST_QUERY])
        return Act(search, "The message may name a product: search for it.")
    return _recalled_search(state)


def _recalled_search(state: State) -> Act | None:
    if not state.goal.recalled_product:
        return None
    search = Action.of("search_products", query=state.goal.recalled_product)
    return Act(search, "The last reply was about a product: look it up again.")


def next_product_search(request: Request, state: State) -> Act | None:
    search = product_search(request, state)
    if search and state.result_of(search.action) and not _named(request, state):
        search = _recalled_search(state)
    return search if search and not state.result_of(search.action) else None


def answer_on_product(
    request: Request, state: State, others: Sequence[Button], *, has_article: bool
) -> Say | None:
    """Answers if the message clearly asks about one product. `others` are further suggestions."""
    named = _named(request, state)
    if named:
        mention, *rivals = named
        is_exact = _is_exact(mention.product, request.text)
        is_tied = any(other.strength == mention.strength for other in rivals)
        if not is_exact and (is_tied or not _is_clear(mention, request, state, has_article)):
            return None
        by_sku = (v for v in mention.product.variants if _has_sku(request.text, v.sku))
        options = next(({k: (x,) for k, x in v.options.items()} for v in by_sku), mention.options)
    elif follow_up := _follow_up(request, state):
        mention, options = follow_up, follow_up.options
    else:
        return None
    product, topics = mention.product, set(mention.topics)
    if mention.described:
        topics.add(Topic.DETAILS)
    if options and not topics:
        topics.add(Topic.STOCK)
    if mention.rest:  # such as a colour or a material, which the reply must let them check
        topics |= {Topic.OPTIONS, Topic.DETAILS} if product.description else {Topic.OPTIONS}
    more = _button(_("More about %(product)s") % {"product": product.name}, product.name)
    buttons = [more] if topics else []
    names = [each.product.name for each in named if each.has_noun]
    buttons += [_button(name, name) for name in names if name != product.name]
    if not mention.rest:  # every word is accounted for, so it is no request about an order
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
    named = _named(request, state)
    if any(each.is_own and not each.topics for each in named):
        return []
    products = [each.product for each in named if each.has_noun or not each.rest]
    if not products and is_shoppers_question(request.text, state.goal.language):
        products = list(_found_by_message(request, state))
    return [_button(name, name) for name in dict.fromkeys(each.name for each in products)]


def is_shopping(request: Request, state: State) -> bool:
    """Returns whether the message asks about products and about nothing else."""
    is_elsewhere = has_other_subject(request.text, state.goal.language)
    return any(
        _is_only_shopping(mention, state) and _asks(mention, request, state)
        for mention in _named(request, state)
        if not mention.is_own and (mention.topics or not is_elsewhere)
    )


def found_products(search: Act | None, state: State) -> Sequence[ProductFact]:
    result = state.result_of(search.action) if search else None
    return result.fact.products if result and isinstance(result.fact, ProductList) else ()


def _found_by_message(request: Request, state: State) -> Sequence[ProductFact]:
    return found_products(product_search(request, state), state) if state.goal.names_product else ()


def _named(request: Request, state: State) -> list[ProductMention]:
    """Returns the products whose name or SKU is in the message, the likeliest first."""
    text, named = request.text, []
    for product in _found_by_message(request, state):
        skus = [re.escape(each.sku) for each in product.variants if _has_sku(text, each.sku)]
        said = product.name.join(re.split("|".join(skus), text, flags=re.I)) if skus else text
        mention = read_about(product, said, state.goal.language)
        if mention.name_words or _is_exact(product, text):
            named.append(mention)
    return sorted(named, key=lambda m: (_is_exact(m.product, text), m.strength), reverse=True)


def _has_sku(text: str, sku: str) -> bool:
    """A SKU of only letters could be a word, so it counts only as the whole message."""
    if sku.isalpha() or len(sku) < 4:
        return bool(sku) and text.strip().casefold() == sku.casefold()
    return f" {name_key(sku)} " in f" {name_key(text)} "


def _is_exact(product: ProductFact, text: str) -> bool:
    return text.strip().casefold() == product.name.casefold()


def _follow_up(request: Request, state: State) -> ProductMention | None:
    """Reads a message such as "and in L?" as being about the product of the last reply."""
    goal, found = state.goal, found_products(_recalled_search(state), state)
    last = find_selection(goal.recalled_product, found, goal.language)
    if last is None:
        return None
    mention = read_about(last.product, request.text, goal.language)
    has_detail = mention.topics or mention.options or mention.described
    if mention.rest or mention.is_own or not has_detail:
        return None
    if not mention.topics and has_other_subject(request.text, goal.language):
        return None
    if Topic.OPTIONS in mention.topics and not mention.options:
        return mention  # "what colours?" is about all of the product
    return replace(mention, options={**last.options, **mention.options})


def _is_clear(mention: ProductMention, request: Request, state: State, has_article: bool) -> bool:
    if mention.is_own or not _asks(mention, request, state):
        return False
    if not mention.rest:
        # "Can I wash the shirt?" is an article's, though the description says "washed linen".
        return bool(mention.topics) or not (
            has_article or has_other_subject(request.text, state.goal.language)
        )
    return mention.has_noun and not has_article and _is_only_shopping(mention, state)


def _asks(mention: ProductMention, request: Request, state: State) -> bool:
    """Returns whether the message asks something that a catalogue answers, or is only a search."""
    if mention.rest:
        return bool(mention.topics) and (not request.is_sure or request.likely is Intent.HELP)
    pack, said = lexicon(state.goal.language), name_key(request.text).split()
    is_question = pack.asking.found_in(said) or has_question_mark(request.text)
    has_detail = bool(mention.options or mention.described)
    return bool(mention.topics) or (is_question and has_detail) or not pack.stop.found_in(said)


def _is_only_shopping(mention: ProductMention, state: State) -> bool:
    rest = " ".join(mention.rest)
    is_short = len(mention.rest) <= MOST_UNKNOWN and not ORDER_NUMBER.search(rest)
    return is_short and not has_other_subject(rest, state.goal.language)


def _button(label: str, name: str) -> Button:
    return Button(label, label, (Request(Intent.OPEN, name),))
