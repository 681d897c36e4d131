"""The JSON API, for programs that hold the shop's key."""

import json
from decimal import Decimal
from secrets import compare_digest
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.parser import Parser
from ninja.security import HttpBearer

from agent.channels.api import conversations, errors, orders

INTRODUCTION = """\
Send orders and tracking from any shop, and talk to the agent on a customer's behalf.

Every route needs `DESKHAND_API_KEY` as a bearer token: press **Authorize** to try one here. \
A body is JSON of up to 2.5 MB, and there is no rate limit. An error is `{"detail": …}`, \
with 400 (not JSON), 401 (no key), 404, 409, 413 (too big) or 422 (a bad field)."""


class ShopKey(HttpBearer):
    """Accepts the bearer token that the named setting holds. An empty setting admits nobody."""

    def __init__(self, setting: str) -> None:
        super().__init__()
        self.setting = setting

    def authenticate(self, request: HttpRequest, token: str) -> bool:
        key = getattr(settings, self.setting)
        return bool(key) and compare_digest(token.encode(), key.encode())


class ExactParser(Parser):
    """Parses JSON numbers as decimals, so that amounts stay exact."""

    def parse_body(self, request: HttpRequest) -> Any:
        return json.loads(request.body, parse_float=Decimal)


api = NinjaAPI(
    title="Deskhand",
    version="1",
    description=INTRODUCTION,
    auth=ShopKey("DESKHAND_API_KEY"),
    parser=ExactParser(),
    docs=Swagger({"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
api.add_router("", orders.router, tags=["Orders"])
api.add_router("", conversations.router, tags=["Conversations"])
errors.add_handlers(api)


@api.post("/mcp", include_in_schema=False)
def serve_mcp(request: HttpRequest) -> HttpResponse:
    from agent.channels.api import mcp_server  # the SDK takes a second to import

    return mcp_server.answer(request)
