"""Keeps the web server, the Celery workers and beat running, and stops them together."""

import logging
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

log = logging.getLogger(__name__)

STARTUP_SECONDS = 10  # a process that dies sooner than this would only die again
GRACE_SECONDS = 8


class StartupFailed(Exception):
    pass


@dataclass
class Process:
    name: str
    command: list[str]
    environment: Mapping[str, str]

    def start(self) -> None:
        self.child = subprocess.Popen(self.command, env=self.environment, stdin=subprocess.DEVNULL)
        self.started = time.monotonic()
        threading.Thread(target=_guard, args=[self.child]).start()

    def revive(self) -> None:
        status = self.child.poll()
        if status is None:
            return
        if status > 0 and time.monotonic() - self.started < STARTUP_SECONDS:
            raise StartupFailed(
                f"The {self.name} process stopped as it started, with status {status}."
            )
        log.warning("The %s process stopped with status %s. Starting it again.", self.name, status)
        self.start()


def _guard(child: subprocess.Popen[bytes]) -> None:
    """If this process is killed outright, its pipe closes, and a shell then stops the child."""
    script = f"read line || kill {child.pid} 2> /dev/null"
    with subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE) as guard:
        child.wait()
        guard.kill()


def supervise(team: list[Process], announce_if_ready: Callable[[], bool]) -> None:
    """Run until a signal arrives. `announce_if_ready` is polled until it returns true."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    announced = False
    try:
        for process in team:
            process.start()
        while not stop.wait(0.2):
            for process in team:
                process.revive()
            announced = announced or announce_if_ready()
    finally:
        _stop([process.child for process in team if hasattr(process, "child")])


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
