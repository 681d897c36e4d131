from celery import shared_task

from orders.carriers import following


@shared_task
def follow_parcels() -> None:
    following.follow_parcels()


@shared_task
def forget_old_watches() -> None:
    following.forget_old_watches()
