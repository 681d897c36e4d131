"""The second guard on PostgreSQL: runs the query in a read-only transaction that is rolled back.

A restricted role would have to be created by an administrator. Instead, the query is stored as a
temporary view, which does not run it, and the view's parse tree shows which tables and functions it
uses.
"""

import re
from datetime import date
from typing import Any

import psycopg
from django.db import connection
from django.utils import timezone

from agent.analyst.sql import limits
from agent.analyst.sql.views import VIEWS

MACROS = {
    "day": "to_char({0}, 'YYYY-MM-DD')",
    "days": "(CAST({1} AS date) - CAST({0} AS date))",
    "seconds": "round(CAST(extract(epoch FROM {1} - {0}) AS numeric), 3)",
    "before": "to_char(CAST({0} AS date) - {1}, 'YYYY-MM-DD')",
    "lower": "lower({0})",
}
OPERATORS = ["=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "~~", "!~~", "~~*", "!~~*"]
CASTS = ["int2", "int4", "int8", "numeric", "float4", "float8", "text", "varchar"]

TREE = "SELECT ev_action::text FROM pg_rewrite WHERE ev_class = 'pg_temp.asked'::regclass"
FORBIDDEN_NAMES = """
    SELECT relname::text FROM pg_class
    WHERE oid = ANY(%(tables)s::oid[]) AND relnamespace <> pg_my_temp_schema()
    UNION SELECT proname::text FROM pg_proc
    WHERE oid = ANY(%(calls)s::oid[]) AND proname <> ALL(%(functions)s)
    UNION SELECT oprname::text FROM pg_operator
    WHERE oid = ANY(%(uses)s::oid[]) AND oprname <> ALL(%(operators)s)
"""


def fetch(sql: str, today: date) -> tuple[list[str], list[Any]]:
    connection.ensure_connection()
    server = connection.connection
    with server.transaction(force_rollback=True), psycopg.Cursor(server) as cursor:
        try:
            _prepare(cursor, today)
            # Binary results force the extended protocol, which allows only one statement.
            cursor.execute(f"CREATE TEMP VIEW asked AS {sql}", binary=True)
            cursor.execute("SET TRANSACTION READ ONLY")
            _check_view(cursor)
            cursor.execute(f"SELECT * FROM asked LIMIT {limits.MOST_ROWS + 1}")
        except psycopg.errors.QueryCanceled as error:
            raise limits.TooSlow from error
        except psycopg.Error as error:
            cause = error.diag.message_primary or error
            raise limits.BadQuery(f"The database refused the query: {cause}.") from error
        return [column.name for column in cursor.description or ()], cursor.fetchall()


def _prepare(cursor: psycopg.Cursor[Any], today: date) -> None:
    for setting in {
        "statement_timeout": f"{limits.SECONDS * 1000:.0f}",
        "TimeZone": timezone.get_current_timezone_name(),
        "jit": "off",  # compiling cannot be interrupted
    }.items():
        cursor.execute("SELECT set_config(%s, %s, true)", setting)
    for name, view in VIEWS.items():
        cursor.execute(f"CREATE TEMP VIEW {name} AS {view.select(MACROS, today)}")


def _check_view(cursor: psycopg.Cursor[Any]) -> None:
    [(tree,)] = cursor.execute(TREE).fetchall()
    used = {
        "tables": re.findall(r":relid (\d+)", tree),
        "calls": re.findall(r":(?:funcid|aggfnoid|winfnoid) (\d+)", tree),
        "uses": re.findall(r":opno (\d+)", tree),
    }
    allowed = {"functions": [*limits.FUNCTIONS, *CASTS], "operators": OPERATORS}
    forbidden = [name for (name,) in cursor.execute(FORBIDDEN_NAMES, used | allowed)]
    forbidden += re.findall(r"\{(SQLVALUEFUNCTION|XMLEXPR|TABLEFUNC|ROWMARKCLAUSE|JSON\w+) ", tree)
    if forbidden:
        raise limits.Forbidden(f"The database refused the query: it uses {forbidden[0]}.")
