"""A result as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re

from agent.core.facts import Cell, Table

# Where the list separator is a semicolon or a tab, a spreadsheet starts a cell after those too.
FORMULA = re.compile(r"""(\A|[;\t\r\n])(?=[\s"\ufeff\u200b]*[-=+@＝＋－＠])""")


def as_csv(table: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in (table.columns, *table.rows))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses the encoding


def _inert(cell: Cell) -> Cell:
    return FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
