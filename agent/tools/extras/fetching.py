"""Asks another service for JSON. Any answer that is not of the expected shape raises."""

import time
from typing import TypeVar

import httpx2
from django.conf import settings
from pydantic import BaseModel

MAX_BYTES = 2_000_000

Shape = TypeVar("Shape", bound=BaseModel)


class BadAnswer(Exception):
    pass


def fetch(shape: type[Shape], base_url: str, path: str, **query: str | float) -> Shape:
    url, seconds = base_url.rstrip("/") + path, settings.DESKHAND_TOOL_SECONDS
    until = time.monotonic() + seconds  # the timeout is for each read, and a server can trickle
    body = bytearray()
    with httpx2.stream("GET", url, params=query, timeout=seconds) as response:
        if not response.is_success:  # raise_for_status would log the query, and a key in it
            raise BadAnswer(f"{path} answered with status {response.status_code}.")
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES or time.monotonic() > until:
                raise BadAnswer(f"The answer from {path} was too large or too slow.")
    return shape.model_validate_json(body)
