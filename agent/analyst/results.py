"""Presents a query's result as formatted cells, charts, a CSV file and a short summary."""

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


class CannotPlot(Exception):
    pass


def heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def column_of(table: Table, name: str) -> list[Cell]:
    place = table.columns.index(name)
    return [row[place] for row in table.rows]


def is_numeric(cells: Sequence[Cell]) -> bool:
    present = [cell for cell in cells if cell is not None]
    return bool(present) and not any(isinstance(cell, str) for cell in present)


def format_cell(cell: Cell) -> str:
    if isinstance(cell, float):
        return re.sub(r"(?<=\.\d\d)0+$", "", f"{cell:,.4f}")
    return f"{cell:,}" if isinstance(cell, int) else cell or "(none)"


def format_column(cells: Sequence[Cell]) -> list[str]:
    """Formats a column so that all its numbers have the same number of decimals."""
    places = max(
        (len(format_cell(cell).partition(".")[2]) for cell in cells if isinstance(cell, float)),
        default=0,
    )
    return [
        f"{cell:,.{places}f}" if places and isinstance(cell, int | float) else format_cell(cell)
        for cell in cells
    ]


def by_currency(table: Table, labels: str) -> dict[str, list[dict[str, Cell]]]:
    """Groups rows by currency, so that currencies are never plotted or ranked together."""
    groups: dict[str, list[dict[str, Cell]]] = {}
    for cells in table.rows:
        row = dict(zip(table.columns, cells, strict=True))
        currency = "" if labels == "currency" else str(row.get("currency") or "")
        groups.setdefault(currency, []).append(row)
    return groups


def charts(table: Table, plot: Plot) -> list[Chart]:
    """Returns one chart for each currency, or raises `CannotPlot`."""
    if missing := [name for name in (plot.labels, *plot.values) if name not in table.columns]:
        raise CannotPlot(f"There is no column {missing[0]!r}, only {', '.join(table.columns)}.")
    if words := [name for name in plot.values if not is_numeric(column_of(table, name))]:
        raise CannotPlot(f"The column {words[0]} holds no numbers.")
    groups = by_currency(table, plot.labels)
    if len(groups) > MOST_CHARTS or max(map(len, groups.values())) > MOST_LABELS:
        raise CannotPlot(f"The limits are {MOST_LABELS} labels and {MOST_CHARTS} currencies.")
    return [_chart(rows, plot, currency) for currency, rows in groups.items()]


def _chart(rows: list[dict[str, Cell]], plot: Plot, currency: str) -> Chart:
    by_label = {format_cell(row[plot.labels]): row for row in rows}
    if len(by_label) < len(rows):
        raise CannotPlot(f"A value of {plot.labels} repeats. Query one row for each.")
    labels = _all_dates(list(by_label)) or list(by_label)
    series = {
        heading(name): [_number(by_label.get(label, {}).get(name)) for label in labels]
        for name in plot.values
    }
    title = f"{', '.join(plot.values)} by {plot.labels}"
    return Chart(plot.kind, heading(title), labels, series, unit=currency)


def _number(cell: Cell) -> float | None:
    return None if isinstance(cell, str) else cell


def _all_dates(labels: list[str]) -> list[str] | None:
    """Lists every day or month in the labels' range, so that a date with no row shows as a gap."""
    length = len(labels[0])
    is_date = re.compile(r"\d{4}-\d\d(-\d\d)?").fullmatch
    if not all(is_date(each) and len(each) == length for each in labels):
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
    csv.writer(text).writerows(map(_escape_formula, row) for row in (table.columns, *table.rows))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark


def _escape_formula(cell: Cell) -> Cell:
    return FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


MOST_NAMED = 3  # the most currencies, or tied labels, that a summary lists


def summarise(state: State, today: date) -> Reply:
    """Describes the last table in a few sentences, without a model."""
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
        for name, cell in zip(table.columns, table.rows[0], strict=True):
            yield f"{heading(name)}: {format_cell(cell)}."
    elif not values or labels == "currency":
        yield f"The table has {len(table.rows):,} rows."
    else:
        for currency, rows in list(by_currency(table, labels).items())[:MOST_NAMED]:
            yield from _extremes(rows, labels, values[0], currency)
            known = [row for row in rows if row[values[0]] is not None]
            if plot and plot.kind == "line" and known[1:]:
                ends = (f"{format_cell(r[values[0]])} ({r[labels]})" for r in (known[0], known[-1]))
                yield f"It went from {' to '.join(ends)}."
    if f"{today:%Y-%m}" in column_of(table, labels):
        yield f"The month {today:%Y-%m} is not over yet."


def _extremes(rows: list[dict[str, Cell]], labels: str, value: str, currency: str) -> Iterator[str]:
    labels_by_value: dict[float, list[str]] = {}
    for row in rows:
        if isinstance(number := row[value], int | float):
            labels_by_value.setdefault(number, []).append(format_cell(row[labels]))

    def with_labels(number: float) -> str:
        names = labels_by_value[number]
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        return f"{format_cell(number)} ({', '.join(names[:MOST_NAMED])}{more})"

    subject = f"{heading(value)} in {currency}" if currency else heading(value)
    if len(labels_by_value) > 1:
        highest, lowest = with_labels(max(labels_by_value)), with_labels(min(labels_by_value))
        yield f"{subject}: the highest is {highest}, and the lowest shown is {lowest}."
    elif labels_by_value:
        yield f"{subject}: {with_labels(max(labels_by_value))}."
