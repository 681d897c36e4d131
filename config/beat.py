"""Sends the scheduled tasks by name, with no Django app loaded.

Celery's own beat goes by the wall clock, and stops for as long as that is set back.
"""

import logging
import logging.config
import sched
import signal
import sys
from contextlib import suppress

from django.conf import settings

from config.celery import app, show_life
from config.schedule import SECONDS_BETWEEN

log = logging.getLogger(__name__)


def run(timer: sched.scheduler) -> None:
    def send(task: str, seconds: int) -> None:
        timer.enter(seconds, 0, send, (task, seconds))
        try:  # it expires, so that a worker that comes back does not work through hours of them
            app.send_task(task, expires=10 * seconds, ignore_result=True)
        except Exception as error:  # each broker fails in its own way
            log.warning("The task %s was not sent: %s", task, error)
        else:
            show_life()

    for task, seconds in SECONDS_BETWEEN.items():
        timer.enter(seconds, 0, send, (task, seconds))
    timer.run()


if __name__ == "__main__":
    logging.config.dictConfig(settings.LOGGING)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with suppress(KeyboardInterrupt):
            run(sched.scheduler())
    finally:  # after Ctrl-C the supervisor's SIGTERM follows, and would interrupt the exit
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
