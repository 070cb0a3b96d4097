"""The HTTP API, below /api, and the OpenAI chat protocol, below /v1."""

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from pipeline.api.failures import Failure
from pipeline.api.http import across, bodies, chat_protocol, comparing, documents, errors, mcp_route, questions, tables
from pipeline.api.mount import SessionOf


def build_api(session_of: SessionOf) -> FastAPI:
    described_only = HTTPBearer(auto_error=False, description="`glassrag token` prints it.")
    api = FastAPI(
        title="Glassrag",
        version="1",
        description=f"Ask a library, search it and fill it. {bodies.STATED}",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of these pages load scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        dependencies=[Depends(described_only)],
        responses={"default": {"model": Failure, "description": "What went wrong"}},
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.session_of = session_of
    api.add_middleware(bodies.WholeForms)
    api.add_middleware(bodies.BodyLimit)
    errors.answer_as_json(api)
    for module in (questions, tables, documents, across, comparing, chat_protocol):
        api.include_router(module.router)
    api.add_route(mcp_route.PATH, mcp_route.McpRoute(), include_in_schema=False)  # type: ignore[arg-type]
    return api
