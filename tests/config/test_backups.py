"""Restores happen in other processes, each a new installation with an empty database."""

import json
import subprocess
import sys
import threading
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from agent.models import Run
from config import backups
from orders.models import Customer
from tests.support import servers
from tests.support.full_shop import SETTINGS, ZEBEDEE, fill, tables
from tests.support.shop import add_order
from tickets.models import Ticket

# Every column as the models read it, the generated one too. It owes nothing to the backup's code.
ROWS = """
import json
from django.apps import apps
def plain(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else str(value)
rows = {
    table._meta.db_table: sorted(
        json.dumps(row, default=plain, sort_keys=True) for row in table._base_manager.values()
    )
    for table in apps.get_models(include_auto_created=True)
    if not table._meta.proxy
}
"""
RESTORE = """
import io, sys, django
django.setup()
from django.conf import settings
from django.core.management import CommandError, call_command
*bad, good, again = sys.argv[1:]
refusals = []
for file in bad:
    try:
        call_command("restore", file)
    except CommandError as error:
        refusals.append(str(error))
left = [path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
call_command("restore", good, stdout=io.StringIO())
call_command("go_live", stdout=io.StringIO())
{rows}
call_command("backup", again, stdout=io.StringIO())

from django.contrib.auth.models import User
from django.test import Client
from agent.models import Run
from tickets.models import Ticket
staff = Client(SERVER_NAME="localhost")
traces = Run.objects.exclude(model="").filter(toolset="customer")
staff.force_login(User.objects.get())
page = staff.get(f"/admin/agent/run/{{traces[0].pk}}/change/").text
call_command("ask", "Get me a person", "--as", "new@example.com", stdout=io.StringIO())
ticket = Ticket.objects.get(customer__email="new@example.com").pk
print(json.dumps(dict(rows=rows, refusals=refusals, left=left, page=page, ticket=ticket)))
"""


@pytest.fixture(autouse=True)
def _uploads_of_its_own(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "uploads"


def rewritten(source, target, name, change):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return target


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def contents(backup):
    with ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.endswith(".jsonl")]
        rows = {name: list(map(json.loads, archive.read(name).splitlines())) for name in names}
        manifest = json.loads(archive.read(backups.MANIFEST))
    del manifest["last_ids"]["orders_outage"]  # the hold on a restored copy takes one
    return rows, manifest


def restored(folder, database_url, *backup_files):
    """What a new installation reports. Only the last of the files is good."""
    env = servers.environment(folder, DATABASE_URL=database_url, DESKHAND_ENCODER="off")
    script = RESTORE.format(rows=ROWS)
    command = [sys.executable, "-c", script, *backup_files, folder.with_suffix(".zip")]
    result = subprocess.run(command, env=env, cwd=servers.ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def test_a_shop_moves_to_either_database_row_for_row(
    transactional_db, settings, clock, tmp_path, database_url
):
    for name, value in SETTINGS.items():
        setattr(settings, name, value)
    fill(ZEBEDEE)
    last_number = (deleted := Ticket.objects.create(issue="Since erased")).pk
    deleted.delete()
    exec(ROWS, here := {})
    assert len(here["rows"]) == len(tables())
    call_command("backup", good := tmp_path / "shop.zip")
    assert good.stat().st_mode & 0o077 == 0
    with_nul = rewritten(
        good, tmp_path / "nul.zip", "tickets_note.jsonl", lambda b: b.replace(b"Rang", b"\\u0000")
    )

    moved = restored(tmp_path / "postgresql", database_url, with_nul, good)
    assert "cannot hold a row of tickets_note" in moved["refusals"][0]
    copied = restored(tmp_path / "sqlite", "", good)
    for name, report in {"postgresql": moved, "sqlite": copied}.items():
        assert report["left"] == []
        for table, rows in here["rows"].items():
            assert report["rows"][table] == rows, table
        assert files(tmp_path / name / "uploads") == files(settings.MEDIA_ROOT)
        assert contents(tmp_path / f"{name}.zip") == contents(good)  # so it can move back
        assert report["ticket"] == last_number + 1
        assert Run.objects.exclude(model="").get(toolset="customer").asked in report["page"]


@pytest.mark.both_databases
def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(
    transactional_db, tmp_path, monkeypatch
):
    def order():
        add_order(str(len(written)), email=f"{len(written)}@example.com")
        written.append(True)
        connection.close()

    def dump_then_write(table, archive):
        count = dump(table, archive)
        if table._meta.app_label == "orders":
            (writer := threading.Thread(target=order)).start()
            writer.join()
        return count

    add_order("first")
    dump, written = backups._dump, []
    monkeypatch.setattr(backups, "_dump", dump_then_write)
    backups.back_up(file := tmp_path / "busy.zip")
    assert Customer.objects.count() == 1 + len(written) > 5
    with ZipFile(file) as archive:
        for table in ("orders_customer", "orders_order"):
            assert len(archive.read(f"{table}.jsonl").splitlines()) == 2  # its columns and a row


def test_what_cannot_be_restored_is_refused_with_the_cause(transactional_db, tmp_path):
    add_order("1")
    backups.back_up(good := tmp_path / "shop.zip")
    content = good.read_bytes()
    (cut := tmp_path / "cut.zip").write_bytes(content[:-100])
    place = content.index(b"orders_order.jsonl") + 80
    (bent := tmp_path / "bent.zip").write_bytes(content[:place] + b"????" + content[place + 4 :])
    newer = rewritten(
        good, tmp_path / "newer.zip", backups.MANIFEST, lambda b: b.replace(b"0001_", b"9999_")
    )
    causes = {
        cut: "is damaged",
        bent: "is damaged",
        newer: "made by a newer Deskhand",
        good: "already holds data",
        tmp_path / "missing.zip": "No such file",
    }
    for file, cause in causes.items():
        with pytest.raises(CommandError, match=f"Nothing was restored.*{cause}"):
            call_command("restore", file)
    assert Customer.objects.count() == 1
    with pytest.raises(CommandError, match=r"No backup was made.*No such file"):
        call_command("backup", tmp_path / "nowhere/shop.zip")
    with pytest.raises(CommandError, match=r"No backup was made. \. is a folder"):
        call_command("backup", ".")
