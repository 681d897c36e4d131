"""Reads the mail that a contact form or a marketplace wraps around a person's words."""

import re
from dataclasses import dataclass

from tickets.mail.parser import address_in
from tickets.mail.words import any_of

LABEL = re.compile(
    rf"[*\s]{{0,4}}(?:(?P<email>{any_of('email', 'from')})|(?P<message>{any_of('message')})"
    rf"|(?P<order>{any_of('order')})|(?P<subject>{any_of('subject')})|{any_of('other_fields')})"
    # A table's cell has no colon after its label.
    r"[*?\s]{0,4}(?:[:：][*\s]{0,4}|$|(?<=\s)(?=\S{1,64}@\S+$))"
)
# Such as "----- Begin message -----", and later "----- End message -----".
FRAME = re.compile(
    rf"^-{{4,40}}[^-\n]{{0,30}}{any_of('message')}[^-\n]{{0,30}}-{{4,40}}$", re.MULTILINE
)


@dataclass(frozen=True)
class Form:
    email: str
    message: str
    order: str
    subject: str


def read(text: str) -> Form:
    """Read labelled fields. A value follows its label or is below it, and the first one counts."""
    fields: dict[str, list[str]] = {}
    value: list[str] = []
    for line in text.split("\n"):
        label = LABEL.match(line)
        if label and label.lastgroup not in fields:
            value = [line[label.end() :]]
            fields[label.lastgroup or label[0]] = value
        else:
            value.append(line)
    found = {name: "\n".join(lines).strip() for name, lines in fields.items()}
    email, order, subject = (
        found.get(name, "").partition("\n")[0] for name in ("email", "order", "subject")
    )
    return Form(address_in(email), found.get("message", ""), order, subject)


def framed(text: str) -> str:
    """Return the buyer's own words from a marketplace's mail, or an empty string."""
    marks = list(FRAME.finditer(text))
    return text[marks[0].end() : marks[-1].start()].strip() if len(marks) > 1 else ""
