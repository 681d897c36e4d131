"""A second process whose database is a throwaway, and which can reach only the model."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

CUT_OFF = (
    "DATABASE_URL",
    "REDIS_URL",
    "DESKHAND_TOOLS",
    "DESKHAND_EASYPOST_KEY",
    "DESKHAND_WEBHOOK_URL",
)


@contextmanager
def scratch_process() -> Iterator[Executor]:
    spawn = multiprocessing.get_context("spawn")  # a fork would keep the real connection
    with (
        TemporaryDirectory(prefix="deskhand-scratch-") as folder,
        ProcessPoolExecutor(1, spawn, initializer=_set_up, initargs=(folder,)) as process,
    ):
        yield process


def _set_up(folder: str) -> None:
    os.environ.update(
        dict.fromkeys(CUT_OFF, ""),
        DESKHAND_DATA_DIR=folder,
        EMAIL_URL="memorymail://",
        DJANGO_SETTINGS_MODULE="config.settings",
    )
    django.setup()
    call_command("migrate", verbosity=0)
