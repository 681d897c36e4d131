"""Text files as people save them: any usual encoding, with any line ends."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

MEGABYTE = 1_000_000
MAX_LINE_CHARACTERS = 1_000_000
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
NOT_TEXT = (
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF87a",
    b"GIF89a",
    b"%PDF-",
    b"\x1f\x8b",
    b"SQLite format",
)
CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
WESTERN = "cp1252"
NOT_WESTERN = ["gb18030", "cp950", "cp932", "cp949", "cp1251"]
HOW_TO_SETTLE = "save the file as UTF-8, or use --encoding to name its encoding"

# Bytes that are not text are read as this mark, so that they can be reported with their line.
UNDECODABLE = "\udfff"
codecs.register_error("deskhand-mark", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


class Unreadable(Exception):
    """The file cannot be read at all. The message gives the cause, and the line if there is one."""


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str
    is_guess: bool

    def lines(self) -> Iterator[str]:
        """One at a time, so that a large file is never in memory. Each ends in \\n."""
        with self.path.open(encoding=self.encoding, errors="deskhand-mark", newline="") as file:
            number, previous = 0, ""
            for line in iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""):
                if not (line == "\r\n" and previous.endswith("\r")):  # \r\r\n is one line end
                    number += 1
                    self._check(line, number)
                    yield line.rstrip("\r\n").strip("\ufeff\x1a") + "\n"
                previous = line

    def read(self) -> str:
        return "".join(map(tidy, self.lines()))

    @property
    def ends_a_line(self) -> bool:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 4))
            return file.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

    @property
    def notes(self) -> list[str]:
        """For the caller to show, since a guess can be wrong."""
        return [f"read as {self.encoding}. If letters look wrong, use --encoding."] * self.is_guess

    def _check(self, line: str, number: int) -> None:
        if len(line) > MAX_LINE_CHARACTERS:
            raise Unreadable(f"line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
        if UNDECODABLE in line:
            raise Unreadable(f"line {number}: not {self.encoding.upper()} text; {HOW_TO_SETTLE}")
        if "\0" in line:
            raise Unreadable(f"line {number}: a NUL character, which is not text; {HOW_TO_SETTLE}")


def open_text(path: Path, max_bytes: int, encoding: str = "") -> Text:
    start = first_bytes(path, max_bytes)
    if start.startswith((ZIP, OLD_OFFICE)):
        raise Unreadable("an archive, or an old or locked workbook; save it as CSV UTF-8 or XLSX")
    if encoding:
        try:
            " ".encode(encoding).decode(encoding, "deskhand-mark")
            with path.open(encoding=encoding, errors="deskhand-mark") as file:
                file.read(1)
        except (LookupError, ValueError) as error:
            raise Unreadable(f"cannot be read as {encoding!r} ({error})") from error
    known = encoding or _wide_or_marked(start)
    if start.startswith(NOT_TEXT) or (not known and len(CONTROL.findall(start)) > len(start) / 25):
        raise Unreadable("not text or a workbook, but an image, a PDF or another kind of file")
    if known:
        return Text(path, known, is_guess=False)
    sample = _beyond_ascii(path)
    # UTF-8 with a few stray bytes is still UTF-8: read as anything else, all of it is garbled.
    decoded = sample.decode(errors="ignore")
    if len(re.findall(r"[^\x00-\x7f]", decoded)) >= len(sample) - len(decoded.encode()):
        return Text(path, "utf-8", is_guess=False)
    return Text(path, _likely_encoding(sample), is_guess=True)


def first_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise Unreadable(f"larger than {max_bytes / MEGABYTE:g} MB")
        with path.open("rb") as file:
            return file.read(4096)
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from error


def tidy(text: str) -> str:
    """Without what copying from a terminal, a web page or a Mac leaves in it."""
    if "\x1b" in text:
        text = COLOUR_CODE.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _wide_or_marked(start: bytes) -> str | None:
    if marked := next((name for mark, name in MARKS.items() if start.startswith(mark)), None):
        return marked
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _beyond_ascii(path: Path) -> bytes:
    """The first lines that say anything about the encoding, however far down they are."""
    with path.open("rb") as file:
        lines = iter(partial(file.readline, 10_000), b"")
        return b"".join(islice((line for line in lines if not line.isascii()), 500))


def _likely_encoding(data: bytes) -> str:
    # Detection is unreliable on a few scattered accents, and other scripts come in long runs.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", data)]
    if sum(length for length in runs if length > 2) < sum(runs) / 2:
        return WESTERN
    words = b" ".join(re.findall(rb"(?:[\x80-\xff][\x30-\xff]?)+", data))
    if best := from_bytes(words, cp_isolation=NOT_WESTERN).best():
        return best.encoding
    raise Unreadable(f"its encoding is not clear; {HOW_TO_SETTLE}")
