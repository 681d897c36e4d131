from celery import shared_task

from orders.stores import sync, webhooks, write_back


@shared_task
def process_webhooks() -> None:
    webhooks.process_due()


@shared_task
def forget_old_webhooks() -> None:
    webhooks.forget_old()


@shared_task
def sync_stores() -> None:
    sync.sync_due()


@shared_task
def send_changes() -> None:
    write_back.send_due()
