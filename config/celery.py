"""Celery only wakes workers up. The queue of record is the `Run` table."""

from typing import Any

from celery import Celery
from celery.signals import celeryd_init

app = Celery("deskhand")
app.config_from_object("django.conf:settings", namespace="CELERY")


@celeryd_init.connect
def wait_for_the_broker(conf: Any, **_: Any) -> None:
    """A web request gives up on a silent broker at once. A worker has nothing better to do."""
    conf.broker_transport_options.pop("max_retries", None)
    conf.broker_transport_options.pop("socket_timeout", None)
