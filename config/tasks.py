"""The Celery task that runs the functions in `config/schedule.py`."""

from contextlib import nullcontext
from threading import Semaphore

from celery import shared_task
from django.apps import apps
from django.db.models import Value
from django.utils import timezone
from django.utils.module_loading import import_string

from config.lib.shop_time import shop_time
from config.schedule import TASKS

_free_threads = {task.function: Semaphore(task.threads) for task in TASKS}
_in_shop_time = {task.function for task in TASKS if task.uses_time_zone}


@shared_task
def run(function: str) -> None:
    """Call a scheduled function, unless it already has its share of this worker's threads."""
    threads = _free_threads[function]
    if threads.acquire(blocking=False):
        try:
            with shop_time() if function in _in_shop_time else nullcontext():
                import_string(function)()
        finally:
            threads.release()


def send_for_due_jobs() -> None:
    """Send the task of each kind of job that has a row due. An idle desk pays one query."""
    handlers = {task.job: task for task in TASKS if task.job}
    first, *others = (
        apps.get_model(label)
        .objects.filter(due_at__lte=timezone.now())
        .order_by()
        .values_list(Value(label), flat=True)
        for label in handlers
    )
    for label in first.union(*others):
        handlers[label].send()
