"""Reads the text files that people upload or name on the command line, a line at a time."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import chardet

MEGABYTE = 1_000_000
MAX_LINE_CHARACTERS = 1_000_000
# With Windows-1251 among them, one in fifty short Western files was taken for Cyrillic.
ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-32 cp1252 gb18030 big5 cp932 cp949"
SAMPLE_LINES = 50
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
NOT_TEXT = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"%PDF-", b"\x1f\x8b", b"SQLite f")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
ADVICE = "save the file as UTF-8, or use --encoding to name its encoding"

# Bytes that are not text are read as this mark, so that they can be reported with their line.
UNDECODABLE = "\udfff"
codecs.register_error("deskhand-mark", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


class Unreadable(Exception):
    """The file cannot be read at all. The message gives the cause, and the line if there is one."""


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    notes: list[str]  # warnings for the caller to show

    def lines(self) -> Iterator[str]:
        """Yields each line with \\n as its end, so that a large file is never in memory."""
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
    def ends_with_newline(self) -> bool:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 4))
            return file.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

    def _check(self, line: str, number: int) -> None:
        if len(line) > MAX_LINE_CHARACTERS:
            raise Unreadable(f"line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
        if "\0" in line:
            raise Unreadable(f"line {number}: a NUL, as in another kind of file; {ADVICE}")
        if UNDECODABLE in line:
            raise Unreadable(f"line {number}: not {self.encoding.upper()} text; {ADVICE}")


def open_text(path: Path, max_bytes: int, encoding: str = "") -> TextFile:
    """Opens the file in the given encoding, or else in the one that chardet finds."""
    start = first_bytes(path, max_bytes)
    if start.startswith((ZIP, OLD_OFFICE)):
        raise Unreadable("an archive, or an old or locked workbook; save it as CSV UTF-8 or XLSX")
    if start.startswith(NOT_TEXT):
        raise Unreadable("not text or a workbook, but an image, a PDF or another kind of file")
    if encoding:
        try:
            " ".encode(encoding).decode(encoding, "deskhand-mark")
            with path.open(encoding=encoding, errors="deskhand-mark") as file:
                file.read(1)
        except (LookupError, ValueError) as error:
            raise Unreadable(f"cannot be read as {encoding!r} ({error})") from error
        return TextFile(path, encoding, [])
    with path.open("rb") as file:  # lines of plain ASCII would only drown the evidence
        lines = iter(partial(file.readline, MAX_LINE_CHARACTERS), b"")
        telling = (line for line in lines if not line.isascii() or b"\0" in line)
        sample = b"".join(islice(telling, SAMPLE_LINES))
    found = chardet.detect(sample, include_encodings=ENCODINGS.split())["encoding"]
    encoding = codecs.lookup(found or "utf-8").name
    note = f"read as {encoding}. If letters look wrong, use --encoding."
    return TextFile(path, encoding, [] if encoding.startswith("utf") else [note])


def first_bytes(path: Path, max_bytes: int) -> bytes:
    """Returns the start of the file, after checking that it can be read and is not too large."""
    try:
        if path.stat().st_size > max_bytes:
            raise Unreadable(f"larger than {max_bytes / MEGABYTE:g} MB")
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from error


def tidy(text: str) -> str:
    """Removes colour codes and no-break spaces, and joins accents to their letters."""
    if "\x1b" in text:
        text = COLOUR_CODE.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
