"""Settings, URLs and processes."""

import atexit
import gc
import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Our matrices are small, and a worker has threads enough of its own.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# At its default, the garbage collector takes a fifth of the time of a start or an order import.
gc.set_threshold(50_000)
atexit.register(gc.freeze)  # or it would spend a third of a second on memory that is about to go

# Importing the app makes it the one that every `shared_task` publishes through.
from config.celery import app as celery_app  # noqa: E402

__all__ = ["celery_app"]
