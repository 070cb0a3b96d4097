"""The OpenAI chat protocol, in which the library is the model "glassrag"."""

import time
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from pipeline.api.http.events import Events, EventStream
from pipeline.api.http.questions import outcome
from pipeline.api.http.wire import Json, OwnSession, while_connected
from pipeline.api.inputs import checked_history
from pipeline.api.markdown import as_markdown, response_in
from pipeline.api.outputs import reply_of, trace_address
from pipeline.chats.records import Step, Turn
from pipeline.chats.runner import OnStep
from pipeline.llm.tokens import estimate_tokens
from pipeline.records import Message

router = APIRouter(prefix="/v1", tags=["OpenAI protocol"])

MODEL = "glassrag"
_DESCRIPTION = {"id": MODEL, "object": "model", "created": 0, "owned_by": "glassrag"}


class Part(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: str = Field(description="Only `user` and `assistant` messages are read.")
    content: list[Part] | str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: Literal["text"]


class ChatRequest(BaseModel):
    """Other parameters, such as `temperature` and `tools`, are accepted and have no effect."""

    model: str = MODEL
    messages: list[ChatMessage]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: ResponseFormat | None = None


@router.get("/models")
def list_models() -> dict[str, Any]:
    return {"object": "list", "data": [_DESCRIPTION]}


@router.get("/models/{model}")
def get_model(model: str) -> dict[str, Any]:
    _check_model(model)
    return _DESCRIPTION


@router.post("/chat/completions")
async def complete_chat(chat: ChatRequest, request: Request, session: OwnSession) -> Response:
    """The content is Markdown that ends with the sources. The extra key `glassrag` holds the answer as data."""
    _check_model(chat.model)
    created = int(time.time())
    if chat.messages and _is_background_task(chat.messages[-1].text):
        return _no_suggestions(chat, created)

    def begin(on_step: OnStep) -> Turn:
        return session.send_from("OpenAI", *_conversation(chat.messages), on_step=on_step)

    def framed(turn: Turn, kind: str, **choice: object) -> dict[str, Any]:
        choices = [{"index": 0, "finish_reason": None, "logprobs": None, **choice}] if choice else []
        return {"id": f"chatcmpl-{turn.id}", "object": kind, "created": created, "model": MODEL, "choices": choices}

    def chunk(turn: Turn, **choice: object) -> dict[str, Any]:
        return framed(turn, "chat.completion.chunk", **choice)

    async def produce(events: Events) -> None:
        async def tell(event: Turn | Step) -> None:
            if isinstance(event, Step):
                await events.write(f": {event.node}")  # a comment, which keeps a proxy from giving up
            else:
                await events.data(chunk(event, delta={"role": "assistant", "content": ""}))

        # A language model's draft is not streamed: it may yet fail its check, and a chunk cannot be taken back.
        turn = await outcome(session, begin, tell)
        content, extra = _said(turn, request)
        await events.data(chunk(turn, delta={"content": content}))
        await events.data(chunk(turn, delta={}, finish_reason="stop") | extra)
        if chat.stream_options and chat.stream_options.include_usage:
            await events.data(chunk(turn) | _usage(turn))
        await events.write("data: [DONE]")

    if chat.stream:
        return EventStream(produce)
    turn = await while_connected(request.receive, lambda: outcome(session, begin))
    content, extra = _said(turn, request)
    message = {"role": "assistant", "content": content}
    return Json(framed(turn, "chat.completion", message=message, finish_reason="stop") | _usage(turn) | extra)


def _check_model(model: str) -> None:
    if model != MODEL:
        raise HTTPException(404, f'There is no such model. The only one is "{MODEL}".')


def _is_background_task(text: str) -> bool:
    """Open WebUI has its model make titles, tags and follow-ups, with prompts that hold the whole chat."""
    return text.lstrip().startswith("### Task:") and "<chat_history>" in text


def _no_suggestions(chat: ChatRequest, created: int) -> Response:
    """Such a task expects a JSON object. With an empty one, the client uses its defaults."""
    frame = {"id": f"chatcmpl-task-{created}", "created": created, "model": MODEL}
    choice, message = {"index": 0, "finish_reason": "stop"}, {"role": "assistant", "content": "{}"}

    async def produce(events: Events) -> None:
        await events.data(frame | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]})
        await events.write("data: [DONE]")

    if chat.stream:
        return EventStream(produce)
    return Json(frame | {"object": "chat.completion", "choices": [choice | {"message": message}]})


def _conversation(messages: list[ChatMessage]) -> tuple[str, list[Message]]:
    """A system message is left out: nothing may talk an answer out of its sources."""
    spoken = [each for each in messages if each.role == "user" or (each.role == "assistant" and each.text)]
    if not spoken or spoken[-1].role != "user":
        raise HTTPException(400, "The last message must be the user's question.")
    *earlier, last = spoken
    if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
        raise HTTPException(400, "A question can hold only text. Add a picture or a file to the library, then ask.")
    history = [
        {"role": each.role, "content": response_in(each.text) if each.role == "assistant" else each.text}
        for each in earlier
    ]
    return last.text, checked_history(history)


def _said(turn: Turn, request: Request) -> tuple[str, dict[str, Any]]:
    reply, trace = reply_of(turn), trace_address(str(request.base_url), turn)
    return as_markdown(reply, trace), {"glassrag": {**reply, "trace": trace}}


def _usage(turn: Turn) -> dict[str, Any]:
    """Estimates for the question and the response, since clients expect figures."""
    asked, answered = estimate_tokens(turn.query), estimate_tokens(turn.response)
    return {"usage": {"prompt_tokens": asked, "completion_tokens": answered, "total_tokens": asked + answered}}
