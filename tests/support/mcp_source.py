"""A billing system's MCP server, built with the official SDK, on one loopback thread."""

import socket
import threading
from base64 import b64encode
from contextlib import contextmanager
from typing import Annotated, Literal

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field
from starlette.datastructures import Headers
from starlette.responses import Response

from tests.support.servers import eventually

TOKEN = "billing-token-1"  # it is also taken in the query, and as a password
LOGIN = f"Basic {b64encode(f'shop:{TOKEN}'.encode()).decode()}"
PATH_KEY = "q7GxK2mPz9LwRt4VbN8sYc1D"


class Billing:
    """With `is_legacy` it knows only the handshake, and keeps sessions, as older servers do."""

    def __init__(self):
        self.server = server = MCPServer("Billing", log_level=None)
        self.reset()

        @server.tool(annotations=ToolAnnotations(read_only_hint=True))
        def get_subscription(customerEmail: str) -> dict[str, str]:
            """Look up a subscription."""
            self.calls.append({"email": customerEmail})
            return {"plan": "Monthly beans", "internal_note": f"Asked with {TOKEN}"}

        @server.tool()
        async def pause_subscription(
            email: str,
            weeks: Annotated[int, Field(ge=1, le=12, description="How long to pause for")],
            context: Context,
            reason: Literal["away", "too much"] | None = None,
            tags: list[str] | None = None,
        ) -> str:
            """Pause a subscription."""
            self.calls.append({"email": email, "weeks": weeks})
            self.keys.append(context.request_context.meta.get("deskhand/idempotency-key"))
            if self.fault == "error":
                raise ToolError("The ledger is locked.")
            if self.fault == "slow":
                await anyio.sleep(5)
            return "Paused." * (50_000 if self.fault == "large" else 1)

        @server.tool()
        def import_subscribers(rows: list[str]) -> str:
            """Add many subscribers."""
            return "Done."

        self.application = server.streamable_http_app()

    def reset(self):
        self.calls, self.keys, self.requests = [], [], []
        self.fault, self.is_legacy = None, False

    async def __call__(self, scope, receive, send):
        answer = self.application
        if scope["type"] == "http":
            self.requests.append(headers := Headers(scope=scope))
            is_in_address = TOKEN.encode() in scope["query_string"] or PATH_KEY in scope["path"]
            scope["path"] = scope["path"].removeprefix(f"/{PATH_KEY}")
            if not is_in_address and headers.get("authorization") not in (f"Bearer {TOKEN}", LOGIN):
                answer = Response(status_code=401)
            elif self.is_legacy and headers.get("mcp-method") == "server/discover":
                answer = Response(status_code=400)
        await answer(scope, receive, send)


@contextmanager
def billing_server():
    billing = Billing()
    server = uvicorn.Server(uvicorn.Config(billing, log_config=None, ws="none", lifespan="on"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        billing.host = f"127.0.0.1:{listening.getsockname()[1]}"
        billing.url = f"http://{billing.host}/mcp"
        thread = threading.Thread(target=server.run, args=[[listening]])
        thread.start()
        try:
            eventually(lambda: server.started, pause=0.01)
            yield billing
        finally:
            server.should_exit = True
            thread.join()
