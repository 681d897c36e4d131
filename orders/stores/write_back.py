"""Sends agreed changes to the store. A change is done only once the store's order shows it."""

from config.lib import jobs
from config.lib.http import RemoteError
from orders import changes
from orders.changes.kinds import get_store_kind
from orders.models import OrderChange, WriteBack
from orders.skills import sending as actions
from orders.statuses import ChangeStatus
from orders.stores import fields, sending
from orders.stores.platform import Ignored, NotTaken, Platform, Refused, Report
from orders.stores.registry import platform_of

UNCONFIRMED = "It was sent, and the order does not show it yet."


def send_due() -> None:
    """Try the due write-backs, and leave the changes of those that have given up to staff."""
    jobs.run_due(WriteBack.objects.all(), _attempt)
    for job in WriteBack.objects.filter(due_at=None, change__status=ChangeStatus.SENDING):
        doubt = " Check whether the store has it after all." if job.sent_at else ""
        changes.leave_to_staff(job.change_id, f"{job.error}{doubt}".strip())


def _attempt(job: WriteBack) -> None:
    if job.change.is_action:
        actions.attempt(job)
        return
    store = job.change.its_order.store
    if store is None or not store.has_credentials:
        job.give_up(error=sending.NOT_CONNECTED)
        return
    platform = platform_of(store)
    try:
        with fields.readable():
            report = sending.read_back(platform, job.change.its_order)
            if not job.sent_at and changes.may_send(job.change_id):
                _check(platform, job.change, report)
                with sending.at_most_once(job):
                    get_store_kind(job.change.kind).write_back(job.change, platform)
                sending.read_back(platform, job.change.its_order)
    except (RemoteError, NotTaken, Ignored) as fault:
        job.fail(platform.describe(fault))
        if isinstance(fault, Refused | NotTaken):
            job.give_up()
        return
    job.change.refresh_from_db()
    if job.change.status == ChangeStatus.SENDING:
        job.fail(UNCONFIRMED)
    else:
        job.finish()


def _check(platform: Platform, change: OrderChange, report: Report) -> None:
    """Raise `Refused` for a change that is safer for staff to make."""
    if not platform.store.writes_back:
        raise Refused("Write-back was switched off.")
    if report.obstacle:
        raise Refused(report.obstacle)
    record = report.record
    if "status" not in record.model_fields_set:
        raise Refused("The order has a status of the store's own, so it may have shipped.")
    get_store_kind(change.kind).check_write_back(change, record)
