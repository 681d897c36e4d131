"""Asks another service for JSON. Any answer that is not of the expected shape raises."""

from typing import TypeVar

from django.conf import settings
from pydantic import BaseModel

from config.lib import http

MAX_BYTES = 2_000_000

Shape = TypeVar("Shape", bound=BaseModel)


def fetch(shape: type[Shape], base_url: str, path: str, **query: str | float) -> Shape:
    url, seconds = base_url.rstrip("/") + path, settings.DESKHAND_TOOL_SECONDS
    answer = http.request("GET", url, params=query, seconds=seconds, max_bytes=MAX_BYTES)
    if not answer.ok:
        raise http.RemoteError(f"{path} answered with status {answer.status}.")
    return shape.model_validate_json(answer.body)
