from celery import shared_task
from django.utils import timezone

from tickets.automation import reminders, rules, watch


@shared_task
def watch_parcels() -> None:
    watch.sweep(timezone.now())


@shared_task
def keep_time() -> None:
    now = timezone.now()
    reminders.escalate_overdue(now)
    reminders.chase_quiet(now)
    rules.apply_timed(now)
