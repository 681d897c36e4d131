"""Sends a confirmed action at most once. Anything but a clear success is left to staff."""

import json
from datetime import datetime

from django.db import transaction

from config.lib import http, jobs, sandbox
from orders import changes
from orders.models import OrderChange, WriteBack
from orders.skills import calls
from orders.stores.sending import at_most_once

NO_RESULT = "It may have been sent, and no answer is on record."
QUOTED = 150  # characters of an answer, for staff


def send_now(change: OrderChange) -> None:
    """Sends the action while the customer waits. The job's claim keeps every other worker out.

    Try it sends nothing, and goes on as if the call had worked.
    """
    if sandbox.active():
        changes.made_by_call(change.pk, {})
    else:
        jobs.run_due(change.write_backs.all(), attempt)


def doubt_older_calls(held_since: datetime) -> int:
    """Marks the calls that waited in a backup as sent, since the original may have sent them."""
    waiting = WriteBack.objects.exclude(due_at=None).filter(created_at__lt=held_since, sent_at=None)
    return waiting.exclude(change__skill=None).update(sent_at=held_since)


def attempt(job: WriteBack) -> None:
    change = job.change
    if job.sent_at:  # by a worker that has since died
        _leave_to_staff(job, NO_RESULT)
        return
    if not changes.may_send(change.pk):
        job.finish()
        return
    assert change.skill
    try:
        with at_most_once(job):
            result = calls.call(
                change.skill,
                change.inputs,
                customer=change.customer,
                order=change.order,
                key=str(change.pk),
            )
    except (calls.NotFilled, http.PrivateAddress) as fault:
        _leave_to_staff(job, f"Nothing was sent. {fault}")
    except http.Unreachable as fault:
        job.fail(f"Nothing was sent. {fault}")  # so it is safe to try again
    except http.RemoteError as fault:
        _leave_to_staff(job, f"It was sent, and the result is unknown. {fault}")
    else:
        _record(job, result)


@transaction.atomic
def _record(job: WriteBack, result: calls.Result) -> None:
    if result.is_made:
        changes.made_by_call(job.change_id, result.fields)
        job.finish()
        return
    is_refused = 400 <= result.status < 500
    what = "It was refused" if is_refused else "It was sent, and the result is unknown"
    answer = json.dumps(result.answer, ensure_ascii=False)[:QUOTED]
    quoted = f", and said: {answer}" if result.answer else ""
    _leave_to_staff(job, f"{what}. The answer had status {result.status}{quoted}.")


@transaction.atomic
def _leave_to_staff(job: WriteBack, trouble: str) -> None:
    changes.leave_to_staff(job.change_id, trouble)
    job.give_up(error=trouble[: jobs.ERROR_CHARACTERS])
