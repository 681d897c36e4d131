"""Deskhand's four processes. `serve` runs them all, and `start` runs one."""

import gc
import os
import runpy
import sys
from pathlib import Path

from django.conf import settings
from django.db import connection

PROCESSES = ("web", "chat", "background", "beat")
BACKGROUND_THREADS = 8
# -P keeps a `config` folder in the working directory from shadowing ours.
MODULE = (sys.executable, "-P", "-m")


def command_line(process: str, bind: str) -> list[str]:
    celery = ["celery", "--app=config", "--quiet"]
    worker = [*celery, "worker", "--without-mingle", "--without-gossip", f"--queues={process}"]
    arguments = {
        "web": ["gunicorn", "config.wsgi", "--config=python:config.gunicorn", f"--bind={bind}"],
        "chat": [*worker, f"--concurrency={settings.DESKHAND_WORKER_THREADS}"],
        "background": [*worker, f"--concurrency={BACKGROUND_THREADS}"],
        "beat": ["config.beat"],
    }
    return [*MODULE, *arguments[process]]


def become(process: str, bind: str) -> None:
    """In this process, so that Django is loaded once and the web's processes share its memory."""
    command = command_line(process, bind)
    os.environ.update(environment())
    if process == "beat":  # it runs in a third of the memory without Django
        os.execv(command[0], command)
    connection.close()
    if hasattr(connection, "close_pool"):  # its threads would not survive gunicorn's fork
        connection.close_pool()
    gc.freeze()  # or each full collection would walk, and unshare, all that is loaded
    gc.set_threshold(20_000)  # most of a request's objects are gone before that many are made
    sys.argv = command[len(MODULE) :]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def environment() -> dict[str, str]:
    paths = [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "CELERY_SKIP_CHECKS": "1",  # the command that starts them has run Django's checks
    }
