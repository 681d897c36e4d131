"""A result as people see it: its cells as text, and its columns as charts.

A result as CSV that is safe to open in a spreadsheet.

The short reading that code writes of a result.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from agent.core.facts import Cell, Plot, Table
from agent.core.state import State
from agent.core.steps import Outcome, Reply
from config.lib.charts import Chart

MOST_LABELS, MOST_CHARTS = 400, 8


class Undrawable(Exception):
    pass


def heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def column_of(table: Table, name: str) -> list[Cell]:
    place = table.columns.index(name)
    return [row[place] for row in table.rows]


def is_numeric(cells: Sequence[Cell]) -> bool:
    present = [cell for cell in cells if cell is not None]
    return bool(present) and not any(isinstance(cell, str) for cell in present)


def written(cell: Cell) -> str:
    if isinstance(cell, float):
        return re.sub(r"(?<=\.\d\d)0+$", "", f"{cell:,.4f}")
    return f"{cell:,}" if isinstance(cell, int) else cell or "(none)"


def aligned(cells: Sequence[Cell]) -> list[str]:
    """A column, with as many decimals in each number as the longest has."""
    places = max(
        (len(written(cell).partition(".")[2]) for cell in cells if isinstance(cell, float)),
        default=0,
    )
    return [
        f"{cell:,.{places}f}" if places and isinstance(cell, int | float) else written(cell)
        for cell in cells
    ]


def by_currency(table: Table, labels: str) -> dict[str, list[dict[str, Cell]]]:
    """Amounts in different currencies share neither an axis nor a ranking."""
    groups: dict[str, list[dict[str, Cell]]] = {}
    for cells in table.rows:
        row = dict(zip(table.columns, cells, strict=True))
        currency = "" if labels == "currency" else str(row.get("currency") or "")
        groups.setdefault(currency, []).append(row)
    return groups


def charts(table: Table, plot: Plot) -> list[Chart]:
    """One for each currency. Raises `Undrawable`."""
    if missing := [name for name in (plot.labels, *plot.values) if name not in table.columns]:
        raise Undrawable(f"There is no column {missing[0]!r}, only {', '.join(table.columns)}.")
    if words := [name for name in plot.values if not is_numeric(column_of(table, name))]:
        raise Undrawable(f"The column {words[0]} holds no numbers.")
    groups = by_currency(table, plot.labels)
    if len(groups) > MOST_CHARTS or max(map(len, groups.values())) > MOST_LABELS:
        raise Undrawable(f"The limits are {MOST_LABELS} labels and {MOST_CHARTS} currencies.")
    return [_chart(rows, plot, currency) for currency, rows in groups.items()]


def _chart(rows: list[dict[str, Cell]], plot: Plot, currency: str) -> Chart:
    by_label = {written(row[plot.labels]): row for row in rows}
    if len(by_label) < len(rows):
        raise Undrawable(f"A value of {plot.labels} repeats. Query one row for each.")
    labels = _calendar(list(by_label)) or list(by_label)
    series = {
        heading(name): [_number(by_label.get(label, {}).get(name)) for label in labels]
        for name in plot.values
    }
    title = f"{', '.join(plot.values)} by {plot.labels}"
    return Chart(plot.kind, heading(title), labels, series, unit=currency)


def _number(cell: Cell) -> float | None:
    return None if isinstance(cell, str) else cell


def _calendar(labels: list[str]) -> list[str] | None:
    """Every day or month from the first to the last, so that one with no row leaves a gap."""
    length = len(labels[0])
    if not all(
        re.fullmatch(r"\d{4}-\d\d(-\d\d)?", each) and len(each) == length for each in labels
    ):
        return None
    try:
        days = [date.fromisoformat(f"{label}-01"[:10]) for label in labels]
    except ValueError:
        return None
    first, span = min(days), (max(days) - min(days)).days
    if span >= MOST_LABELS * (1 if length == 10 else 28):
        return None
    return list(dict.fromkeys(str(first + timedelta(n))[:length] for n in range(span + 1)))


# Where the list separator is a semicolon or a tab, a spreadsheet starts a cell after those too.
FORMULA = re.compile(r"""(\A|[;\t\r\n])(?=[\s"\ufeff\u200b]*[-=+@＝＋－＠])""")


def as_csv(table: Table) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in (table.columns, *table.rows))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses the encoding


def _inert(cell: Cell) -> Cell:
    return FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


MOST_NAMED = 3  # currencies, or labels that tie


def reading(state: State, today: date) -> Reply:
    if not (tables := state.facts(Table)):
        return Reply("No query gave any rows, so there is nothing to report.", Outcome.NEEDS_INPUT)
    plot = next((each for each in state.facts(Plot)[::-1] if each.table == len(tables)), None)
    return Reply(" ".join(_sentences(tables[-1], plot, today)))


def _sentences(table: Table, plot: Plot | None, today: date) -> Iterator[str]:
    if table.is_cut:
        yield f"Only the first {len(table.rows):,} rows were read, so they are not summed up here."
        return
    numbers = [name for name in table.columns[1:] if is_numeric(column_of(table, name))]
    labels, values = (plot.labels, plot.values) if plot else (table.columns[0], numbers)
    if len(table.rows) == 1:
        yield _listed(dict(zip(table.columns, table.rows[0], strict=True)))
    elif not values or labels == "currency":
        yield f"The table has {len(table.rows):,} rows."
    else:
        for currency, rows in list(by_currency(table, labels).items())[:MOST_NAMED]:
            yield from _extremes(rows, labels, values[0], currency)
            known = [row for row in rows if row[values[0]] is not None]
            if plot and plot.kind == "line" and known[1:]:
                ends = (f"{written(r[values[0]])} ({r[labels]})" for r in (known[0], known[-1]))
                yield f"It went from {' to '.join(ends)}."
    if f"{today:%Y-%m}" in column_of(table, labels):
        yield f"The month {today:%Y-%m} is not over yet."


def _listed(row: dict[str, Cell]) -> str:
    return " ".join(f"{heading(name)}: {written(cell)}." for name, cell in row.items())


def _extremes(rows: list[dict[str, Cell]], labels: str, value: str, currency: str) -> Iterator[str]:
    holders: dict[float, list[str]] = {}
    for row in rows:
        if isinstance(number := row[value], int | float):
            holders.setdefault(number, []).append(written(row[labels]))

    def held(number: float) -> str:
        names, others = holders[number][:MOST_NAMED], len(holders[number]) - MOST_NAMED
        return (
            f"{written(number)} ({', '.join(names)}{f' and {others} more' if others > 0 else ''})"
        )

    subject = f"{heading(value)} in {currency}" if currency else heading(value)
    if len(holders) > 1:
        highest, lowest = held(max(holders)), held(min(holders))
        yield f"{subject}: the highest is {highest}, and the lowest shown is {lowest}."
    elif holders:
        yield f"{subject}: {held(max(holders))}."
