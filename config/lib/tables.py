"""Reads a CSV file with any usual separator, or an XLSX workbook, as rows of text."""

import csv
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from xml.parsers import expat

from config.lib.text_files import MEGABYTE, ZIP, TextFile, Unreadable, first_bytes, open_text, tidy

if TYPE_CHECKING:
    from openpyxl import Workbook

MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_CELLS = 20_000_000  # empty ones included, which take no room in the file
MAX_GROWTH = 100  # a real workbook grows about tenfold
MAX_ELEMENTS = 200_000
MAX_SHEETS = 30
NEVER_READ = re.compile("calcChain|pivotCache")
EXACT_DIGITS = 15  # a spreadsheet keeps no more of a number

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 30
EXAMPLE_ROWS = 50
EXPORT_WIDTH = 10  # a narrower table may be typed by hand, with its empty last cells left off
STRAY_QUOTE = "a stray quote was read as part of the text. If cells look shifted, remove it."
SPACES_AFTER_QUOTE = re.compile(r'(?<=") +$')

Rows = Iterator[tuple[int, list[str]]]

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, never values


@dataclass
class Table:
    header_line: int
    titles: list[str]
    source: Callable[[], Rows]  # every row after the header
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def rows(self) -> Rows:
        """Yields each row's first line number and its unstripped cells, one for each title."""
        width = len(self.titles)
        try:
            for line, cells in self.source():
                if len(cells) > width and "".join(cells[width:]).strip():
                    cause = "more cells than the header; put quotes around text with a separator"
                    self.problems.append(f"line {line}: {cause}")
                elif any(map(str.strip, cells)) and not self._is_header(cells):
                    yield line, cells + [""] * (width - len(cells))
        except Unreadable as problem:
            self.problems.append(str(problem))

    def examples(self) -> list[str]:
        """Returns each column's first value, looking only at the first rows."""
        found = [""] * len(self.titles)
        for _, cells in islice(replace(self, problems=[]).rows(), EXAMPLE_ROWS):
            found = [first or cell.strip() for first, cell in zip(found, cells, strict=False)]
        return found

    def named_rows(
        self, columns: Mapping[str, Collection[str]], required: Collection[str]
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Yields rows by column name. `columns` lists the wanted columns and their aliases."""
        names = {
            match_key(name): column for column in columns for name in (column, *columns[column])
        }
        header = [names.get(match_key(title), "") for title in self.titles]
        if not set(required) <= set(header):
            wanted = " and ".join(map(repr, required))
            raise Unreadable(
                f"none of the first {HEADER_WITHIN_LINES} lines is a header with {wanted}"
            )
        if twice := next((name for name in header if name and header.count(name) > 1), None):
            raise Unreadable(f"line {self.header_line}: two columns could be {twice!r}; rename one")
        for line, cells in self.rows():
            yield line, {name: cells[place].strip() for place, name in enumerate(header) if name}

    def _is_header(self, cells: list[str]) -> bool:
        """Whether the row repeats the header, as it does in joined exports."""
        return cells[0].strip() == self.titles[0] and _titles(cells) == self.titles


def open_table(path: Path, names: Iterable[str], max_bytes: int, encoding: str = "") -> Table:
    """Opens a table. Its header is the row, of any sheet or separator, with most of `names`."""
    known = set(map(match_key, names))
    if is_workbook(path, max_bytes):
        readings = list(_sheets(path))
    else:
        readings = list(_splits(open_text(path, max_bytes, encoding)))
    if not readings:
        raise Unreadable("the file is empty")
    return max(readings, key=lambda table: _likeness(table.titles, known))


def is_workbook(path: Path, max_bytes: int) -> bool:
    return first_bytes(path, max_bytes).startswith(ZIP)


@lru_cache(maxsize=1024)
def match_key(title: str) -> str:
    """Drops case and punctuation, so `Order #` gives `order` and `order_no.` gives `orderno`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).casefold())


def _likeness(titles: list[str], known: set[str]) -> tuple[int, int]:
    return len(known.intersection(map(match_key, titles))), sum(map(bool, titles))


def _titles(cells: list[str]) -> list[str]:
    titles = [cell.strip() for cell in cells]
    while titles and not titles[-1]:
        titles.pop()
    return titles


def _splits(text: TextFile) -> Iterator[Table]:
    """Yields a table for each line that could be the header, with each separator."""
    for number, line in enumerate(islice(text.lines(), HEADER_WITHIN_LINES), start=1):
        for separator in SEPARATORS if len(line) <= csv.field_size_limit() else "":
            cells = next(csv.reader([tidy(line)], delimiter=separator, skipinitialspace=True), [])
            if titles := _titles(cells):
                notes = list(text.notes)
                rows = partial(_records, text, separator, number, len(cells), notes)
                yield Table(number, titles, rows, notes)


