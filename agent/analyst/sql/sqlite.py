"""The second guard on SQLite: runs the query in a scratch database that holds only the views.

An authorizer alone is not enough. It is not asked about the columns of a USING join, and it cannot
tell a view from a WITH clause of the same name.
"""

import re
import sqlite3
import time
from contextlib import closing
from datetime import date, datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from django.db import connection
from django.utils import timezone

from agent.analyst.sql import limits
from agent.analyst.sql.views import VIEWS

MACROS = {
    "day": "shop_day({0})",
    "days": "CAST(julianday({1}) - julianday({0}) AS INTEGER)",
    "seconds": "round((julianday({1}) - julianday({0})) * 86400, 3)",
    "before": "date(julianday({0}) - {1})",
    "lower": "casefold({0})",
}
LONGEST_ROW = 100_000  # bytes, at any stage of a query


def fetch(sql: str, today: date) -> tuple[list[str], list[Any]]:
    deadline = time.monotonic() + limits.SECONDS
    with closing(sqlite3.connect("", uri=True, isolation_level=None)) as scratch:
        scratch.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            _copy_views(scratch, set(re.findall(r"\w+", sql.lower())), today)
            _lock(scratch)
            cursor = scratch.execute(sql)
            rows = cursor.fetchmany(limits.MOST_ROWS + 1)
        except sqlite3.Error as error:
            if time.monotonic() > deadline:
                raise limits.TooSlow from error
            raise limits.BadQuery(f"The database refused the query: {error}.") from error
        return [column[0] for column in cursor.description or ()], rows


def _copy_views(scratch: sqlite3.Connection, words: set[str], today: date) -> None:
    shop = Path(connection.settings_dict["NAME"]).resolve()
    scratch.create_function("shop_day", 1, partial(_day_in, timezone.get_current_timezone()))
    scratch.create_function("casefold", 1, str.casefold)
    scratch.execute("ATTACH ? AS shop", [f"{shop.as_uri()}?mode=ro"])
    scratch.execute("BEGIN")  # so that every view shows the same moment
    for name in words & set(VIEWS):
        scratch.execute(f"CREATE TABLE {name} AS {VIEWS[name].select(MACROS, today)}")
    scratch.execute("COMMIT")
    scratch.execute("DETACH shop")


def _lock(scratch: sqlite3.Connection) -> None:
    scratch.execute("PRAGMA query_only = ON")
    scratch.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    scratch.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_ROW)
    scratch.set_authorizer(_authorize)


def _authorize(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    allowed = {
        sqlite3.SQLITE_SELECT: True,
        sqlite3.SQLITE_READ: table in VIEWS or not name,  # counting a WITH clause reads no column
        sqlite3.SQLITE_FUNCTION: name in (*limits.FUNCTIONS, "like", "iif"),
    }
    return sqlite3.SQLITE_OK if allowed.get(action) else sqlite3.SQLITE_DENY


def _day_in(zone: tzinfo, utc: str | None) -> str | None:
    return utc and datetime.fromisoformat(f"{utc}Z").astimezone(zone).date().isoformat()
