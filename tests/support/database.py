"""Quick ways to fill, empty and copy the test database, for what runs around thousands of tests."""

import sqlite3
from contextlib import closing

from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

MADE_BY_MIGRATE = {"django_content_type", "auth_permission"}


def insert_statements(*tables):
    """The SQL and parameters that would insert the rows which these models now have."""
    statements = []

    def record(execute, sql, parameters, many, context):
        statements.append((sql, parameters))
        return execute(sql, parameters, many, context)

    for table in tables:
        rows = list(table.objects.all())
        with connection.execute_wrapper(record):
            table.objects.bulk_create(rows, ignore_conflicts=True)
    return [(sql, parameters) for sql, parameters in statements if sql.startswith("INSERT")]


@transaction.atomic
def run_statements(statements):
    with connection.cursor() as cursor:
        for sql, parameters in statements:
            cursor.execute(sql, parameters)


def empty_tables():
    """Does what `flush` does, which spends most of its time on making the permissions again."""
    names = set(connection.introspection.django_table_names(only_existing=True)) - MADE_BY_MIGRATE
    run_statements((f'DELETE FROM "{name}"', None) for name in names)
    ContentType.objects.clear_cache()  # a restored backup brings its own


def drop_tables():
    """Leaves the database as a new installation has it, with no migration to undo."""
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    names = connection.introspection.table_names()
    with connection.constraint_checks_disabled():
        run_statements((f'DROP TABLE "{name}" {cascade}', None) for name in names)


def copy_sqlite(target):
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)
