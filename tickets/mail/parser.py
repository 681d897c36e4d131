"""Parses a mail's bytes into its headers, its text and its attachments."""

import codecs
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email import headerregistry, policy
from email.message import Message
from email.parser import BytesParser
from functools import cached_property
from itertools import count, islice

from config.lib import html
from orders.records import is_email
from tickets.mail.quotes import Parts, split, without_footer

MOST_TEXT_BYTES = 300_000  # of each part
MOST_CHARACTERS = 50_000
MOST_TEXT_PARTS = 10
MOST_PARTS = 200
MOST_LEVELS = 20
MOST_LINES = 500_000  # 25 MB of attachments take 350,000
MOST_IDS = 50
LONGEST_HEADER = 10_000
LARGEST_LOGO = 30_000

ADDRESS = re.compile(r"""[^\s<>()\[\],;:"@]{1,64}@[^\s<>()\[\],;:"'@]{1,253}""")
HEADER_ID = re.compile(r"<([!-;=?-~]{1,250})>")
CONTROL_CHARACTERS = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff\u200b]")
# Mail programs use these names for the larger charsets.
CHARSET_ALIASES = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
}


class Unreadable(ValueError):
    """A mail is broken, or too large or complex to parse. The text tells staff why."""


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    is_decoration: bool  # a logo, a visiting card or a digital signature


class _LenientPolicy(policy.Compat32):
    """Reads headers as UTF-8. The default policy raises on many real ones, and Compat32 garbles."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:LONGEST_HEADER].encode(errors="surrogateescape").decode(errors="replace")


class _LimitedPart(Message):
    """Stops the parser at a limit, since its time grows with the parts and their nesting."""

    level = 0
    numbers: Iterator[int] | None = None

    def attach(self, payload: Message | str) -> None:
        assert isinstance(payload, _LimitedPart)
        payload.numbers = self.numbers = self.numbers or count(1)
        payload.level = self.level + 1
        if payload.level > MOST_LEVELS:
            raise Unreadable(f"Its parts are nested more than {MOST_LEVELS} deep.")
        if next(self.numbers) > MOST_PARTS:
            raise Unreadable(f"It has more than {MOST_PARTS} parts.")
        super().attach(payload)


class ParsedMail:
    """A parsed mail. Its properties can raise any of the parser's errors on a broken mail."""

    def __init__(self, raw: bytes, *, headers_only: bool = False) -> None:
        if max(raw.count(b"\n"), raw.count(b"\r")) > MOST_LINES:
            raise Unreadable(f"It has more than {MOST_LINES:,} lines.")
        parser = BytesParser(_LimitedPart, policy=_LenientPolicy())
        self.mime: Message = parser.parsebytes(
            raw.removeprefix(codecs.BOM_UTF8).lstrip(), headers_only
        )

    def header(self, *names: str) -> str:
        """Return these headers' values as they were written, joined by spaces."""
        found = (value for name, value in self.mime.raw_items() if name.lower() in names)
        written = " ".join(found)[:LONGEST_HEADER].encode("ascii", "surrogateescape")
        return " ".join(decoded(written, self.mime.get_content_charset()).split())

    @cached_property
    def sender(self) -> str:
        """The address in From, or an empty string if it cannot be written to."""
        return address_in(self.header("from"))

    @property
    def sender_name(self) -> str:
        return decoded_header(self.header("from").partition("<")[0]).strip('" ')

    @cached_property
    def subject(self) -> str:
        return decoded_header(self.header("subject"))[:200]

    @property
    def header_id(self) -> str:
        written = self.header("message-id")
        return next(iter(HEADER_ID.findall(written) or HEADER_ID.findall(f"<{written}>")), "")

    @property
    def references(self) -> list[str]:
        """The ids of the mails before it, oldest first."""
        ids = HEADER_ID.findall(self.header("references") + self.header("in-reply-to"))
        return list(dict.fromkeys(ids))[-MOST_IDS:]

    @cached_property
    def whole_text(self) -> str:
        text = "\n".join(map(_text, islice(filter(_is_text, self._parts), MOST_TEXT_PARTS)))
        lines = text[:MOST_CHARACTERS].replace("\xa0", " ").splitlines()
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()

    @cached_property
    def text(self) -> str:
        """The text without its quoted part, or the whole text if that leaves nothing."""
        return without_footer(self.quoting.new) or self.whole_text

    @cached_property
    def quoting(self) -> Parts:
        return split(self.whole_text)

    @cached_property
    def attachments(self) -> list[Attachment]:
        return [_attachment(part) for part in self._parts if not _is_text(part)]

    @cached_property
    def _parts(self) -> list[Message]:
        return list(_leaves(self.mime))


