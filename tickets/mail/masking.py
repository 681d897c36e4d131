"""Takes card numbers out of a mail's bytes. A mail that has none stays byte for byte the same."""

import re
from base64 import encodebytes
from email.header import Header
from email.message import Message

from tickets import card_numbers
from tickets.mail import html
from tickets.mail.letter import MOST_TEXT_BYTES, Letter, decoded, readable

# What markup and quoting can put between two digits that the reader sees side by side.
UNSEEN = r"(?:[^\w<&]|&#?\w{1,8};|<[^<>]{0,500}>){0,12}"
MOST_SPLIT_CARDS = 20


def without_cards(raw: bytes, customer_id: int | None) -> bytes:
    try:
        mime = Letter(raw).mime
        changes = [
            change(part, customer_id) for part in mime.walk() for change in (_subject, _body)
        ]
        policy = mime.policy.clone(max_line_length=None)
        return mime.as_bytes(policy=policy) if any(changes) else raw
    except Exception:  # Python's parser has no one way to report a broken mail
        return card_numbers.mask(raw.decode("latin-1"), customer_id).encode("latin-1")


def _subject(part: Message, customer_id: int | None) -> bool:
    written = " ".join(value for name, value in part.raw_items() if name.lower() == "subject")
    content = written.encode("ascii", "surrogateescape")
    subject = readable(" ".join(decoded(content, part.get_content_charset()).split()))
    if (masked := card_numbers.mask(subject, customer_id)) == subject:
        return False
    del part["Subject"]
    part["Subject"] = Header(masked, "utf-8").encode()
    return True


def _body(part: Message, customer_id: int | None) -> bool:
    """A multipart whose parts cannot be told apart is taken as text."""
    if part.is_multipart() or part.get_content_maintype() not in ("text", "multipart"):
        return False
    content = part.get_payload(decode=True)
    text = decoded(content if isinstance(content, bytes) else b"", part.get_content_charset())
    if (masked := _mask(text, part.get_content_subtype() == "html", customer_id)) == text:
        return False
    part.set_param("charset", "utf-8")
    del part["Content-Transfer-Encoding"]
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(encodebytes(masked.encode()).decode())
    return True


def _mask(source: str, is_html: bool, customer_id: int | None) -> str:
    source = card_numbers.mask(source, customer_id)
    read = source[:MOST_TEXT_BYTES]
    seen = re.sub(r"(?m)^[> ]+", "", html.as_text(read) if is_html else read)
    split = {seen[start:end]: number for start, end, number in card_numbers.find(seen, customer_id)}
    for written, number in list(split.items())[:MOST_SPLIT_CARDS]:
        source = re.sub(
            UNSEEN.join(re.findall(r"\d", written)), card_numbers.masked(number), source
        )
    return source
