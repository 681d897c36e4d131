"""Tells whether the workers are running, by when each last ran its sweep.

A sweep needs beat, the broker and a worker, so it proves all three. It touches a file in the data
folder, since an idle desk writes nothing to its database.
"""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

QUEUES = ("chat", "background")
SILENT_SECONDS = 30  # ten sweeps


def note_alive(queue: str) -> None:
    with suppress(OSError):  # the work should go on
        _file(queue).touch()


def silent_queues() -> list[str]:
    return [queue for queue in QUEUES if _is_silent(queue)]


def _is_silent(queue: str) -> bool:
    try:
        return time.time() - _file(queue).stat().st_mtime > SILENT_SECONDS
    except OSError:
        return True


def _file(queue: str) -> Path:
    return Path(settings.DATA_DIR, f"{queue}-worker-alive")
