"""Keeps each MCP server's token and its list of tools, and calls a tool for an action."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from config.lib import http
from config.lib.encryption import Unreadable, unreadable
from orders.models import McpServer, Skill, SkillVersion
from orders.skills import answers, mcp_tools, secrets, versions
from orders.skills.definitions import McpCall


def call_tool(
    call: McpCall, arguments: Any, key: str, *, max_bytes: int, public_only: bool
) -> tuple[int, Any]:
    """Returns a status and the answer. A token is found by the whole address it was given for."""
    from orders.skills import mcp_client

    server = McpServer.objects.filter(url=call.server).first() or McpServer(url=call.server)
    connection = mcp_client.Connection(
        *_address_and_token(server),
        seconds=settings.DESKHAND_TOOL_SECONDS,
        max_bytes=max_bytes,
        public_only=public_only,
    )
    return connection.call_tool(call.tool, arguments, key)


def refresh(server: McpServer) -> None:
    """Stores what the server lists now, or why it does not. No action changes with it."""
    from orders.skills import mcp_client

    try:
        connection = mcp_client.Connection(
            *_address_and_token(server),
            seconds=mcp_client.LISTING_SECONDS,
            max_bytes=mcp_client.LISTING_BYTES,
            public_only=True,
        )
        listed = connection.list_tools()
    except http.RemoteError as fault:
        server.fault = str(fault)
    else:
        now, known = timezone.now(), {each.name: each for each in tools_of(server)}
        server.fault, server.listed_at, server.tools = "", now, []
        for each in listed:
            said = [each.name, each.description or "", each.input_schema]
            name, description, schema = answers.masked(said, connection.secrets)
            hint = bool(each.annotations and each.annotations.read_only_hint)
            tool = mcp_tools.read(name, description, schema, hint)
            if before := known.get(name):
                tool.changed_at = before.changed_at
                if tool.model_dump() != before.model_dump():
                    tool.changed_at = now
            server.tools.append(tool.model_dump(mode="json"))
    server.save(update_fields=["tools", "listed_at", "fault"])


def tools_of(server: McpServer) -> list[mcp_tools.ListedTool]:
    return [mcp_tools.ListedTool.model_validate(each) for each in server.tools]


def actions_of(server: McpServer) -> dict[str, list[SkillVersion]]:
    """Returns the current version of each action that calls the server, by the tool's name."""
    found: dict[str, list[SkillVersion]] = {}
    current = versions.in_use(with_drafts=True).filter(definition__mcp__server=server.url)
    for version in current.select_related("skill"):
        found.setdefault(version.definition["mcp"]["tool"], []).append(version)
    return found


@transaction.atomic
def disconnect(server: McpServer) -> None:
    for skill in Skill.objects.filter(live__definition__mcp__server=server.url):
        versions.switch_off(skill)
    server.delete()


def _address_and_token(server: McpServer) -> tuple[str, str]:
    if isinstance(server.token, Unreadable):
        raise http.Unreachable(unreadable("token", "MCP servers"))
    address = server.secret_url or server.url
    if secrets.MASK_IN_ADDRESS.search(address):
        raise http.Unreachable(
            "The key in the server's address is not saved here, or cannot be read. On the MCP "
            "servers page, delete the server if it is listed, and add it with its whole address."
        )
    return address, server.token
