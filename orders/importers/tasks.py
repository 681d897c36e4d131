import logging

from celery import shared_task

from orders.importers import uploads

log = logging.getLogger(__name__)


@shared_task
def import_uploads() -> None:
    uploads.work()


def wake() -> None:
    try:
        import_uploads.delay()
    except Exception as error:  # each broker fails in its own way
        log.warning("No worker was woken for an import (%s). The schedule will retry.", error)
