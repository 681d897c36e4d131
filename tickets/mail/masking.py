"""Masks card numbers in a raw mail. A mail that has none stays the same byte for byte."""

import re
from base64 import encodebytes
from email.header import Header
from email.message import Message

from config.lib import html
from config.lib.card_numbers import masked, without_long_numbers
from tickets.conversations import card_numbers
from tickets.mail.parser import (
    LONGEST_HEADER,
    MOST_TEXT_BYTES,
    MOST_TEXT_PARTS,
    ParsedMail,
    decoded,
    decoded_header,
)

# What markup and quoting can put between two digits that the reader sees side by side.
UNSEEN = r"(?:[^\w<&]|&#?\w{1,8};|<[^<>]{0,500}>){0,12}"
MOST_SPLIT_CARDS = 20
MOST_CHECKED = 200_000  # characters of long numbers in one mail


def without_cards(raw: bytes, customer_id: int | None) -> bytes:
    try:
        mime, masker = ParsedMail(raw).mime, _Masker(customer_id)
        changes = [change(part, masker) for part in mime.walk() for change in (_subject, _body)]
        policy = mime.policy.clone(max_line_length=None)
        return mime.as_bytes(policy=policy) if any(changes) else raw
    except Exception:  # Python's parser has no one way to report a broken mail
        head, gap, body = raw.decode("latin-1").partition(
            "\n\r\n" if b"\r" in raw[:999] else "\n\n"
        )
        masker = _Masker(customer_id)
        return (masker.mask(head) + gap + masker.mask(body)).encode("latin-1")


class _Masker:
    """Masks the texts of one mail, and limits the work that they take together."""

    def __init__(self, customer_id: int | None) -> None:
        self.customer_id = customer_id
        self.characters_left = MOST_CHECKED
        self.parts_left = MOST_TEXT_PARTS

    def mask(self, text: str) -> str:
        blanked = without_long_numbers(text)
        if blanked == text or len(text) - len(blanked) > self.characters_left:
            return blanked
        self.characters_left -= len(text) - len(blanked)
        return card_numbers.mask(text, self.customer_id)

    def mask_body(self, source: str, is_html: bool) -> str:
        """Mask a body. In the part that is ever shown, also find cards split by tags or quoting."""
        source = self.mask(source)
        self.parts_left -= 1
        if self.parts_left < 0:
            return source
        read, rest = source[:MOST_TEXT_BYTES], source[MOST_TEXT_BYTES:]
        seen = re.sub(r"(?m)^[> ]+", "", html.as_text(read) if is_html else read)
        found = card_numbers.find(seen, self.customer_id)
        split = {seen[start:end]: number for start, end, number in found}
        for written, number in list(split.items())[:MOST_SPLIT_CARDS]:
            pattern = UNSEEN.join(re.findall(r"\d", written))
            read = re.sub(pattern, masked(number), read)
        return read + rest


def _subject(part: Message, masker: _Masker) -> bool:
    """Mask the subject in place, and return whether it changed."""
    written = " ".join(value for name, value in part.raw_items() if name.lower() == "subject")
    content = written[:LONGEST_HEADER].encode("ascii", "surrogateescape")
    subject = decoded_header(" ".join(decoded(content, part.get_content_charset()).split()))
    if (masked := masker.mask(subject)) == subject and len(written) <= LONGEST_HEADER:
        return False
    del part["Subject"]
    part["Subject"] = Header(masked, "utf-8").encode()
    return True


def _body(part: Message, masker: _Masker) -> bool:
    """Mask a text part in place, and return whether it changed. A broken multipart is text."""
    if part.is_multipart() or part.get_content_maintype() not in ("text", "multipart"):
        return False
    content = part.get_payload(decode=True)
    text = decoded(content if isinstance(content, bytes) else b"", part.get_content_charset())
    if (masked := masker.mask_body(text, part.get_content_subtype() == "html")) == text:
        return False
    part.set_param("charset", "utf-8")
    del part["Content-Transfer-Encoding"]
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(encodebytes(masked.encode()).decode())
    return True
