"""The API's route for MCP clients."""

from django.http import HttpRequest, HttpResponse
from ninja import Router

router = Router()


@router.post("/mcp", include_in_schema=False)
def serve_mcp(request: HttpRequest) -> HttpResponse:
    from agent.channels.api import mcp_server  # the SDK takes a second to import

    return mcp_server.answer(request)
