"""Celery's beat, with no Django app loaded. It sends tasks by name, so it imports none."""

import logging.config
import signal
import sys

from celery.beat import Scheduler, Service
from django.conf import settings

from config.celery import app

if __name__ == "__main__":
    logging.config.dictConfig(settings.LOGGING)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        Service(app, scheduler_cls=Scheduler).start()  # this scheduler keeps no file
    finally:  # after Ctrl-C the supervisor's SIGTERM follows, and would interrupt the exit
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
