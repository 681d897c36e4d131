"""A full disk, a stopped worker, a clock that is set back, and a supervisor that is killed."""

import errno
import os
import sched
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from queue import Empty
from types import SimpleNamespace

import pytest
from celery import Celery
from django.conf import settings

from config import beat, broker, schedule


@pytest.fixture
def app(tmp_path):
    with Celery(set_as_current=False, fixups=[]) as app:
        app.conf.update(
            broker_url="filesystem://localhost",
            broker_transport="config.broker:Transport",
            broker_transport_options={"folder": str(tmp_path)},
            task_publish_retry=False,
        )
        yield app


def take_all(app, queue="celery"):
    taken = []
    with app.connection() as connection, suppress(Empty):
        while True:
            headers = connection.default_channel._get(queue)["headers"]
            taken.append(headers["task"] + headers["argsrepr"])
    return sorted(taken)


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_wake_ups_do_not_pile_up(app, tmp_path):
    for _ in range(5):
        for task, arguments in [("sweep", ()), ("mail", ()), ("work", (1,)), ("work", (2,))]:
            app.send_task(task, arguments)
    assert take_all(app) == ["mail()", "sweep()", "work(1,)", "work(2,)"]
    app.send_task("sweep")
    assert (take_all(app, "other"), take_all(app), files(tmp_path)) == ([], ["sweep()"], [])


def test_a_worker_needs_no_temp_folder_and_passes_over_an_empty_file(app, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    app.send_task("sweep")
    (tmp_path / "celery/cut-short.msg").touch()
    assert (take_all(app), files(tmp_path)) == (["sweep()"], [])


def test_a_full_disk_leaves_no_draft(app, tmp_path, monkeypatch):
    def write_nothing(path, *_, **__):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", write_nothing)
    with pytest.raises(Exception, match="No space"):
        app.send_task("sweep")
    assert files(tmp_path) == []


def test_leftovers_are_removed_and_wake_ups_kept(app, tmp_path):
    app.send_task("sweep")
    (tmp_path / "messages").mkdir()
    for name in ("celery/killed.draft", "messages/1_old.background.msg"):
        (tmp_path / name).touch()
    broker.remove_leftovers(str(tmp_path))
    assert (take_all(app), files(tmp_path)) == (["sweep()"], [])


@pytest.mark.parametrize("name", ["data", "temp"])
def test_readiness_names_the_folder_that_is_full(client, db, monkeypatch, name):
    full, real = {"data": settings.DATA_DIR, "temp": tempfile.gettempdir()}[name], os.statvfs
    none_free = SimpleNamespace(f_files=0, f_bavail=0, f_frsize=4096)
    monkeypatch.setattr(os, "statvfs", lambda path: none_free if path == full else real(path))
    answer = client.get("/readyz")
    assert (answer.status_code, f"{name} folder is full" in answer.json()["cause"]) == (503, True)


def test_beat_goes_on_when_the_clock_is_set_back_and_the_broker_fails(monkeypatch, clock):
    elapsed, sent = [0], []

    def sleep(seconds):
        elapsed[0] += seconds
        clock(minutes=-10)
        if elapsed[0] > 9:
            raise KeyboardInterrupt

    def send_task(*_, **__):
        sent.append(elapsed[0])
        raise OSError

    monkeypatch.setattr(beat, "TASKS", [schedule.Task("sweep", seconds=3)])
    monkeypatch.setattr(schedule.app, "send_task", send_task)
    with pytest.raises(KeyboardInterrupt):
        beat.run(sched.scheduler(lambda: elapsed[0], sleep))
    assert sent == [3, 6, 9]


def test_the_children_stop_when_the_supervisor_is_killed():
    script = (
        "import runpy; s = runpy.run_path('config/processes.py')\n"
        "child = s['Process']('child', ['sleep', '20'], {'PATH': '/bin:/usr/bin'})\n"
        "s['supervise']([child], lambda: print('up', flush=True) or True)"
    )
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=root) as top:
        assert top.stdout.readline() == b"up\n"
        top.kill()
        assert top.communicate(timeout=10)[0] == b""  # the child holds this pipe for its life
