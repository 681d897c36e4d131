"""Times each reader of text on one piece repeated: `python -m benchmarks.reading_time`.

It exits with 1 if four times the text takes any of them over eight times as long. Arguments
choose readers by the start of their names.
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial

import django

PIECES = [
    *"½ﷺ㍿1#@.:,(a*$订\u0301 \n",
    *["1 ", "123 ", "1-", "1.", "1, ", "#1 ", "$1 ", "A1 ", "1 000 ", "a@", "a@a.", "a.", "a-"],
    *["e\u0301", "订单1", "a: ", "hi, ", "zip ", "order 1 ", "because ", "not cancel ", "to 1 "],
    *["because it broke ", "I want to ", "1 Oak Street, ", "has been cancelled, ", "Aa "],
    *["${n} ", "{n}, ", "#{n} ", "AB{n} ", "${n}.37 ", "order {n} was shipped. "],
]
TODAY = date(2027, 1, 1)
NOTICED = 0.03  # seconds. A shorter time is mostly noise


def readers() -> Iterator[tuple[str, int, Callable[[str], object]]]:
    """Each with its name and the longest text that it is given."""
    from agent.core.check import LONGEST_REPLY, check_reply
    from agent.core.customer_words import in_customers_words
    from agent.core.facts import Address, Principal
    from agent.core.goal import Goal, Intent, Question, Request, Slots
    from agent.core.state import State
    from agent.core.steps import Reply
    from agent.deciders.language import choose_language
    from agent.deciders.model import decider
    from agent.deciders.parsing.conversation import ConversationParser
    from agent.deciders.parsing.mentions import OwnRecords
    from agent.deciders.parsing.requests import RequestParser
    from agent.tools.identity import read_details
    from tickets.conversations.services import MAX_MESSAGE_CHARACTERS as LONGEST

    def read(question: Question | None, text: str, messages: int = 1) -> object:
        own = OwnRecords({"125": "125"}, {"1Z125": "1Z125"}, lambda: ["Mug"], is_guest=True)
        asked = Request(Intent.RETURN, "", ("125",), asked=question)
        if question in (Question.ADDRESS, Question.CONFIRMATION):
            asked = replace(asked, slots=Slots(address=Address(line1="4 Elm Road")))
        last = Reply("", waiting=(asked,) if question else ())
        return ConversationParser(RequestParser(own, "en"), last).read([text] * messages)

    def check(text: str, said: str = "") -> object:
        state = State(Goal(said), Principal())
        return [check_reply(text, state, TODAY, claims_checked=on) for on in (True, False)]

    yield "a message", LONGEST, partial(read, None)
    for question in Question:
        yield f"an answer about {question.name.lower()}", LONGEST, partial(read, question)
    yield "twenty messages", LONGEST, lambda text: read(None, text[:500], len(text) // 200)
    yield "its language", LONGEST, lambda text: choose_language(text, "en")
    yield "a guest's details", LONGEST, lambda text: read_details(text, ("125",), asked=True)
    yield "whose words", LONGEST, lambda text: in_customers_words(f"{text} z", Goal(text))
    for pattern in (decider.BUTTON, decider.SENTENCE):
        yield "a model's reply", LONGEST_REPLY, pattern.findall
    yield "the reply check", LONGEST_REPLY, check
    yield "the reply check, of an echo", LONGEST, lambda text: check(text, text)
    yield "the reply check, of other figures", LONGEST, lambda t: check(t.replace("$", "$99"), t)


def seconds(read: Callable[[str], object], piece: str, length: int) -> float:
    """`{n}` in a piece is another number each time."""
    repeated = "".join(piece.format(n=1000 + 7 * n) for n in range(length // 2 + 1)) * 2
    text = f"x{repeated[: length - 2]}x"
    started = time.process_time()
    read(text)
    return time.process_time() - started


def main() -> int:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    os.environ["DESKHAND_ENCODER"] = "off"
    django.setup()
    gc.disable()  # a full collection takes longer than most readings
    steep = 0
    for name, longest, read in readers():
        if not name.startswith(tuple(sys.argv[1:]) or ""):
            continue
        for piece in PIECES:  # so that no pack is loaded while the clock runs
            seconds(read, piece, 40)
        times = {piece: seconds(read, piece, longest) for piece in PIECES}
        slowest = max(times, key=times.__getitem__)
        print(f"{name}: {times[slowest] * 1000:.0f} ms at most, on {slowest!r}", flush=True)
        for piece, taken in times.items():
            if taken > NOTICED and (ratio := taken / seconds(read, piece, longest // 4)) > 8:
                print(f"  {piece!r} takes {ratio:.0f} times as long: {taken * 1000:.0f} ms")
                steep += 1
    return int(steep > 0)


if __name__ == "__main__":
    sys.exit(main())
