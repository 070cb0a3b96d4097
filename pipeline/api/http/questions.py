"""Asking, answering a web pause, and searching."""

import time
from typing import Annotated, Any, NotRequired

from fastapi import APIRouter, HTTPException, Path, Request, Response
from pydantic import Field
from typing_extensions import TypedDict

from pipeline.api import inputs, outputs
from pipeline.api.following import Begin, OnEvent, follow, in_lane
from pipeline.api.http.events import MEDIA_TYPE, Events, EventStream
from pipeline.api.http.wire import Json, OwnSession, Scoped, Strict, while_connected
from pipeline.chats.records import Status, Step, Turn
from pipeline.chats.runner import OnStep
from pipeline.notes import say
from pipeline.planning.limits import MAX_QUESTION_CHARS
from pipeline.session import Session

router = APIRouter(prefix="/api", tags=["Questions"])
RunId = Annotated[int, Path(ge=1, lt=2**63)]

_WAITING = "No clear answer was found in your documents. Nothing has been sent to the web yet: answer the pause."
_STREAM = "Sends the events `run`, then a `step` as each node ends, then `answer` or `error`."
_OR_EVENTS: dict[int | str, dict[str, Any]] = {200: {"content": {MEDIA_TYPE: {"schema": {"type": "string"}}}}}


class _Query(Scoped):
    query: str = Field(description=f"At most {MAX_QUESTION_CHARS:,} characters.")


class Question(_Query):
    history: list[inputs.Earlier] | None = None
    documents_only: bool = Field(False, description="Never use the web for this question.")
    plans: inputs.Plans = None
    pause: bool = Field(False, description="Where the web needs permission, pause. Otherwise nothing is sent.")
    stream: bool = Field(False, description=_STREAM)


class Search(_Query):
    k: int = Field(5, description=f"How many passages, up to {inputs.MOST_PASSAGES}.")


class Decision(Strict):
    send: bool
    query: str | None = Field(None, description="Sent in place of the pause's own query.")
    stream: bool = Field(False, description=_STREAM)


class WebPause(TypedDict):
    """Exactly `query` would go to `providers`. `reason` says why it looks private, if it does."""

    query: str
    providers: list[str]
    reason: str


class Run(outputs.Answer):
    """`trace` is the address of the run in the app."""

    id: int
    status: Status
    trace: str
    pause: NotRequired[WebPause]


@router.post("/ask", response_model=Run, responses=_OR_EVENTS)
async def ask(question: Question, request: Request, session: OwnSession) -> Response:
    """Answers from the documents, else from the web where the library's settings allow it."""

    def begin(on_step: OnStep) -> Turn:
        return session.send_from(
            "HTTP",
            question.query,
            inputs.checked_history(question.history),
            scope=question.scope_in(session),
            documents_only=question.documents_only,
            plans=inputs.written(question.plans),
            can_ask=question.pause,
            on_step=on_step,
        )

    return await _respond(request, session, begin, question.stream)


@router.post("/runs/{run_id}/web", response_model=Run, responses=_OR_EVENTS)
async def answer_web_pause(run_id: RunId, decision: Decision, request: Request, session: OwnSession) -> Response:
    """Lets a paused run go on, with or without the web. It counts for this run alone."""

    def begin(on_step: OnStep) -> Turn:
        turn = _stored(session, run_id)
        if not turn.pause or turn.pause.kind != "web":
            raise HTTPException(409, f"This run is not waiting for permission to use the web: it is {turn.status}.")
        if decision.send:
            query = turn.pause.query if decision.query is None else decision.query
            session.allow_web(run_id, query, on_step=on_step)
        else:
            session.skip_web(run_id, on_step=on_step)
        return turn

    return await _respond(request, session, begin, decision.stream)


@router.get("/runs/{run_id}", response_model=Run)
def get_run(run_id: RunId, request: Request, session: OwnSession) -> Response:
    """A run that a program started, as it stands now."""
    return Json(_run_of(_stored(session, run_id), request))


@router.post("/search", response_model=outputs.Found)
async def search(wanted: Search, session: OwnSession) -> Response:
    """Retrieval alone, with no grade and no web."""

    def find() -> outputs.Found:
        scope = wanted.scope_in(session)
        return outputs.found_of(session.search(wanted.query, inputs.checked_count(wanted.k), scope))

    return Json(await in_lane(session, "questions", find))


async def outcome(session: Session, begin: Begin, on_event: OnEvent | None = None) -> Turn:
    """The run once it is done or paused. One that broke or was stopped is an error."""
    turn = await follow(session, begin, on_event)
    if turn.error:
        raise HTTPException(409 if turn.status == "stopped" else 500, say(turn.error))
    return turn


async def _respond(request: Request, session: Session, begin: Begin, stream: bool) -> Response:
    asked = time.perf_counter()

    async def produce(events: Events) -> None:
        async def tell(event: Turn | Step) -> None:
            if isinstance(event, Step):
                await events.data(outputs.update_of(event), "step")
            else:
                await events.data({"id": event.id, "trace": outputs.trace_address(str(request.base_url), event)}, "run")

        await events.data(_run_of(await outcome(session, begin, tell), request, asked), "answer")

    if stream:
        return EventStream(produce)
    return Json(_run_of(await while_connected(request.receive, lambda: outcome(session, begin)), request, asked))


def _stored(session: Session, run_id: int) -> Turn:
    turn = session.chats.turn(run_id)
    chat = session.chats.get(turn.chat_id) if turn and turn.chat_id else None
    if not (turn and chat and chat.client):
        raise HTTPException(404, "There is no such run. Only the latest are kept.")
    return turn


def _run_of(turn: Turn, request: Request, asked: float | None = None) -> Run:
    trace = outputs.trace_address(str(request.base_url), turn)
    run: Run = {**outputs.answer_of(turn, asked), "id": turn.id, "status": turn.status, "trace": trace}
    if (pause := turn.pause) and pause.kind == "web":
        run["pause"] = WebPause(query=pause.query, providers=pause.providers, reason=say(pause.reason))
        run["response"] = _WAITING
    return run
