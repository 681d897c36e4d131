"""Sends the periodic tasks of `config/schedule.py`, with no Django app loaded.

Celery's own beat goes by the wall clock, and stops for as long as that is set back.
"""

import logging.config
import sched
import signal
import sys
from contextlib import suppress

from django.conf import settings

from config.celery import touch_heartbeat_file
from config.schedule import TASKS, Task


def run(timer: sched.scheduler) -> None:
    def send(task: Task) -> None:
        timer.enter(task.seconds, 0, send, (task,))
        if task.send():
            touch_heartbeat_file()

    for task in TASKS:
        if task.seconds:
            timer.enter(task.seconds, 0, send, (task,))
    timer.run()


if __name__ == "__main__":
    logging.config.dictConfig(settings.LOGGING)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with suppress(KeyboardInterrupt):
            run(sched.scheduler())
    finally:  # after Ctrl-C the supervisor's SIGTERM follows, and would interrupt the exit
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
