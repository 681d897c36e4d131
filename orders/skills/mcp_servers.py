"""Keeps each MCP server's token and its list of tools, and calls a tool for an action."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from config.lib import http
from config.lib.encryption import Unreadable, unreadable
from orders.models import McpServer
from orders.skills import answers, mcp_tools
from orders.skills.definitions import McpCall


def call_tool(
    call: McpCall, arguments: Any, key: str, *, max_bytes: int, public_only: bool
) -> tuple[int, Any]:
    """Returns a status and the answer. A token is found by the whole address it was given for."""
    from orders.skills import mcp_client

    token = _token(McpServer.objects.filter(url=call.server).first())
    connection = mcp_client.Connection(
        call.server,
        token,
        seconds=settings.DESKHAND_TOOL_SECONDS,
        max_bytes=max_bytes,
        public_only=public_only,
    )
    status, body = connection.call_tool(call.tool, arguments, key)
    return status, answers.parse(body, [token])


def refresh(server: McpServer) -> None:
    """Stores what the server lists now, or why it does not. No action changes with it."""
    from orders.skills import mcp_client

    try:
        listed = mcp_client.Connection(
            server.url,
            _token(server),
            seconds=mcp_client.LISTING_SECONDS,
            max_bytes=mcp_client.LISTING_BYTES,
            public_only=True,
        ).list_tools()
    except http.RemoteError as fault:
        server.fault = str(fault)
    else:
        now, known = timezone.now(), {each["name"]: each for each in server.tools}
        server.fault, server.listed_at, server.tools = "", now, []
        for each in listed:
            said = answers.masked([each.name, each.description or ""], [server.token])
            schema = answers.masked(each.input_schema, [server.token])
            hint = bool(each.annotations and each.annotations.read_only_hint)
            tool = mcp_tools.read(said[0], said[1], schema, hint).model_dump(mode="json")
            before = known.get(tool["name"], tool)
            is_same = all(before.get(part) == tool[part] for part in tool)
            changed_at = before.get("changed_at") if is_same else now.isoformat()
            server.tools.append(tool | {"changed_at": changed_at})
    server.save(update_fields=["tools", "listed_at", "fault"])


def _token(server: McpServer | None) -> str:
    if server and isinstance(server.token, Unreadable):
        raise http.Unreachable(unreadable("token", "MCP servers"))
    return server.token if server else ""
