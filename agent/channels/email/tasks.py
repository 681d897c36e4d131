from celery import shared_task

from agent.channels.email import intake, mailbox


@shared_task
def fetch_mail() -> None:
    mailbox.fetch()


@shared_task
def take_in_mail() -> None:
    intake.take_in_due()
