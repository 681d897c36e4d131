"""XLSX sheets as rows of text, so that they are read as a CSV is."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

import openpyxl

from orders.importers.texts import MEGABYTE, Unreadable, tidy

MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_CELLS = 20_000_000  # empty ones included, which take no room in the file
MAX_GROWTH = 100  # a real workbook grows about tenfold
MAX_ELEMENTS = 200_000
MAX_SHEETS = 30
NEVER_READ = re.compile("calcChain|pivotCache")
EXACT_DIGITS = 15  # a spreadsheet keeps no more of a number

Rows = Iterator[tuple[int, list[str]]]

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, never values


def first_rows(path: Path, count: int) -> dict[str, list[tuple[int, list[str]]]]:
    """Of each visible sheet. It refuses a workbook that would take too much memory."""
    with _opened(path, check_size=True) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return {sheet.title: list(_rows(sheet, count)) for sheet in sheets[:MAX_SHEETS]}


def sheet_rows(path: Path, name: str) -> Rows:
    with _opened(path) as book:
        yield from _rows(book[name])


@contextmanager
def _opened(path: Path, check_size: bool = False) -> Iterator[openpyxl.Workbook]:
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
    """openpyxl reads a row or a string at a time, but builds all of one, and all else, at once."""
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
