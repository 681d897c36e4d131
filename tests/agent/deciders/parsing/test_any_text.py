"""What holds for the message parser whatever is written, in any language and dialogue state."""

import sys
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.core.facts import Address
from agent.core.goal import CHANGES, Intent, Question, Request, Slots
from agent.core.steps import Button, Reply
from agent.deciders.language import choose_language
from agent.deciders.parsing import requests
from agent.deciders.parsing.conversation import ConversationParser
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.deciders.parsing.requests import Fallback, RequestParser
from agent.languages import codes
from agent.languages.phrases import listed

ODD = [*"½²٣１#@.,:?\n*\u0301\u200b订👍", "125", "#125", "1Z 125", "a@b.co", "5 Oak Street", "Mug"]
AGREEING = ("yes", "weak_yes", "neutral", "cancel_order", "because", "reasons")
BUTTONS = (Button("Yes", "Yes"), Button("No", "No"))


@pytest.fixture(autouse=True)
def _no_guesses(monkeypatch):
    """Fitting a classifier for each language would take longer than all of these tests."""
    monkeypatch.setattr(requests, "guesses", lambda text, examples: ())


def own(is_guest=False):
    return OwnRecords({"125": "125"}, {"1Z125": "1Z125"}, lambda: ["Mug"], is_guest)


@cache
def listed_in(language, *names):
    return st.sampled_from(listed(language, *names)).map(lambda each: each.replace("*", ""))


def texts(*pieces):
    joined = st.tuples(st.sampled_from([" ", ", ", ""]), st.lists(st.one_of(pieces), max_size=6))
    return joined.map(lambda drawn: drawn[0].join(drawn[1]))


def waiting_for(question, intent=Intent.CANCEL_ORDER):
    address = Address(line1="4 Elm Road") if intent is Intent.CHANGE_ADDRESS else None
    asked = Request(intent, "", ("125",), asked=question, change="k", slots=Slots(address=address))
    last = Reply("", waiting=(asked,) if question else ())
    return replace(last, buttons=BUTTONS) if question is Question.CONFIRMATION else last


@settings(max_examples=80)
@given(st.data(), st.sampled_from(codes()), st.sampled_from([None, *Question]))
def test_any_messages_are_read_and_only_a_proposal_is_confirmed(data, language, question):
    known = listed_in(language, *AGREEING, "no", "negation", "correction", "order_words")
    text = texts(known, st.sampled_from(ODD), st.text(max_size=8))
    messages = data.draw(st.lists(text, min_size=1, max_size=3))
    parser = RequestParser(
        own(data.draw(st.booleans())), language, data.draw(st.sampled_from(Fallback))
    )
    last = waiting_for(question, data.draw(st.sampled_from([*CHANGES])))
    read = ConversationParser(parser, last).read(messages).requests
    assert read
    assert question is Question.CONFIRMATION or not any(request.consent for request in read)
    assert choose_language(messages[0], language) in codes()


@settings(max_examples=120)
@given(st.data(), st.sampled_from(codes()), st.sampled_from([*CHANGES]))
def test_a_negation_or_a_question_never_confirms_a_change(data, language, intent):
    agreeing = texts(listed_in(language, "yes"), listed_in(language, "weak_yes", "neutral"))
    against = data.draw(st.sampled_from("?？¿") | listed_in(language, "no", "negation"))
    # Set apart, since "no problem" and "can't wait" are ways to agree.
    text = ", ".join([data.draw(agreeing), against, data.draw(agreeing)])
    after_a_yes = [] if against in "?？¿" else [["yes", text]]  # a lone "?" only asks us to hurry
    messages = data.draw(st.sampled_from([[text], [text, "yes"], *after_a_yes]))
    dialogue = ConversationParser(
        RequestParser(own(), language), waiting_for(Question.CONFIRMATION, intent)
    )
    assert not any(request.consent for request in dialogue.read(messages).requests)


def calls_made(read):
    """A measure of work that, unlike time, is the same on every run."""
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        read()
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("piece", ["½", "not return "])
def test_work_grows_in_line_with_a_message(piece):
    def work(length):
        dialogue = ConversationParser(
            RequestParser(own(), "en"), waiting_for(Question.REASON, Intent.RETURN)
        )
        return calls_made(lambda: dialogue.read([piece * (length // len(piece))]))

    _warm_up, short, long = map(work, (500, 500, 2000))
    assert long < 4.5 * short


def test_work_grows_in_line_with_the_unanswered_messages():
    def work(count):
        messages = [f"{number} parcels, " * 40 for number in range(count)]
        return calls_made(
            lambda: ConversationParser(RequestParser(own(), "en"), Reply("")).read(messages)
        )

    _warm_up, few, many = map(work, (3, 3, 12))
    assert many < 5.5 * few


def test_a_flood_of_long_messages_goes_to_a_person_whole():
    [request] = (
        ConversationParser(RequestParser(own(), "en"), Reply("")).read(["½" * 4000] * 4).requests
    )
    assert (request.intent, request.text.count("½")) == (Intent.HUMAN, 16_000)


def test_a_message_is_searched_for_numbers_once():
    records = own()
    assert find_mentions("order 125", records) is find_mentions("order 125", records)
