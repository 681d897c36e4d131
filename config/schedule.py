"""The table of background work: which function handles which job, and how often it runs.

Each function looks in the database for what is due, so a lost or repeated call does no harm.
Beat reads this module with no Django app loaded.
"""

import logging
from dataclasses import dataclass

from config.celery import app

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    function: str
    job: str = ""  # it runs within 3 seconds of a row of this model falling due
    seconds: int = 0  # it runs this often, whether or not a job is due
    queue: str = "background"  # only what a waiting customer needs goes to "chat"
    threads: int = 2  # the most that it takes of one worker, so slow work leaves room for mail
    uses_time_zone: bool = True  # reading the shop's takes a query

    def send(self) -> bool:
        """Ask a worker to run the function. Return False if the broker cannot be reached."""
        try:
            app.send_task(
                "config.tasks.run",
                [self.function],
                queue=self.queue,
                shadow=self.function,  # the name in Celery's log lines
                expires=10 * (self.seconds or 3),  # so a worker that comes back finds no backlog
                ignore_result=True,
            )
        except Exception as error:  # each broker fails in its own way
            log.warning("The task %s was not sent: %s", self.function, error)
            return False
        return True


TASKS = [
    Task("config.tasks.send_for_due_jobs", seconds=3, uses_time_zone=False),
    # Jobs
    Task("tickets.mail.outbox.deliver_due", job="tickets.Mail"),
    Task("agent.channels.email.intake.take_in_due", job="tickets.IncomingMail"),
    Task("orders.webhooks.deliver_due", job="orders.Webhook"),
    Task("orders.stores.webhooks.process_due", job="orders.StoreUpdate"),
    Task("orders.stores.write_back.send_due", job="orders.WriteBack", seconds=60),
    Task("orders.stores.refunds.pay_due", job="orders.StoreRefund"),
    Task("orders.stores.sync.sync_orders", job="orders.StoreSync"),
    Task("orders.stores.sync.sync_products", job="orders.ProductSync", threads=1),
    Task("orders.importers.uploads.work", job="orders.OrderImport", seconds=3600),
    Task("tickets.articles.website.sources.refresh_due", job="tickets.Website", threads=1),
    Task("agent.evaluation.cases.replaying.work_on_due", job="agent.Replay", threads=3),
    Task("agent.evaluation.try_it.turns.answer_due", job="agent.Trial", queue="chat"),
    Task("agent.review.teaching.articles.draft_due", job="agent.ArticleDraft", threads=1),
    Task("agent.assist.summaries.write_due", job="tickets.Summary"),
    Task("agent.assist.translating.translate_due", job="tickets.Translation"),
    Task("agent.privacy.store_requests.honour", job="orders.Event"),  # exports and erasures
    Task("agent.runtime.tasks.sweep", seconds=3, queue="chat"),  # customers' events, and chats
    Task("agent.runtime.tasks.sweep_background", seconds=3),  # tickets' events, and other runs
    Task("orders.carriers.following.follow_parcels", seconds=60),  # a batch of orders.Watch
    # Periodic work
    Task("tickets.automation.watch.sweep", seconds=20),
    Task("tickets.automation.reminders.sweep", seconds=30),
    Task("agent.channels.email.mailbox.fetch", seconds=30),
    Task("agent.review.dashboard.summaries.refresh", seconds=60),
    Task("agent.review.teaching.topics.refresh", seconds=60, threads=1),
    Task("agent.runtime.events.report_failures", seconds=30),
    Task("agent.privacy.retention.delete_expired", seconds=3600),
    Task("config.lib.jobs.delete_expired", seconds=3600),
]

MODULES = sorted({task.function.rpartition(".")[0] for task in TASKS})
