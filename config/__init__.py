"""Settings, URLs and processes."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Our matrices are small, and a worker has threads enough of its own.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Importing the app makes it the one that every `shared_task` publishes through.
from config.celery import app as celery_app

__all__ = ["celery_app"]
