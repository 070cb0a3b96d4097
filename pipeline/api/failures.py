"""An error as JSON, in the shape that OpenAI's clients read. The guard needs it before FastAPI is imported."""

from http import HTTPStatus

from typing_extensions import TypedDict


class Problem(TypedDict):
    message: str
    type: str
    code: str


class Failure(TypedDict):
    error: Problem


def failure(status: int, message: str) -> Failure:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return Failure(error=Problem(message=message, type=kind, code=HTTPStatus(status).name.lower()))
