"""What a mail asks, without its greeting, sign-off and signature.

A signature's street, phone number or "Customer Service Manager" would read as part of the request.
"""

import re
from itertools import pairwise

from tickets.conversations.services import MAX_MESSAGE_CHARACTERS
from tickets.mail.quotes import PROGRAM_FOOTER
from tickets.mail.words import any_of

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
    """The router takes a line break for the end of a clause, and a form for that of a value."""
    text, is_form = "", False
    for line, following in pairwise([*lines, ""]):
        is_form = is_form or bool(LABELLED.match(line))
        ends_value = is_form and (not following or LABELLED.match(following))
        text += line + (" " if len(line) >= SHORTEST_WRAPPED_LINE and not ends_value else "\n")
    return text.strip()
