"""The API's route by which a warehouse or a returns portal moves a return on."""

from uuid import UUID

from django.http import HttpRequest
from ninja import Router, Schema
from ninja.errors import HttpError

from agent.channels.api.errors import BadFields, Refusal
from orders.changes import progress
from orders.models import OrderChange
from orders.statuses import Progress

router = Router()


class Stage(Schema):
    progress: Progress


@router.post(
    "/changes/{change_id}/progress",
    summary="Move a return, a claim or a refund on",
    response={200: Stage, 404: Refusal, 409: Refusal, 422: BadFields},
)
def move_change(request: HttpRequest, change_id: UUID, body: Stage) -> Stage:
    """The id is that of the `change.done` webhook. A stage may be skipped, but none is undone.
    The customer is told. This moves no money, and it is safe to send again."""
    if not OrderChange.objects.filter(pk=change_id).exclude(confirmed_at=None).exists():
        raise HttpError(404, f"There is no change {change_id}.")
    try:
        progress.move(change_id, body.progress)
    except progress.NotPossible as why:
        raise HttpError(409, str(why)) from why
    return body
