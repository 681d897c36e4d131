"""Tables as people and spreadsheets save them: any usual separator, encoding and layout."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from charset_normalizer import from_bytes

MEGABYTE = 1_000_000
SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 30
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
WESTERN = "cp1252"
NOT_WESTERN = ["gb18030", "cp950", "cp932", "cp949", "cp1251"]
HOW_TO_SETTLE = "save the file as UTF-8, or name its encoding with --encoding"


class Unreadable(Exception):
    """The file cannot be read at all. The message gives the cause, and the line if there is one."""


@dataclass(frozen=True)
class Text:
    content: str  # every line ends in \n
    guessed_encoding: str = ""  # for the caller to report, since a guess can be wrong


@dataclass(frozen=True)
class Row:
    line: int  # on which it starts
    cells: Mapping[str, str]  # for each wanted column that the table has


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read_text(path: Path, max_bytes: int, encoding: str = "") -> Text:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from error
    if len(data) > max_bytes:
        raise Unreadable(f"larger than {max_bytes / MEGABYTE:g} MB")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Unreadable("a workbook or an archive, not text; save it as CSV UTF-8")
    known = encoding or _evident_encoding(data)
    encoding = known or _likely_encoding(data)
    try:
        content = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"line {line}: not {encoding} text; {HOW_TO_SETTLE}") from error
    except LookupError as error:
        raise Unreadable(f"there is no encoding named {encoding!r}") from error
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise Unreadable(f"line {line}: a NUL character, so this is not text; {HOW_TO_SETTLE}")
    content = COLOUR_CODE.sub("", content).replace("\N{NO-BREAK SPACE}", " ")
    content = re.sub(r"\r+\n|\r", "\n", content.strip("\ufeff\x1a"))
    return Text(content, "" if known else encoding)


def _evident_encoding(data: bytes) -> str | None:
    if marked := next((name for mark, name in MARKS.items() if data.startswith(mark)), None):
        return marked
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    # UTF-8 with a few stray bytes is still UTF-8: read as anything else, all of it is garbled.
    good = len(re.findall(r"[^\x00-\x7f]", data.decode(errors="ignore")))
    bad = len(data) - len(data.decode(errors="ignore").encode())
    return "utf-8" if good >= bad else None


def _likely_encoding(data: bytes) -> str:
    # Detection is unreliable on a few scattered accents, and other scripts come in long runs.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", data)]
    if sum(length for length in runs if length > 2) < sum(runs) / 2:
        return WESTERN
    if best := from_bytes(data, cp_isolation=NOT_WESTERN).best():
        return best.encoding
    raise Unreadable(f"its encoding is not clear; {HOW_TO_SETTLE}")


def read_table(
    text: str, columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Table:
    """`columns` gives each wanted column's other names. Columns that it lacks are ignored."""
    names = {
        _plain(name): column for column, others in columns.items() for name in (column, *others)
    }
    lines = io.StringIO(text).readlines()
    header_line, separator, titles = _find_header(lines, names, required)
    header = [names.get(_plain(title)) for title in titles]
    if twice := next((column for column in header if column and header.count(column) > 1), None):
        raise Unreadable(f"line {header_line}: two columns could be {twice!r}; rename one")
    width = max(place for place, title in enumerate(titles, start=1) if title)
    table = Table()
    try:
        for line, cells in _records(lines, header_line, separator):
            if any(cells[width:]):
                cause = f"more cells than the header; put quotes around text with {separator!r}"
                table.problems.append(f"line {line}: {cause}")
            elif any(cells) and cells != titles:  # joined exports repeat their header
                cells += [""] * (len(header) - len(cells))
                wanted = {name: cell for name, cell in zip(header, cells, strict=False) if name}
                table.rows.append(Row(line, wanted))
    except Unreadable as problem:
        table.problems.append(str(problem))
    return table


def _find_header(
    lines: Sequence[str], names: Mapping[str, str], required: Collection[str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], start=1):
        if len(line) > csv.field_size_limit():
            continue
        splits = {
            separator: next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for separator in SEPARATORS
        }
        for separator, titles in splits.items():
            if set(required) <= {names.get(_plain(title)) for title in titles}:
                return number, separator, [title.strip() for title in titles]
    wanted = " and ".join(map(repr, required))
    raise Unreadable(f"none of the first {HEADER_WITHIN_LINES} lines is a header with {wanted}")


def _records(lines: Sequence[str], skip: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote that is never closed would swallow the rows after it.
    rest = (re.sub(r'(?<=") +$', "", line) for line in lines[skip:])
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = skip + reader.line_num + 1
    except csv.Error as error:
        cause = f"a quote is misplaced or never closed, or a cell is too long ({error})"
        raise Unreadable(f"line {line}: {cause}") from error


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
