"""Turns every API error into `{"detail": ...}`, with its cause."""

from json import JSONDecodeError
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Schema
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import Field

from tickets.conversations.services import BadMessage

FAULTS_NAMED = 20


class Fault(Schema):
    field: str = Field(examples=["customer.email"])
    cause: str = Field(examples=["this is not an email address"])


class Refusal(Schema):
    detail: str = Field(description="What is wrong, in a sentence.")


class BadFields(Refusal):
    faults: list[Fault] = Field([], description=f"The first {FAULTS_NAMED} bad fields.")


def add_handlers(api: NinjaAPI) -> None:
    api.add_exception_handler(AuthenticationError, _no_key)
    api.add_exception_handler(BadMessage, _bad_message)
    api.add_exception_handler(HttpError, _refused)
    api.add_exception_handler(ValidationError, _bad_fields)


def _no_key(request: HttpRequest, error: Any) -> HttpResponse:
    detail = "Send the shop's DESKHAND_API_KEY as a bearer token. With none set, the API is closed."
    return JsonResponse({"detail": detail}, status=401)


def _bad_message(request: HttpRequest, error: Any) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=422)


def _refused(request: HttpRequest, error: Any) -> HttpResponse:
    detail = str(error)
    if isinstance(cause := error.__cause__, JSONDecodeError):
        detail = f"The body is not JSON ({cause.msg}: line {cause.lineno}, column {cause.colno})."
    return JsonResponse({"detail": detail}, status=error.status_code)


def _bad_fields(request: HttpRequest, error: Any) -> HttpResponse:
    faults = [_fault(each) for each in error.errors[:FAULTS_NAMED]]
    detail = "; ".join(f"{fault.field}: {fault.cause}" for fault in faults)
    return JsonResponse(BadFields(detail=detail, faults=faults).model_dump(), status=422)


def _fault(error: dict[str, Any]) -> Fault:
    _source, _parameter, *place = error["loc"]
    is_no_object = error["type"] in ("model_type", "model_attributes_type")
    cause = "expected a JSON object" if is_no_object else error["msg"].removeprefix("Value error, ")
    return Fault(field=".".join(map(str, place)) or "body", cause=cause)
