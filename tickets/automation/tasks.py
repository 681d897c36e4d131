from celery import shared_task
from django.utils import timezone

from tickets.automation import chasing, rules, watch


@shared_task
def watch_parcels() -> None:
    watch.sweep(timezone.now())


@shared_task
def keep_time() -> None:
    now = timezone.now()
    chasing.escalate_overdue(now)
    chasing.chase_quiet(now)
    rules.apply_timed(now)
