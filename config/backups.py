"""Backs up the database and the uploads to one ZIP file, and restores it to either database.

A backup names the migrations that its rows fit, so a later release restores it and then migrates.
Secrets stay encrypted throughout, so neither step needs their key.
"""

import json
import os
import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Model
from django.utils.duration import duration_iso_string

from config.lib import outages
from config.lib.encryption import EncryptedField, as_stored
from config.lib.querysets import in_batches

FORMAT = 1
MANIFEST, UPLOADS = "deskhand.json", "uploads/"
BATCH = 1000
MADE_BY_MIGRATE = ("django_", "auth_group", "auth_permission")  # table names begin so

Migrations = list[tuple[str, str]]


def back_up(path: Path) -> int:
    """Write a backup and return its number of rows. This is safe while Deskhand runs."""
    if path.is_dir():
        raise CommandError(f"{path} is a folder. Name a file, such as {path / 'shop.zip'}.")
    loader = MigrationLoader(connection)
    migrations = sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)
    if not migrations:
        raise CommandError("The database is empty. Check DATABASE_URL and DESKHAND_DATA_DIR.")
    draft = path.with_name(f"{path.name}.partial")
    try:
        with (
            os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file,
            ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            tables = _tables(migrations)
            with _snapshot():
                rows = sum(_dump(table, archive) for table in tables)
                last_ids = _last_ids(tables)
            manifest = {"format": FORMAT, "migrations": migrations, "last_ids": last_ids}
            archive.writestr(MANIFEST, json.dumps(manifest))
            for upload in filter(Path.is_file, sorted(settings.MEDIA_ROOT.rglob("*"))):
                with suppress(FileNotFoundError):  # deleted this very moment
                    archive.write(upload, f"{UPLOADS}{upload.relative_to(settings.MEDIA_ROOT)}")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return rows


def restore(path: Path) -> int:
    """Load a whole backup into an empty database and put it on hold. Run `migrate` afterwards."""
    with _opened(path) as archive:
        migrations, last_ids = _manifest(archive)
        _require_empty()
        _migrate_to(migrations)
        tables = _tables(migrations)
        with _uploads_of(archive), transaction.atomic():
            names = [table._meta.db_table for table in tables]
            connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))
            rows = sum(_load(table, archive) for table in tables)
            _set_sequences(last_ids)
            _hold(tables)
    return rows


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            if name := archive.testzip():
                raise BadZipFile(f"{name} fails its checksum")
            yield archive
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, ValidationError) as error:
        raise CommandError(f"{path} is damaged, or is no backup: {error}") from error


def _tables(migrations: Migrations) -> list[type[Model]]:
    models = MigrationLoader(connection).project_state(migrations).apps
    return [
        each
        for each in models.get_models(include_auto_created=True)
        if not each._meta.proxy and each._meta.managed
    ]


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read every table as of one moment. On SQLite `atomic` would take the write lock."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield


def _dump(table: type[Model], archive: ZipFile) -> int:
    fields = [field for field in table._meta.concrete_fields if not field.generated]
    columns = [as_stored(f.attname) if isinstance(f, EncryptedField) else f.attname for f in fields]
    count = 0
    entry = archive.open(f"{table._meta.db_table}.jsonl", "w", force_zip64=True)
    with TextIOWrapper(entry, "utf-8") as lines:
        lines.write(json.dumps([field.attname for field in fields]) + "\n")
        for row in in_batches(table._base_manager.values_list(*columns), _batch_size(table)):
            lines.write(json.dumps(row, default=_as_text) + "\n")
            count += 1
    return count


def _batch_size(table: type[Model]) -> int:
    """A row that holds a mail or an attachment may be many megabytes, so few are read at once."""
    holds_files = any(each.get_internal_type() == "BinaryField" for each in table._meta.fields)
    return 5 if holds_files else BATCH


