"""Parses the answer to a question that code asked: a button, a form or typed words.

By mail and API, buttons and forms arrive as plain text too.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace

from agent.core.facts import Address
from agent.core.goal import Answer, Intent, Question, Request
from agent.core.steps import Button, Form
from agent.deciders.parsing.addresses import corrected, find_address
from agent.deciders.parsing.consent import REASONS, RESOLUTIONS, Consent, read_consent
from agent.deciders.parsing.mentions import TOKEN, find_mentions
from agent.deciders.parsing.requests import Fallback, RequestParser
from agent.languages.phrases import (
    Phrases,
    has_question_mark,
    listings_of,
    ordinal,
    phrases,
    says,
    words,
    words_without,
)
from agent.tools.identity import EMAIL, read_code, read_details
from orders.addresses import country_code
from orders.numbers import plain

FREE_TEXT = {  # the slot that each of these questions fills
    Question.REASON: "reason",
    Question.WANTED: "wanted",
    Question.EDIT: "wanted",
    Question.PROBLEM: "description",
}
LONGEST_ANSWER = 500  # characters
SHORT_ANSWER = 8  # words
MOST_UNITS = 50


def pressed(text: str, buttons: Sequence[Button]) -> Button | None:
    """Returns the button that the text names, with or without the number that a mail gives it."""
    said = words(text)
    for number, button in enumerate(buttons, start=1):
        label = words(button.label)
        if said and said in (words(button.text), label, [str(number), *label]):
            return button
    return None


def numbered(text: str, buttons: Sequence[Button], language: str) -> list[Button]:
    """Returns the buttons that "2", "1 and 3" or "the second one" picks."""
    said = words(text)
    if place := ordinal(text, language):
        said = [str(place[0] + 1), *Phrases(*place[1]).removed_from(said)]
    rest = phrases(language, "neutral", "weak_yes", "number_words").removed_from(said)
    if all(word.isdecimal() and len(word) < 3 and 0 < int(word) <= len(buttons) for word in rest):
        return [buttons[int(word) - 1] for word in dict.fromkeys(rest)]
    return []


def filled_in(text: str, form: Form | None) -> dict[str, str]:
    """Returns the value of each `label: value` line, by the name of its field."""
    labels = {tuple(words(field.label)): field.name for field in form.fields} if form else {}
    values = {}
    for line in plain(text).splitlines():
        for colon in list(re.finditer(":", line))[:3]:  # an item's name may hold a colon
            if name := labels.get(tuple(words(line[: colon.start()]))):
                values[name] = line[colon.end() :].strip()
    return values


def answered(
    request: Request, text: str, form: Form | None, parser: RequestParser
) -> Request | None:
    """Returns the request with the answer added, or None if the text is no clear answer."""
    if form and (values := filled_in(text, form)):
        return _from_form(_record_answer(request, text), values, form)
    if request.asked is Question.INPUTS:
        return _lone_input(request, text, form, parser)
    if parser.fallback is not Fallback.MODEL and read_consent(text, parser.language) is Consent.YES:
        return request  # that answers none of these questions, so it is asked again
    if request.asked in (Question.CODE, Question.DETAILS):
        return _proof(request, text, parser)
    if request.asked is Question.ORDER:
        return _order(request, text, parser)
    if parser.fallback is Fallback.MODEL:
        return None
    return _free_text(_record_answer(request, text), text, form, parser)


def corrected_proposal(request: Request, text: str, parser: RequestParser) -> Request | None:
    """Returns the request as the text corrects it. A large model does this by itself."""
    if parser.fallback is Fallback.MODEL:
        return None
    named = find_mentions(text, parser.own).labelled
    if len(named) == 1 and named != request.orders and parser.is_filler(text, "correction"):
        chosen = {"items": (), "replacements": (), "removed": (), "added": ()}
        return replace(request, orders=named).with_slots(**chosen)
    if request.slots.address and (address := corrected(asdict(request.slots.address), text)):
        return _record_answer(request, text).with_slots(address=Address(**address))
    resolution = resolution_in(text, parser.language)
    if request.intent is Intent.RETURN and resolution not in ("", request.slots.resolution):
        is_refused = says(text, parser.language, "negation")
        return None if is_refused else request.with_slots(resolution=resolution)
    if has_question_mark(text):
        return None
    if request.intent is Intent.RETURN and parser.names_an_item(text):
        unchosen = request.with_slots(items=(), replacements=(), description=text)  # so ask which
        return replace(unchosen, answers=())
    if len(set(request.slots.replacements)) == 1 and _is_correction(text, parser):
        swap = "swap" if request.intent is Intent.EDIT_ORDER else request.slots.resolution
        if not (request.slots.removed or request.slots.added):
            return request.with_slots(replacements=(), wanted=text, resolution=swap)
    return None


def _is_correction(text: str, parser: RequestParser) -> bool:
    """Returns whether the text puts something in the place of what was shown: "No, make it L"."""
    if len(text.split()) > SHORT_ANSWER or parser.plain_requests(text):
        return False
    said = words_without(text, parser.language, "no", "doubt", "withdrawal")
    corrections = phrases(parser.language, "correction")
    rest = phrases(parser.language, "correction", "neutral").removed_from(said)
    return corrections.found_in(said) and bool(rest)


def count_in(text: str, language: str) -> str:
    """Returns the number in "3", "make it 3" or "just one". "One more" has none."""
    said, filler = words(text), phrases(language, "neutral", "weak_yes", "correction", "only")
    spelled = {
        word: str(count)
        for listing in listings_of(language, "counts")
        for count, line in enumerate(listing.split(","), start=1)
        for word in words(line)
    }
    counts = [word for word in said if word.isdecimal() or word in spelled]
    if len(counts) != 1 or re.search(r"[-+]", text):
        return ""
    rest = filler.removed_from([word for word in said if word not in counts])
    return "" if rest else spelled.get(counts[0], counts[0])


def with_answer(request: Request, text: str) -> Request:
    """Returns the request with this text as the answer to its free-text question."""
    assert request.asked
    return request.with_slots(**{FREE_TEXT[request.asked]: text[:LONGEST_ANSWER]})


def resolution_in(text: str, language: str) -> str:
    named = [each for each in RESOLUTIONS if says(text, language, each)]
    return named[0] if len(named) == 1 else ""


def resolution_of(request: Request, language: str) -> str:
    """Returns what a return is wanted for, or "" if that is unknown or this is no return."""
    if request.intent is not Intent.RETURN:
        return ""
    return request.slots.resolution or resolution_in(request.text, language)


def _lone_input(
    request: Request, text: str, form: Form | None, parser: RequestParser
) -> Request | None:
    """Takes typed words as the value of a form's only field, unless they ask for something."""
    if not form or len(form.fields) > 1 or has_question_mark(text):
        return None
    asked = [r for r in parser.plain_requests(text) if r.intent is not Intent.ASIDE]
    is_a_number = parser.is_filler(text) and any(map(str.isdigit, text))  # as of an order
    if asked and not is_a_number:
        return None
    return _from_form(_record_answer(request, text), {form.fields[0].name: text}, form)


