"""The MCP tools over HTTP, for a person whose library is on this server."""

from functools import lru_cache
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from pipeline.session import Session

if TYPE_CHECKING:
    from mcp.server import MCPServer

PATH = "/api/mcp"


class McpRoute:
    """Stateless, so that each call shows its token again, and ending someone's access holds for the next."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        session = await run_in_threadpool(request.app.state.session_of, request)
        server = await run_in_threadpool(_server, session, str(request.base_url).rstrip("/"))
        from mcp.server.transport_security import TransportSecuritySettings

        checked_already = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # by the app's guard
        app = server.streamable_http_app(
            streamable_http_path=PATH, stateless_http=True, transport_security=checked_already
        )
        async with server.session_manager.run():
            await app(scope, receive, send)


@lru_cache(64)
def _server(session: Session, app_address: str) -> "MCPServer":
    from pipeline.api.mcp_server import build_server  # imports the SDK

    return build_server(session, app_address)