def _as_text(value: object) -> str:
    """Write a value in the form that its field's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def _load(table: type[Model], archive: ZipFile) -> int:
    """Insert a table's rows in plain SQL, since saving a model would reset its edit times."""
    name, quote, count = table._meta.db_table, connection.ops.quote_name, 0
    by_name = {field.attname: field for field in table._meta.concrete_fields}
    with archive.open(f"{name}.jsonl") as lines, connection.cursor() as cursor:
        fields = [by_name[column] for column in json.loads(next(lines))]
        columns = ", ".join(quote(str(field.column)) for field in fields)
        insert = f"INSERT INTO {quote(name)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
        while batch := [json.loads(line) for line in islice(lines, _batch_size(table))]:
            rows = [
                [
                    value
                    if isinstance(field, EncryptedField)
                    else field.get_db_prep_save(field.to_python(value), connection)
                    for field, value in zip(fields, row, strict=True)
                ]
                for row in batch
            ]
            try:
                cursor.executemany(insert, rows)
            except DatabaseError as error:
                raise CommandError(f"This database cannot hold a row of {name}: {error}") from error
            count += len(rows)
    return count


def _hold(tables: list[type[Model]]) -> None:
    """Put the copy on hold through the backup's own model, as its table is not yet migrated."""
    stored = next(table for table in tables if table._meta.label == "orders.Outage")
    stored._base_manager.get_or_create(source=outages.HOLD, defaults={"cause": outages.HOLD_CAUSE})


def _last_ids(tables: list[type[Model]]) -> dict[str, int]:
    """Return each table's highest id ever, so that no new ticket reuses a deleted one's number."""
    counted = [each._meta.db_table for each in tables if isinstance(each._meta.pk, AutoField)]
    query = (
        "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
        if connection.vendor == "sqlite"
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))"
    )
    with connection.cursor() as cursor:
        found = {name: cursor.execute(query, [name]).fetchone()[0] for name in counted}
    return {name: last for name, last in found.items() if last}


def _set_sequences(last_ids: dict[str, int]) -> None:
    with connection.cursor() as cursor:
        for name, last in last_ids.items():
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last])
            else:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, last])


def _manifest(archive: ZipFile) -> tuple[Migrations, dict[str, int]]:
    if MANIFEST not in archive.namelist():
        raise CommandError("This is not a Deskhand backup.")
    manifest = json.loads(archive.read(MANIFEST))
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > FORMAT or set(migrations) - set(MigrationLoader(None).graph.nodes):
        raise CommandError("This backup was made by a newer Deskhand. Upgrade first.")
    return migrations, manifest["last_ids"]


def _require_empty() -> None:
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names():
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(name)} LIMIT 1")
            if cursor.fetchone() and not name.startswith(MADE_BY_MIGRATE):
                raise CommandError(
                    f"The database already holds data (in {name}). Use an empty one."
                )


def _migrate_to(migrations: Migrations) -> None:
    loader = MigrationLoader(connection)
    if set(loader.applied_migrations) - set(migrations):
        MigrationExecutor(connection).migrate([(app, None) for app in loader.migrated_apps])
    latest = [
        key
        for key in migrations
        if not any(
            child.key in migrations and child.key[0] == key[0]
            for child in loader.graph.node_map[key].children
        )
    ]
    MigrationExecutor(connection).migrate(latest)


@contextmanager
def _uploads_of(archive: ZipFile) -> Iterator[None]:
    """Extract the uploads, and delete the new ones again if loading the rows then fails."""
    before = set(settings.MEDIA_ROOT.rglob("*"))
    try:
        for entry in archive.infolist():
            if entry.filename.startswith(UPLOADS) and not entry.is_dir():
                entry.filename = entry.filename.removeprefix(UPLOADS)
                archive.extract(entry, settings.MEDIA_ROOT)  # it keeps any name inside the folder
        yield
    except BaseException:
        for file in filter(Path.is_file, set(settings.MEDIA_ROOT.rglob("*")) - before):
            file.unlink()
        raise
