"""The analyst's tools. Charts and downloads refer to a query's table, so no number is made up."""

import json
from typing import Annotated, Literal

from django.utils import timezone
from pydantic import Field

from agent.analyst.results import CannotPlot, charts
from agent.analyst.sql.limits import LONGEST_QUERY, BadQuery, Forbidden
from agent.analyst.sql.query import run_query
from agent.core.facts import Export, HeldBack, Plot, Table
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.tools.tool import Context, tool

PREVIEW_CHARACTERS = 900  # a model sees only this much of a table, to fit a small context

TableNumber = Annotated[int, Field(ge=1, description="The table's number, from query_db")]


def needs_a_table(state: State) -> str | None:
    return None if state.facts(Table) else "No query has given a table yet."


@tool(progress="Queried the data")
def query_db(context: Context, sql: Annotated[str, Field(max_length=LONGEST_QUERY)]) -> Observation:
    """Run one SELECT on the reporting views. The result is a numbered table."""
    try:
        table = run_query(sql, timezone.localdate(context.now))
    except BadQuery as error:
        return Observation(Kind.DENIED if isinstance(error, Forbidden) else Kind.ERROR, str(error))
    if not table.rows:
        return Observation(Kind.EMPTY, "No row matches. To ignore letter case, use LIKE.")
    return Observation(Kind.FOUND, _preview(table, len(context.state.facts(Table)) + 1), table)


@tool(progress="Drew the chart", objection=needs_a_table)
def plot_chart(
    context: Context,
    table: TableNumber,
    kind: Literal["line", "bar", "stacked"],
    labels: Annotated[str, Field(max_length=60, description="The column along the bottom")],
    values: Annotated[str, Field(max_length=200, description="Number columns, comma-separated")],
) -> Observation:
    """Draw columns of a table: a line over time, or bars to compare."""
    tables = context.state.facts(Table)
    if table > len(tables):
        return _no_such_table(tables)
    names = tuple(dict.fromkeys(name.strip().lower() for name in values.split(",")))
    plot = Plot(table=table, kind=kind, labels=labels.lower(), values=names)
    try:
        titles = [chart.title for chart in charts(tables[table - 1], plot)]
    except CannotPlot as error:
        return Observation(Kind.ERROR, str(error))
    return Observation(Kind.FOUND, f"The chart is drawn: {titles[0]}.", plot)


@tool(progress="Prepared the download", objection=needs_a_table)
def export_csv(context: Context, table: TableNumber) -> Observation:
    """Give the manager a table to download."""
    if table > len(tables := context.state.facts(Table)):
        return _no_such_table(tables)
    return Observation(Kind.FOUND, f"Table {table} is ready to download.", Export(table=table))


@tool(progress="Stopped", hidden=True)
def hand_off(context: Context, summary: Annotated[str, Field(max_length=1000)]) -> Observation:
    """End the run at a limit. The manager is there already, so no ticket is opened."""
    return Observation(Kind.FOUND, summary, HeldBack(action=summary))


TOOLS = {each.name: each for each in (query_db, plot_chart, export_csv, hand_off)}


def _no_such_table(tables: list[Table]) -> Observation:
    return Observation(Kind.ERROR, f"There is no such table. The last is table {len(tables)}.")


def _preview(table: Table, number: int) -> str:
    lines: list[str] = []
    for row in table.rows:
        line = json.dumps(row, ensure_ascii=False)[:PREVIEW_CHARACTERS]
        if sum(map(len, [*lines, line])) > PREVIEW_CHARACTERS:
            break
        lines.append(line)
    size = f"{'over ' if table.is_cut else ''}{len(table.rows)}"
    part = f" Only the first {len(lines)} are shown." if len(lines) < len(table.rows) else ""
    return f"Table {number} ({', '.join(table.columns)}), rows: {size}.{part} {' '.join(lines)}"
