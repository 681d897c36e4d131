"""Extracts the text that staff see of a mail, and the request that the agent reads."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from orders.numbers import order_key
from tickets.conversations.services import MAX_MESSAGE_CHARACTERS
from tickets.mail import authors, forms, outgoing, quotes, threads
from tickets.mail.parser import ParsedMail, address_in
from tickets.mail.quotes import PROGRAM_FOOTER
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


def read(parsed: ParsedMail, author: authors.Author, conversation: Conversation) -> Content:
    name, parts = parsed.sender_name, parsed.quoting
    if question := forms.framed(parsed.text):
        return Content(question, gist(question, name))
    if author.used_form and (form := forms.read(parsed.text)).message:
        asked = "\n".join(filter(None, [form.subject, gist(form.message, name)]))
        number = form.order.lstrip("#")
        return Content(parsed.text, asked, order=number if NUMBER.fullmatch(number) else "")
    if authors.is_forward(parsed):
        return _forward(parsed, author, conversation)
    body = quotes.without_quotes(quotes.headers_and_body(parts.earlier)[1])
    if body and _is_written_in(body, parsed):
        text = f"{parts.new}\n\n{body}".strip()
        return Content(text, gist(text, ""), "The customer wrote inside the mail that they quote.")
    return Content(parsed.text, gist(parsed.text, name))


def _forward(parsed: ParsedMail, author: authors.Author, conversation: Conversation) -> Content:
    """Read a forward. Someone else's words are not a request, but may show which order is meant."""
    note, earlier = quotes.without_footer(parsed.quoting.new), parsed.quoting.earlier
    writer, body = quotes.headers_and_body(earlier)
    text, asked = f"{note}\n\n{earlier}".strip(), gist(note, parsed.sender_name)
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


def _is_written_in(quoted: str, parsed: ParsedMail) -> bool:
    """Tell whether the customer answered inside a quotation that has no marks, as in Outlook."""
    is_announced = not parsed.quoting.new or bool(ANSWERS_BELOW.search(parsed.quoting.new))
    ours = threads.answered_by(parsed).exclude(message=None).order_by("created_at").last()
    if is_announced or ours is None or ours.message is None:
        return is_announced
    # A mail's body is not kept once it is sent. It had either a link or the choices.
    link = " " if any("confirm" in each for each in LINK.findall(quoted)) else ""
    return _has_additions(quoted, outgoing.body_of(ours.message, ours.message.conversation, link))


def _has_additions(quoted: str, sent: str) -> bool:
    """Look for added words between our first and last ones only, since servers add banners."""
    ours, theirs = (
        re.findall(r"\w+", LINK.sub("", text))[:MOST_WORDS_COMPARED] for text in (sent, quoted)
    )
    blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
    if not (same := [block for block in blocks if block.size >= SHORTEST_MATCH]):
        return False
    first, last = same[0], same[-1]
    written = "".join(theirs[first.b : last.b + last.size])
    return len(written) > len("".join(ours[first.a : last.a + last.size]))


GREETING_WORDS = 3
NAME_WORDS = 5
CHINESE_NAME = 4  # characters
SHORTEST_WRAPPED_LINE = 60

GREETING = re.compile(
    rf"¡?(?:{any_of('greetings')}\b(?:(?:[ .]+|, (?={any_of('greetings')}))[^\W\d]+){{0,4}}"
    rf"|[\u3400-\u9fff]{{1,6}}{any_of('greetings')})\s*[,.:!，：！]*"
)
SIGN_OFF = re.compile(rf"¡?{any_of('sign_offs')}(?: {any_of('after_sign_offs')})*[\s,.!，。！]*")
FOOTER = re.compile(rf"--$|_{{5,}}|{PROGRAM_FOOTER.pattern}|{any_of('footers')}(?!(?<=\w)\w)")
AFTERTHOUGHT = re.compile(rf"p\.? ?[sd]\b[.: ]*|(?={any_of('order')}\b\D{{0,12}}\d)", re.IGNORECASE)
LABELLED = re.compile(r"[^:：]{1,80}(?::(?: |$)|：)")  # a line of one of our forms
CHOICE = re.compile(r"\d\d?")  # the number of one of our buttons


def gist(text: str, sender_name: str) -> str:
    """Return the request without its greeting, sign-off and signature.

    A signature's street, phone number or "Customer Service Manager" would read as part of it.
    """
    lines = [line.strip() for line in text[:MAX_MESSAGE_CHARACTERS].split("\n")]
    is_brief = lines[0].endswith(",") or len(lines[0].split()) <= GREETING_WORDS
    greeting = lines.pop(0) if is_brief and GREETING.fullmatch(lines[0]) else ""
    end = next((i for i in range(len(lines)) if _signs_off(lines, i, sender_name)), len(lines))
    body = _unwrapped(lines[:end])
    added = [line[mark.end() :] for line in lines[end:] if (mark := AFTERTHOUGHT.match(line))]
    return "\n".join([body, *added]).strip() or greeting


def _signs_off(lines: list[str], index: int, sender_name: str) -> bool:
    line, before = lines[index], "".join(lines[:index])
    if FOOTER.match(line):
        return True
    if not line or not before:  # a lone "Thanks" is the message
        return False
    following = next(filter(None, lines[index + 1 :]), "")
    if closing := SIGN_OFF.match(line):
        if name := line[closing.end() :]:
            return "," in closing[0] and _is_a_name(name, sender_name)
        return _is_a_name(following, sender_name) or bool(FOOTER.match(following))
    # Before more lines, a name may be the first line of a new address.
    is_over = before.endswith((".", "?", "!")) or not following or bool(CHOICE.fullmatch(before))
    return is_over and set() < _words(line) <= _words(sender_name)


def _is_a_name(line: str, sender_name: str) -> bool:
    looks_so = line.istitle() or len(line) <= CHINESE_NAME or _words(line) <= _words(sender_name)
    return looks_so and len(line.split()) <= NAME_WORDS and not re.search(r"[?？\d]", line)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _unwrapped(lines: list[str]) -> str:
    """Join wrapped lines, since a line break ends a clause for the router and a value in a form."""
    text, is_form = "", False
    for line, following in pairwise([*lines, ""]):
        is_form = is_form or bool(LABELLED.match(line))
        ends_value = is_form and (not following or LABELLED.match(following))
        text += line + (" " if len(line) >= SHORTEST_WRAPPED_LINE and not ends_value else "\n")
    return text.strip()
