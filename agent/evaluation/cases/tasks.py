import logging

from celery import shared_task

from agent.evaluation.cases import replaying

log = logging.getLogger(__name__)


@shared_task
def replay_due() -> None:
    replaying.work_on_due()


def wake() -> None:
    try:
        replay_due.delay()
    except Exception as error:  # each broker fails in its own way
        log.warning("No worker was woken for a replay (%s). The scheduler will retry.", error)
