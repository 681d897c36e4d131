"""Worked examples of a shop's own tools. Each is off until DESKHAND_TOOLS names it."""

from typing import TypeVar

from django.conf import settings
from pydantic import BaseModel

from config.lib import http

REQUIRED_SETTINGS = {
    "agent.tools.extras.web.search_web": ["DESKHAND_SEARXNG_URL", "DESKHAND_SEARCH_DOMAINS"],
}
MAX_BYTES = 2_000_000

Shape = TypeVar("Shape", bound=BaseModel)


def fetch(shape: type[Shape], base_url: str, path: str, **query: str | float) -> Shape:
    """Fetches JSON from another service. An answer that does not have the given shape raises."""
    url, seconds = base_url.rstrip("/") + path, settings.DESKHAND_TOOL_SECONDS
    answer = http.request("GET", url, params=query, seconds=seconds, max_bytes=MAX_BYTES)
    if not answer.ok:
        raise http.RemoteError(f"{path} answered with status {answer.status}.")
    return shape.model_validate_json(answer.body)
