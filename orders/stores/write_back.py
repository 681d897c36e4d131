"""Sends agreed changes to the store. A change is done only once the store's order shows it."""

from config.lib import jobs
from config.lib.http import RemoteError
from orders import changes
from orders.changes.kinds.base import StoreChange
from orders.models import WriteBack
from orders.statuses import ChangeStatus
from orders.stores import fields, sending
from orders.stores.platform import Ignored, NotTaken, Platform, Refused, Report
from orders.stores.registry import platform_of

UNCONFIRMED = "It was sent, and the order does not show it yet."


def send_due() -> None:
    """Try the due write-backs, and leave the changes of those that have given up to staff."""
    jobs.run_due(WriteBack.objects.all(), lambda job: job.change.its_kind.send(job))
    for job in WriteBack.objects.filter(due_at=None, change__status=ChangeStatus.SENDING):
        doubt = " Check whether the store has it after all." if job.sent_at else ""
        changes.leave_to_staff(job.change_id, f"{job.error}{doubt}".strip())


def attempt(job: WriteBack, kind: StoreChange) -> None:
    store = job.change.its_order.store
    if store is None or not store.has_credentials:
        job.give_up(error=sending.NOT_CONNECTED)
        return
    platform = platform_of(store)
    try:
        with fields.readable():
            report = sending.read_back(platform, job.change.its_order)
            if not job.sent_at and changes.may_send(job.change_id):
                _check(platform, report)
                kind.check_write_back(job.change, report.record)
                with sending.at_most_once(job):
                    kind.write_back(job.change, platform)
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


def _check(platform: Platform, report: Report) -> None:
    """Raise `Refused` for a change that is safer for staff to make."""
    if not platform.store.writes_back:
        raise Refused("Write-back was switched off.")
    if report.obstacle:
        raise Refused(report.obstacle)
    if "status" not in report.record.model_fields_set:
        raise Refused("The order has a status of the store's own, so it may have shipped.")
