"""The short reading that code writes of a result."""

from collections.abc import Iterator
from datetime import date

from agent.analyst.results import by_currency, column_of, heading, is_numeric, written
from agent.core.facts import Cell, Plot, Table
from agent.core.state import State
from agent.core.steps import Outcome, Reply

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
