"""EasyPost's webhook."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import BaseModel, JsonValue, ValidationError

from orders.carriers import easypost
from orders.carriers.reports import take_pushed
from orders.carriers.trackers import Tracker
from orders.models import Outage

SOURCE = "EasyPost's webhook"
SECRET = "DESKHAND_EASYPOST_WEBHOOK_SECRET"


class Event(BaseModel):
    description: str
    result: JsonValue = None


@csrf_exempt
@require_POST
def easypost_webhook(request: HttpRequest) -> HttpResponse:
    signature = request.headers.get("X-Hmac-Signature") or request.headers.get(
        "X-Hmac-Signature-V2"
    )
    if not signature or not settings.DESKHAND_EASYPOST_WEBHOOK_SECRET:
        return _answer(f"Set the same secret in EasyPost and in {SECRET}.", 401)
    if not easypost.is_signed(request.body, request.headers):
        return _fault(f"A delivery was not signed with {SECRET}, or came too late.", 401)
    try:
        event = Event.model_validate_json(request.body)
        is_tracker = event.description in ("tracker.created", "tracker.updated")
        tracker = Tracker.model_validate(event.result) if is_tracker else None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "body"
        return _fault(f"A delivery could not be read ({place}: {fault['msg']}).", 400)
    Outage.clear(SOURCE)
    if tracker is None:
        return _answer("Ignored: it is not about a tracker.")
    return _answer("Taken." if take_pushed(tracker) else "Ignored: no order has this parcel.")


def _fault(cause: str, status: int) -> HttpResponse:
    if not Outage.objects.filter(source=SOURCE, cause=cause).exists():  # anyone can post here
        Outage.report(SOURCE, cause)
    return _answer(cause, status)


def _answer(detail: str, status: int = 200) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
