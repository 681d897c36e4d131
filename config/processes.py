"""Deskhand's four processes. `start` runs one, and `serve` keeps them all running."""

import gc
import logging
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

log = logging.getLogger(__name__)

PROCESSES = ("web", "chat", "background", "beat")
BACKGROUND_THREADS = 8
STARTUP_SECONDS = 10  # a process that dies sooner than this would only die again
GRACE_SECONDS = 8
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


def run_in_place(process: str, bind: str) -> None:
    """Run the process in this interpreter, so that Django loads once and its forks share memory."""
    command = command_line(process, bind)
    os.environ.update(environment())
    if process == "beat":  # it runs in a third of the memory without Django
        os.execv(command[0], command)
    connection.close()
    if hasattr(connection, "close_pool"):  # its threads would not survive gunicorn's fork
        connection.close_pool()
    gc.freeze()  # or each full collection would walk, and unshare, all that is loaded
    sys.argv = command[len(MODULE) :]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def environment() -> dict[str, str]:
    paths = [str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "CELERY_SKIP_CHECKS": "1",  # the command that starts them has run Django's checks
    }


@dataclass
class Process:
    name: str
    command: list[str]
    environment: Mapping[str, str]

    def start(self) -> None:
        self.child = subprocess.Popen(self.command, env=self.environment, stdin=subprocess.DEVNULL)
        self.started = time.monotonic()
        threading.Thread(target=_stop_with_parent, args=[self.child]).start()

    def restart_if_stopped(self) -> None:
        status = self.child.poll()
        if status is None:
            return
        if status > 0 and time.monotonic() - self.started < STARTUP_SECONDS:
            raise CommandError(
                f"The {self.name} process stopped as it started, with status {status}."
            )
        log.warning("The %s process stopped with status %s. Starting it again.", self.name, status)
        self.start()


def _stop_with_parent(child: subprocess.Popen[bytes]) -> None:
    """If this process is killed outright, its pipe closes, and a shell then stops the child."""
    script = f"read line || kill {child.pid} 2> /dev/null"
    with subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE) as guard:
        child.wait()
        guard.kill()


def supervise(processes: list[Process], announce_if_ready: Callable[[], bool]) -> None:
    """Run until a signal arrives. `announce_if_ready` is polled until it returns true."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    announced = False
    try:
        for process in processes:
            process.start()
        while not stop.wait(0.2):
            for process in processes:
                process.restart_if_stopped()
            announced = announced or announce_if_ready()
    finally:
        _stop([process.child for process in processes if hasattr(process, "child")])


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        try:
            child.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()  # a run that is cut short here resumes at the next start
            child.wait()
