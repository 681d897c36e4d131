"""Decides what staff see of a mail, and what the agent reads of it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from orders.numbers import order_key
from tickets.mail import authors, forms, quotes, relay, threads
from tickets.mail.body_text import gist
from tickets.mail.letter import Letter, address_in
from tickets.mail.words import EDGE, any_of
from tickets.models import Conversation

MOST_WORDS_COMPARED = 1000
SHORTEST_MATCH = 3  # words
ANSWERS_BELOW = re.compile(EDGE + any_of("answers_below") + EDGE)
LINK = re.compile(r"<(?:mailto|tel):[^<>\s]{0,300}>|https?://\S+")
NUMBER = re.compile(r"\w+(?:[-/]\w+)*")


@dataclass(frozen=True)
class Content:
    text: str  # for staff
    gist: str  # for the agent
    doubt: str = ""  # why the agent cannot tell what is asked
    order: str = ""  # the one that is meant, if the request itself does not name it


def read(letter: Letter, author: authors.Author, conversation: Conversation) -> Content:
    name, parts = letter.sender_name, letter.quoting
    if question := forms.framed(letter.text):
        return Content(question, gist(question, name))
    if author.used_form and (form := forms.read(letter.text)).message:
        asked = "\n".join(filter(None, [form.subject, gist(form.message, name)]))
        number = form.order.lstrip("#")
        return Content(letter.text, asked, order=number if NUMBER.fullmatch(number) else "")
    if authors.is_forward(letter):
        return _forward(letter, author, conversation)
    body = quotes.without_quotes(quotes.headers_and_body(parts.earlier)[1])
    if body and _is_written_in(body, letter):
        text = f"{parts.new}\n\n{body}".strip()
        return Content(text, gist(text, ""), "The customer wrote inside the mail that they quote.")
    return Content(letter.text, gist(letter.text, name))


def _forward(letter: Letter, author: authors.Author, conversation: Conversation) -> Content:
    """Someone else's words are no request, but they may show which order is meant."""
    note, earlier = quotes.without_footer(letter.quoting.new), letter.quoting.earlier
    writer, body = quotes.headers_and_body(earlier)
    text, asked = f"{note}\n\n{earlier}".strip(), gist(note, letter.sender_name)
    if address_in(writer) == author.address:
        own = gist(quotes.without_quotes(body), writer.partition("<")[0])
        return Content(text, own if author.doubt else f"{asked}\n{own}".strip())
    if asked and _own_orders(asked, conversation):
        return Content(text, asked)
    named = _own_orders(earlier, conversation)
    if asked and len(named) == 1 and not conversation.sequence:
        return Content(text, asked, order=named[0].lstrip("#"))
    return Content(text, asked, "The customer forwarded a mail, which the agent does not read.")


def _own_orders(text: str, conversation: Conversation) -> list[str]:
    if conversation.customer is None:
        return []
    written = set(map(order_key, NUMBER.findall(text)))
    orders = conversation.customer.orders.values_list("key", "number")
    return [number for key, number in orders if key in written]


def _is_written_in(quoted: str, letter: Letter) -> bool:
    """Outlook marks no quoted line, so answers between our lines look like a part of our mail."""
    is_announced = not letter.quoting.new or bool(ANSWERS_BELOW.search(letter.quoting.new))
    ours = threads.answered_by(letter).exclude(message=None).order_by("created_at").last()
    if is_announced or ours is None or ours.message is None:
        return is_announced
    # A mail's body is not kept once it is sent. It had either a link or the choices.
    link = " " if any("confirm" in each for each in LINK.findall(quoted)) else ""
    return _has_additions(quoted, relay.body_of(ours.message, ours.message.conversation, link))


def _has_additions(quoted: str, sent: str) -> bool:
    """Only between our first and last words, since mail servers add banners and footers."""
    ours, theirs = (
        re.findall(r"\w+", LINK.sub("", text))[:MOST_WORDS_COMPARED] for text in (sent, quoted)
    )
    blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
    if not (same := [block for block in blocks if block.size >= SHORTEST_MATCH]):
        return False
    first, last = same[0], same[-1]
    written = "".join(theirs[first.b : last.b + last.size])
    return len(written) > len("".join(ours[first.a : last.a + last.size]))
