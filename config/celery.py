"""Celery only wakes workers up. The queue of record is the database."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import Celery, signals

from config import broker
from config import environment as env

app = Celery("deskhand")
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.celeryd_init.connect
def wait_for_the_broker(conf: Any, **_: Any) -> None:
    """A web request gives up on a silent broker at once. A worker has nothing better to do."""
    conf.broker_transport_options.pop("max_retries", None)
    conf.broker_transport_options.pop("socket_timeout", None)


@signals.celeryd_init.connect
def tidy_the_broker(conf: Any, **_: Any) -> None:
    if folder := conf.broker_transport_options.get("folder"):
        broker.remove_leftovers(folder)


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """That this signal has a receiver is what keeps Celery from setting up its own."""


@signals.heartbeat_sent.connect
def show_life(**_: Any) -> None:
    """For a container's health check, which would take seconds to start Python and ask."""
    if path := env.text("DESKHAND_HEARTBEAT_FILE"):
        with suppress(OSError):  # the check will fail, and the work should go on
            Path(path).touch()
