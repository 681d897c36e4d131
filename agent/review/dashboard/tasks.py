from celery import shared_task

from agent.review.dashboard import summaries


@shared_task
def count_days() -> None:
    summaries.refresh()
