"""What the routes share: the caller's Session, the shape of a request, JSON, and noticing that the client has left."""

import json
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from anyio import create_task_group
from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import Receive

from pipeline.api.inputs import requested_scope
from pipeline.records import Scope
from pipeline.session import Session

T = TypeVar("T")


def _session(request: Request) -> Session:
    return request.app.state.session_of(request)


OwnSession = Annotated[Session, Depends(_session)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt "documents_only" must not let a question out


class Scoped(Strict):
    collections: list[str] | None = Field(None, description="Only these collections and `documents`, taken together.")
    documents: list[str] | None = None

    def scope_in(self, session: Session) -> Scope:
        return requested_scope(session, self.collections, self.documents)


class Json(JSONResponse):
    def render(self, content: object) -> bytes:
        """Half a surrogate pair, which a request may hold and an error repeat, has no UTF-8."""
        return json.dumps(content, ensure_ascii=False).encode(errors="replace")


async def while_connected(receive: Receive, work: Callable[[], Awaitable[T]]) -> T:
    """Cancels the work once the client has left. The request's body must have been read."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        tasks.cancel_scope.cancel()

    try:
        async with create_task_group() as tasks:
            tasks.start_soon(watch)
            result = await work()
            tasks.cancel_scope.cancel()
            return result
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    raise HTTPException(408, "The client has left.")
