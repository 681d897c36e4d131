"""Sets up Celery, which only wakes workers. The queue of record is the database."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import Celery, signals

from config import broker
from config import environment as env

app = Celery("deskhand")
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.celeryd_init.connect
def prepare_the_broker(conf: Any, **_: Any) -> None:
    """Let a worker wait for a silent broker, which a web request does not, and tidy its folder."""
    options = conf.broker_transport_options
    options.pop("max_retries", None)
    options.pop("socket_timeout", None)
    if folder := options.get("folder"):
        broker.remove_leftovers(folder)


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery does not set up its own logging when this signal has a receiver."""


@signals.heartbeat_sent.connect
def touch_heartbeat_file(**_: Any) -> None:
    """Show that the process lives, in a way that a health check can read without Python."""
    if path := env.text("DESKHAND_HEARTBEAT_FILE"):
        with suppress(OSError):  # the check will fail, and the work should go on
            Path(path).touch()
