from celery import shared_task

from agent.privacy import retention, store_requests


@shared_task
def honour_store_requests() -> None:
    store_requests.honour()


@shared_task
def delete_expired() -> None:
    retention.delete_expired()
