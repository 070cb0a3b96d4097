"""Gives every error a status, and answers it as JSON."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from pipeline.api.failures import failure
from pipeline.api.http.wire import Json
from pipeline.errors import GlassragError, LibraryError, ModelError, QuestionError
from pipeline.grids.records import NoSuchGrid
from pipeline.library.errors import NoSuchDocument, ReadOnly, VectorsUnavailable
from pipeline.permissions import NotAllowed
from pipeline.storage.database import RecordUnusable

_FAULTS_NAMED = 3
# The first that fits counts.
_STATUSES: dict[type[Exception] | tuple[type[Exception], ...], int] = {
    (NoSuchDocument, NoSuchGrid): 404,
    (ModelError, RecordUnusable, VectorsUnavailable): 503,
    (NotAllowed, ReadOnly): 403,
    QuestionError: 400,
    LibraryError: 409,
}


def answer_as_json(api: FastAPI) -> None:
    for kind in (GlassragError, HTTPException, RequestValidationError, Exception):
        api.add_exception_handler(kind, _respond)


def explained(error: Exception) -> tuple[int, str]:
    """Its status and its message."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return 400, _about_invalid(error)
    if isinstance(error, GlassragError):
        return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500), str(error)
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return 500, "Something went wrong in Glassrag. The server's terminal has the details."


async def _respond(_request: Request, error: Exception) -> Response:
    status, message = explained(error)
    # OpenAI's clients would run a failed question twice more.
    headers = {"x-should-retry": "false", **(getattr(error, "headers", None) or {})}
    return Json(failure(status, message), status, headers)


def _about_invalid(error: RequestValidationError) -> str:
    faults = error.errors()
    if isinstance(error.body, bytes) or faults[0]["type"] == "json_invalid":
        return "The body must be JSON, sent with the header Content-Type: application/json."
    places = (".".join(map(str, each["loc"][1:] or each["loc"])) for each in faults)
    return " ".join(
        f"{place[:100]}: {each['msg']}." for place, each in zip(places, faults[:_FAULTS_NAMED], strict=False)
    )