def address_in(written: str) -> str:
    """Return the address in "Ada <ada@example.com>", if it can be written to."""
    found = ADDRESS.findall(" ".join(re.findall(r"<[^<>]*>", written)) or written)
    return found[-1].lower() if found and is_email(found[-1]) else ""


def _leaves(part: Message) -> Iterator[Message]:
    """Yield the parts that hold content. Of alternative texts, take the first that is not blank."""
    children = part.get_payload()
    if part.get_content_maintype() != "multipart" or not isinstance(children, list):
        yield part
        return
    has_text = False
    for child in children:
        assert isinstance(child, Message)
        leaves = list(_leaves(child))
        yield from (leaf for leaf in leaves if not (has_text and _is_text(leaf)))
        if part.get_content_subtype() == "alternative":
            has_text = has_text or any(_is_text(leaf) and _bytes(leaf).strip() for leaf in leaves)


def _is_text(part: Message) -> bool:
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return part.get_content_type() in ("text/plain", "text/html") and not is_file


def _text(part: Message) -> str:
    text = decoded(_bytes(part)[:MOST_TEXT_BYTES], part.get_content_charset())
    if part.get_content_subtype() == "html":
        return CONTROL_CHARACTERS.sub("", html.as_text(text))
    if str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        lines = (
            line[:-1] + joint if re.fullmatch(r"(?!>|-- $).+ ", line) else f"{line}\n"
            for line in text.split("\n")
        )
        return "".join(lines)
    return text


def _attachment(part: Message) -> Attachment:
    kind, content = part.get_content_type(), _bytes(part)
    name = re.split(r"[/\\]", decoded_header(part.get_filename() or ""))[-1][-100:]
    is_logo = "content-id" in part and kind.startswith("image/") and len(content) < LARGEST_LOGO
    return Attachment(
        name or f"attachment{mimetypes.guess_extension(kind) or ''}",
        content,
        is_logo or kind.endswith(("-signature", "vcard")),
    )


def _bytes(part: Message) -> bytes:
    content = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    if isinstance(content, list):  # an attached mail
        return b"".join(each.as_bytes() for each in content if isinstance(each, Message))
    return content if isinstance(content, bytes) else b""


def decoded(content: bytes, charset: str | None) -> str:
    """Turn bytes into text, with plain line ends and no control characters."""
    from bs4 import UnicodeDammit  # slow to import

    if not content:  # the library would log that it could not be decoded
        return ""
    declared = CHARSET_ALIASES.get(charset or "", charset or "utf-8")
    text = UnicodeDammit(
        content,
        user_encodings=[declared, "utf-8", "cp1252"],
        exclude_encodings=["iso-8859-1"],  # it accepts any bytes, and senders mean cp1252 by it
    ).unicode_markup
    return CONTROL_CHARACTERS.sub("", re.sub(r"\r\n?", "\n", text or ""))


def decoded_header(written: str) -> str:
    """Decode a header's encoded words, such as =?utf-8?q?caf=C3=A9?=."""
    written = re.sub(r"(?i)=\?gb2312\?", "=?gb18030?", written)
    with suppress(UnicodeError):
        written = headerregistry.HeaderRegistry()("subject", written)
    return " ".join(CONTROL_CHARACTERS.sub(" ", written).split())
