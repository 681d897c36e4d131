"""Turns every API error into `{"detail": ...}`, with its cause."""

from json import JSONDecodeError
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import Field

from tickets.conversations.services import BadMessage

FAULTS_NAMED = 20
NO_KEY = "Send the shop's DESKHAND_API_KEY as a bearer token. With none set, the API is closed."


class Fault(Schema):
    field: str = Field(examples=["customer.email"])
    cause: str = Field(examples=["this is not an email address"])


class Refusal(Schema):
    detail: str = Field(description="What is wrong, in a sentence.")


class BadFields(Refusal):
    faults: list[Fault] = Field([], description=f"The first {FAULTS_NAMED} bad fields.")


def add_handlers(api: NinjaAPI) -> None:
    for kind in (BadMessage, HttpError, ValidationError):
        api.add_exception_handler(kind, _error_response)


def _error_response(request: HttpRequest, error: Any) -> HttpResponse:
    if isinstance(error, ValidationError):
        faults = [_fault(each) for each in error.errors[:FAULTS_NAMED]]
        detail = "; ".join(f"{fault.field}: {fault.cause}" for fault in faults)
        return JsonResponse(BadFields(detail=detail, faults=faults).model_dump(), status=422)
    detail = NO_KEY if isinstance(error, AuthenticationError) else str(error)
    if isinstance(cause := error.__cause__, JSONDecodeError):
        detail = f"The body is not JSON ({cause.msg}: line {cause.lineno}, column {cause.colno})."
    status = error.status_code if isinstance(error, HttpError) else 422
    return JsonResponse({"detail": detail}, status=status)


def _fault(error: dict[str, Any]) -> Fault:
    _source, _parameter, *place = error["loc"]
    is_no_object = error["type"] in ("model_type", "model_attributes_type")
    cause = "expected a JSON object" if is_no_object else error["msg"].removeprefix("Value error, ")
    return Fault(field=".".join(map(str, place)) or "body", cause=cause)
