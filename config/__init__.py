"""Settings, URLs and processes."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

# Importing the app makes it the one that every `shared_task` publishes through.
from config.celery import app as celery_app

__all__ = ["celery_app"]
