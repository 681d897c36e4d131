"""Runs one query over the reporting views, behind both guards."""

import math
from datetime import date
from decimal import Decimal

from django.db import connection

from agent.analyst.sql import limits
from agent.core.facts import Cell, Table
from tickets.conversations.services import UNSTORABLE


def run_query(sql: str, today: date) -> Table:
    """Checks and runs the query, or raises `BadQuery`."""
    from agent.analyst.sql.check import checked  # sqlglot is slow to import

    return run_confined(checked(sql, connection.vendor), today)


def run_confined(sql: str, today: date) -> Table:
    """Runs the query with only the database's guard, skipping the parser's."""
    if connection.vendor == "sqlite":
        from agent.analyst.sql.sqlite import fetch
    else:
        from agent.analyst.sql.postgresql import fetch

    columns, found = fetch(sql, today)
    if not 0 < len(set(columns)) == len(columns) <= limits.MOST_COLUMNS:
        raise limits.BadQuery(f"Select 1 to {limits.MOST_COLUMNS} columns, each with its own name.")
    rows = tuple(tuple(map(_cell, row)) for row in found[: limits.MOST_ROWS])
    if sum(len(str(cell)) for row in rows for cell in row) > limits.LARGEST_RESULT:
        raise limits.BadQuery(f"The result is over {limits.LARGEST_RESULT:,} characters.")
    return Table(sql=sql, columns=tuple(columns), rows=rows, is_cut=len(found) > len(rows))


def _cell(value: object) -> Cell:
    """Converts a value so that it is the same from either database, and can be stored in both."""
    if len(str(value)) > limits.LONGEST_VALUE:
        raise limits.BadQuery(f"A value is over {limits.LONGEST_VALUE} characters.")
    match value:
        case None:
            return None
        case int():
            return int(value)
        case float() | Decimal():
            number = round(float(value), 4)  # SQLite sums money as floats
            if not math.isfinite(number):
                raise limits.BadQuery("A number is too large.")
            return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return UNSTORABLE.sub("", str(value))
