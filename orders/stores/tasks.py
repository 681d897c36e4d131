from celery import shared_task

from orders.stores import inbox, sync, write_back


@shared_task
def process_webhooks() -> None:
    inbox.process_due()


@shared_task
def forget_old_webhooks() -> None:
    inbox.forget_old()


@shared_task
def sync_stores() -> None:
    sync.sync_due()


@shared_task
def send_changes() -> None:
    write_back.send_due()