def _from_form(request: Request, values: dict[str, str], form: Form) -> Request:
    shown = {field.name: field.value for field in form.fields}
    if request.asked is Question.INPUTS:
        return replace(request, inputs=tuple((shown | values).items()))
    if request.asked is Question.ADDRESS:
        # A new street comes with its own flat, city and postcode.
        kept = {k: v for k, v in shown.items() if "line1" not in values or k in ("name", "country")}
        return request.with_slots(address=Address(**kept | values))
    if request.asked is Question.ITEMS:
        most = {field.name: field.most for field in form.fields}
        counts = {name: int(n) for name, n in values.items() if n.isdecimal() and len(n) < 4}
        units = [name for name, count in counts.items() for _ in range(min(count, most[name]))]
        return request.with_slots(items=tuple(units[:MOST_UNITS]))
    return request.with_slots(**{name: value[:LONGEST_ANSWER] for name, value in values.items()})


def _proof(request: Request, text: str, parser: RequestParser) -> Request | None:
    found = find_mentions(text, parser.own)
    if request.asked is Question.CODE:
        if read_code(text):
            return _record_answer(request, text)
        if found.orders and parser.is_filler(text, "correction"):
            return replace(request, orders=found.orders, asked=None)  # the code went elsewhere
        wants_another = not has_question_mark(text) and says(text, parser.language, "new_code")
        return request.with_slots(new_code=True) if wants_another else None
    orders = found.labelled or request.orders
    if not orders:
        tokens = TOKEN.findall(EMAIL.sub("", plain(text)))
        orders = tuple(token for token in tokens if any(map(str.isdigit, token)))[:1]
    elif says(text, parser.language, "correction") and parser.is_filler(text, "correction"):
        orders = tuple(n for n in found.orders if len(n) == len(orders[0])) or orders
    # An email address is always a try. Digits in a longer sentence may be anything.
    is_short = len(text.split()) <= SHORT_ANSWER
    is_try = read_details(text, orders, asked=is_short)
    if not is_try and not (is_short and orders != request.orders):
        return None
    return replace(_record_answer(request, text), orders=orders)


def _order(request: Request, text: str, parser: RequestParser) -> Request | None:
    found = find_mentions(text, parser.own)
    is_chosen = found.orders or found.parcels or parser.names_an_item(text)
    is_chosen = is_chosen or says(text, parser.language, "newest")
    if not is_chosen or not parser.is_filler(text, "correction", "newest", items=True):
        return None
    return replace(_record_answer(request, text), orders=found.orders, parcels=found.parcels)


def _free_text(
    request: Request, text: str, form: Form | None, parser: RequestParser
) -> Request | None:
    """Parses a typed answer. The customer sees the result in a proposal before any change."""
    is_question = has_question_mark(text)
    match request.asked:
        case Question.ADDRESS:
            return _address(request, text, form)
        case Question.ITEMS if parser.is_filler(text, "everything", items=True):
            if parser.names_an_item(text) or says(text, parser.language, "everything"):
                return request
        case Question.REASON if not is_question:
            if resolution := resolution_in(text, parser.language):
                request = request.with_slots(resolution=resolution)
            if says(text, parser.language, *REASONS):
                return with_answer(request, text)
            return request if resolution else None
        case Question.QUANTITY if typed := count_in(text, parser.language):
            return request.with_slots(quantity=typed[:LONGEST_ANSWER])
        case Question.REMEDY if not is_question and not says(text, parser.language, "negation"):
            if (resolution := resolution_in(text, parser.language)) in ("exchange", "refund"):
                return request.with_slots(resolution=resolution)
        case Question.WANTED | Question.EDIT | Question.PROBLEM if not is_question:
            if all(other.intent is request.intent for other in parser.plain_requests(text)):
                return with_answer(request, text)
    return None


def _address(request: Request, text: str, form: Form | None) -> Request | None:
    so_far = request.slots.address
    if so_far and not so_far.country and (country := country_code(text.strip(" .!"))):
        return request.with_slots(address=replace(so_far, country=country))
    shown = Address(**{field.name: field.value for field in form.fields}) if form else Address()
    found = corrected(asdict(shown), text) or find_address(text, asked=True)
    return request.with_slots(address=Address(**found)) if found else None


def _record_answer(request: Request, text: str) -> Request:
    answer = Answer(request.asked or Question.ORDER, text)
    return replace(request, answers=(*request.answers[-10:], answer))
