"""Deskhand's four processes. `serve` runs them all, and `start` runs one."""

import os
import sys
from pathlib import Path

from django.conf import settings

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
        "beat": [*celery, "beat"],
    }
    return [*MODULE, *arguments[process]]


def environment() -> dict[str, str]:
    paths = [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "CELERY_SKIP_CHECKS": "1",  # the command that starts them has run Django's checks
    }