def _records(text: TextFile, separator: str, skip: int, width: int, notes: list[str]) -> Rows:
    lines = (
        SPACES_AFTER_QUOTE.sub("", line) if line.endswith(" \n") else line
        for line in map(tidy, islice(text.lines(), skip, None))
    )
    line, widths = skip + 1, (0, 0)

    def with_stray_quotes_escaped() -> Iterator[str]:
        for number, (this, following) in enumerate(pairwise(chain(lines, [""])), start=skip + 1):
            starts_row = number == line
            if starts_row and '"' in this and _has_stray_quote(this, following, width):
                if not any(note.endswith(STRAY_QUOTE) for note in notes):
                    notes.append(f"line {number}: {STRAY_QUOTE}")
                cells = this.removesuffix("\n").replace('"', '""').split("\t")
                this = "\t".join(f'"{cell}"' for cell in cells) + "\n"
            yield this

    source = with_stray_quotes_escaped() if separator == "\t" else lines
    # Strict, because a quote that is never closed would swallow the rows after it.
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line, widths = skip + reader.line_num + 1, (widths[1], len(cells))
    except csv.Error as error:
        cause = f"a quote is misplaced or never closed, or a cell is too long ({error})"
        raise Unreadable(f"line {line}: {cause}") from error
    if widths[0] >= EXPORT_WIDTH and 1 < widths[1] < widths[0] and not text.ends_with_newline:
        raise Unreadable(f"line {line - 1}: the file ends in the middle of a row; fetch it again")


def _has_stray_quote(line: str, following: str, width: int) -> bool:
    """Whether a tab-separated line's quotes are plain text, as in reports that quote nothing."""
    count = line.count("\t") + 1
    reader = csv.reader([line, '"'], delimiter="\t", skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return count <= width  # text follows a closing quote
    if count == width != len(cells):  # the quote would swallow the row's own tabs
        return True
    is_open = reader.line_num > 1
    return is_open and (count + following.count("\t") > width if following else count == width)


def _sheets(path: Path) -> Iterator[Table]:
    """Yields a table for each row of a visible sheet that could be the header."""
    with _opened(path, check_size=True) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets[:MAX_SHEETS]:
            notes = [f"only the sheet {sheet.title!r} was read."] * (len(sheets) > 1)
            for line, cells in _rows(sheet, HEADER_WITHIN_LINES):
                if titles := _titles(cells):
                    yield Table(line, titles, partial(_sheet_rows, path, sheet.title, line), notes)


def _sheet_rows(path: Path, name: str, skip: int) -> Rows:
    with _opened(path) as book:
        yield from islice(_rows(book[name]), skip, None)


@contextmanager
def _opened(path: Path, check_size: bool = False) -> Iterator["Workbook"]:
    import openpyxl  # slow to import, and most processes never read a workbook

    try:
        with path.open("rb") as file:
            if check_size:
                _check_size(zipfile.ZipFile(file))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                yield book
    except Unreadable:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        cause = "a damaged workbook, or an archive that is not XLSX; save it as CSV UTF-8 or XLSX"
        raise Unreadable(cause) from error


def _check_size(archive: zipfile.ZipFile) -> None:
    unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // MEGABYTE
        raise Unreadable(f"larger than {limit} MB once unpacked; save it as CSV")
    packed = sum(part.compress_size for part in archive.infolist())
    if unpacked > max(packed * MAX_GROWTH, 5 * MEGABYTE):
        raise Unreadable(f"more than {MAX_GROWTH} times larger once unpacked; save it as CSV")
    for part in archive.infolist():
        if part.file_size > MAX_ELEMENTS * len("<c/>") and not NEVER_READ.search(part.filename):
            with archive.open(part) as content, suppress(expat.ExpatError):  # such as an image
                _check_elements(content)


def _check_elements(content: IO[bytes]) -> None:
    """Limits the XML that openpyxl would hold at once: one row, one string, or any other part."""
    held = 0

    def count(name: str, _attributes: object) -> None:
        nonlocal held
        held = 0 if name.rpartition(":")[2] in ("row", "si") else held + 1
        if held > MAX_ELEMENTS:
            cause = f"a row or a list of formats has more than {MAX_ELEMENTS:,} parts"
            raise Unreadable(f"{cause}; save it as CSV")

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(content)


def _rows(sheet: Any, count: int | None = None) -> Rows:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut the sheet short
    cells = 0
    for line, row in enumerate(sheet.iter_rows(max_row=count), start=1):
        if (cells := cells + max(len(row), 10)) > MAX_CELLS:
            raise Unreadable(f"more than {MAX_CELLS:,} cells; save it as CSV")
        yield line, [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case date():
            return value.isoformat()
        case int() | float() if not isinstance(value, bool):
            return _number(value, cell.number_format or "")
        case _:
            return tidy(re.sub(r"(?:_x000D_|\r)\n?", "\n", str(value)))


def _number(value: float, shown_as: str) -> str:
    if abs(value) >= 10**EXACT_DIGITS:
        return f"{value:.5E}"  # as the spreadsheet shows it, because the other digits are lost
    text = f"{Decimal(f'{value:.{EXACT_DIGITS}g}'):f}"
    if set(shown_as) == {"0"}:
        return text.zfill(len(shown_as))
    return text + "0" if re.search(r"\.\d{3}$", text) else text  # 1.125 could be read as 1,125
