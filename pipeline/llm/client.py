"""A language model behind an OpenAI-compatible server: Ollama, LM Studio, llama.cpp, vLLM or a hosted service."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import Any, Literal

from typing_extensions import TypedDict

from pipeline import outgoing
from pipeline.errors import ModelError
from pipeline.llm.address import Address
from pipeline.llm.discovery import Facts, cannot_think, facts_of, loaded_facts
from pipeline.llm.errors import RefusedError, SlowError, too_slow
from pipeline.llm.reply import Reply
from pipeline.llm.server import Delta, OnSend, Server, with_heartbeat
from pipeline.llm.tokens import estimate_tokens
from pipeline.notes import Note, Worded, note
from pipeline.records import Passage
from pipeline.settings import Settings
from pipeline.storage.keys import key_for

OnText = Callable[[str], None]

DEFAULT_CONTEXT = 4096  # where neither the user nor the server gives a size
MODEST_CONTEXT = 16384  # the most that is used unasked, since every token costs money or time
MOST_REPLY_TOKENS = 16384  # generous, since a model thinks out of the same allowance
REST_SECONDS = 20  # after a time-out, so that one question's calls do not each wait in turn
_RETRY_SECONDS = (1, 3)  # for a busy server that does not say how long to wait
_LONGEST_RETRY_SECONDS = 15
_BUSY = (429, 503, 529)  # the last is Anthropic's
_STATED_LIMIT = re.compile(r"tokens.*\bLimit ([1-9]\d*)")  # Groq counts a reply's whole allowance against it
_SPARING_THINKING_TOKENS = 1024
_UNREACHED = Facts()
_TEMPLATE_TOKENS = 40  # what a chat template adds to a prompt
_ROLE_TOKENS = 8  # and to each message
# What a server may refuse, and how its complaint names it. A request does without, or uses the next one.
_OPTIONAL = {
    "max_tokens": "max_(completion_)?tokens",
    "max_completion_tokens": "max_(completion_)?tokens",
    "temperature": "temperature",
    "reasoning_effort": "reasoning|think",
    "stream_options": "stream_options",
    "json_schema": "response.format|json.schema",
    "json_object": "response.format|json.object",
}


class PromptMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class ModelCall(TypedDict):
    """One exchange, for the trace. Token counts are the server's own, and None where it gave none.

    `messages` and `reply` may hold document text. `problem` is why the reply must not be used, fit to show.
    """

    purpose: str
    host: str
    model: str
    messages: list[PromptMessage]
    reply: str
    cut_short: bool
    estimated_tokens: int
    prompt_tokens: int | None
    reply_tokens: int | None
    seconds: float
    problem: str | None


def prompt_cost(messages: Sequence[PromptMessage]) -> int:
    return _TEMPLATE_TOKENS + sum(_ROLE_TOKENS + estimate_tokens(message["content"]) for message in messages)


def connect(settings: Settings) -> "LanguageModel | None":
    """None where no server is set. Makes no connection."""
    return LanguageModel(settings) if settings.llm_url else None


class Draft(TypedDict):
    """An answer, not yet checked. `[n]` in `text` is `passages[n - 1]`; `call` is None where no prompt could fit."""

    text: str
    declined: bool
    problem: str | None
    passages: list[Passage]
    call: ModelCall | None


class LanguageModel:
    """It learns from each call how its model thinks and which options its server refuses."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._address = Address(settings.llm_url or "")
        self._facts = Facts() if self._address.service else None
        self._resting_until = 0.0
        self._refused: set[str] = set()
        self._opens_thinking: bool | None = False if self._address.service else None
        self._has_thought = False
        self._request_limit: int | None = None  # tokens, as a plan with few of them a minute allows
        self.host = self._address.host
        self.model = settings.llm_model or ""
        is_passed_on = self.model.endswith((":cloud", "-cloud"))  # Ollama runs these at ollama.com
        self.is_on_this_machine = self._address.is_on_this_machine and not is_passed_on

    @cached_property
    def key(self) -> str | None:
        return key_for(self._settings, "llm_key")

    @property
    def server_context(self) -> int | None:
        """The context size that the server gives. The first use asks it."""
        if self._facts is None:
            try:
                self._facts = facts_of(self._server, self.model)
            except ModelError:  # the next call asks again, and says why
                self._facts = _UNREACHED
        return self._facts.context

    @property
    def context(self) -> int:
        told, chosen = self.server_context, self._settings.llm_context
        wanted = chosen or (MODEST_CONTEXT if told or self._address.service else DEFAULT_CONTEXT)
        return min(wanted, told or wanted, self._request_limit or wanted)

    @property
    def prompt_limit(self) -> int:
        return self.context - min(self.context // 4, MOST_REPLY_TOKENS)

    def too_small(self) -> Note:
        size = self.context
        if size == self.server_context:
            return note("The prompt does not fit in {size} tokens. Raise the context size on the server.", size=size)
        return note("The prompt does not fit in {size} tokens. Raise the context size in Settings.", size=size)

    def test_connection(self) -> str:
        """Has the model write a word. Returns a line to show, or raises ModelError."""
        call = self.complete("test the connection", [{"role": "user", "content": "Reply with the word OK."}], 20)
        if call["problem"]:
            raise ModelError(call["problem"])
        model, host, seconds = self.model, self.host, call["seconds"]
        return Worded(note("{model} at {host} replied in {seconds:.1f} s.", model=model, host=host, seconds=seconds))

    def complete(
        self,
        purpose: str,
        messages: list[PromptMessage],
        longest: int,
        on_text: OnText | None = None,
        *,
        quoting: Sequence[Passage] = (),
        schema: dict[str, Any] | None = None,
    ) -> ModelCall:
        """Keeps up to about `longest` characters. A failure of the server comes back as `problem`.

        `on_text` gets each new piece of text. `quoting` is as for `outgoing.record`. A stopped run raises StoppedError.

        With a JSON `schema`, a server that can is held to it. The prompt must ask for JSON too, for those that
        cannot. `reply.json_in` reads the reply.
        """
        call = ModelCall(
            purpose=purpose,
            host=self.host,
            model=self.model,
            messages=messages,
            reply="",
            cut_short=False,
            estimated_tokens=prompt_cost(messages),
            prompt_tokens=None,
            reply_tokens=None,
            seconds=0.0,
            problem=None,
        )
        started, listen = time.monotonic(), on_text or (lambda text: None)
        try:
            self._prepare(call)
            reply = self._request(call, schema, longest, listen, partial(self._record, call, quoting))
            self._check_after(call, reply)
        except ModelError as error:
            call["problem"] = Worded(error.message)
            if isinstance(error, SlowError):
                self._resting_until = time.monotonic() + REST_SECONDS
        call["reply"] = self._server.without_key(call["reply"]).strip()
        call["seconds"] = time.monotonic() - started
        outgoing.keep_call(call)
        return call

    @cached_property
    def _server(self) -> Server:
        return Server(self._settings.llm_url or "", self.key)

    @property
    def _is_ollama(self) -> bool:
        return self._facts is not None and self._facts.is_ollama

    def _prepare(self, call: ModelCall) -> None:
        if not self.model:
            raise ModelError(note("No language model is chosen. Pick one in Settings."))
        if time.monotonic() < self._resting_until:
            raise ModelError(
                note("The language model at {host} was too slow a moment ago, so it was not asked.", host=self.host)
            )
        # A server of one's own may have been restarted with another size, or have unloaded the model.
        if self._facts is None or self._facts is _UNREACHED or self._is_ollama or self._address.is_nearby:
            # Loading can take minutes, and the heartbeat lets Stop end the wait.
            *_, self._facts = with_heartbeat(lambda: iter([loaded_facts(self._server, self.model)]))
        if self._is_ollama and self._opens_thinking is None and cannot_think(self._server, self.model):
            self._opens_thinking = False
        if call["estimated_tokens"] > self.prompt_limit:
            raise ModelError(self.too_small())

    def _request(
        self, call: ModelCall, schema: dict[str, Any] | None, longest: int, on_text: OnText, on_send: OnSend
    ) -> Reply:
        waits = list(_RETRY_SECONDS)
        while True:
            options = self._options(call, schema, longest)
            body = {"model": self.model, "messages": call["messages"], "stream": True}
            body |= {"response_format" if name.startswith("json") else name: value for name, value in options.items()}
            try:
                return self._read(body, call, longest, on_text, on_send)
            except RefusedError as error:
                named = [name for name in options if re.search(_OPTIONAL[name], error.complaint, re.IGNORECASE)]
                limit = _STATED_LIMIT.search(error.complaint)
                if error.status in (400, 422) and named:
                    self._refused.update(named)
                elif error.status == 413 and limit and not self._request_limit:
                    self._request_limit = int(limit[1])
                    if call["estimated_tokens"] > self.prompt_limit:
                        raise
                elif error.status in _BUSY and waits and (error.retry_after or 0) <= _LONGEST_RETRY_SECONDS:
                    usual = waits.pop(0)
                    outgoing.sleep(usual if error.retry_after is None else error.retry_after)
                else:
                    raise

    def _options(self, call: ModelCall, schema: dict[str, Any] | None, longest: int) -> dict[str, Any]:
        most = longest + _SPARING_THINKING_TOKENS if self._request_limit else MOST_REPLY_TOKENS
        allowance = min(self.context - call["estimated_tokens"], most)
        service, effort = self._address.service, self._settings.llm_thinking
        usual_effort = "none" if self._is_ollama else service and service.thinking
        may_think = service or self._has_thought or effort not in (None, "none")
        choices: list[dict[str, Any]] = [
            {"max_tokens": allowance, "max_completion_tokens": allowance},  # Ollama ignores the newer name
            {"temperature": None if may_think else 0},  # at 0, thinking goes round in circles
            {"reasoning_effort": effort or usual_effort},
            {"stream_options": {"include_usage": True}},
        ]
        if schema:
            described = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
            choices.append({"json_schema": described, "json_object": {"type": "json_object"}})
        options = {}
        for alternatives in choices:
            name = next((name for name in alternatives if name not in self._refused), None)
            if name and alternatives[name] is not None:
                options[name] = alternatives[name]
        return options

    def _read(self, body: dict[str, Any], call: ModelCall, longest: int, on_text: OnText, on_send: OnSend) -> Reply:
        """A reply may take twice the wait that is set. Thinking puts that off, up to ten times the wait."""
        patience, started = self._settings.llm_timeout, time.monotonic()
        deadline = started + 2 * patience
        reply = Reply(self._opens_thinking)
        with closing(with_heartbeat(lambda: self._server.chat(body, patience, on_send))) as deltas:
            for delta in (each or Delta() for each in deltas):
                reply.add(delta)
                _pass_on(reply.text[: longest + 1], call, on_text)
                call["prompt_tokens"] = delta.prompt_tokens or call["prompt_tokens"]
                call["reply_tokens"] = delta.reply_tokens or call["reply_tokens"]
                if len(call["reply"]) > longest and not reply.may_be_thinking:
                    break
                if delta.is_thinking or (delta.text and reply.is_thinking):
                    deadline = min(time.monotonic() + 2 * patience, started + 10 * patience)
                if time.monotonic() > deadline:
                    raise too_slow(self.host)
        reply.end()
        _pass_on(reply.text[: longest + 1], call, on_text)
        call["cut_short"] = reply.is_cut_off or len(call["reply"]) > longest
        self._opens_thinking, self._has_thought = reply.opens_thinking, self._has_thought or reply.has_thought
        return reply

    def _record(self, call: ModelCall, quoting: Sequence[Passage]) -> None:
        if not self.is_on_this_machine:
            prompt = "\n\n".join(message["content"] for message in call["messages"])
            outgoing.record(self.host, call["purpose"], prompt, quoting)

    def _check_after(self, call: ModelCall, reply: Reply) -> None:
        counted = call["prompt_tokens"] or 0
        if counted >= self.context or (not self.server_context and _is_where_ollama_cuts(call)):
            raise ModelError(
                note(
                    "The server seems to have cut the prompt to {count} tokens. "
                    "Set the context size in Settings to no more than the server's own.",
                    count=counted,
                )
            )
        ran_on = reply.may_be_thinking and len(reply.text) > len(call["reply"])
        if reply.finish == "length" and (ran_on or not call["reply"].strip()):
            raise ModelError(
                note(
                    "The language model at {host} used up its tokens before it had an answer. "
                    "Choose less thinking or a larger context size in Settings.",
                    host=self.host,
                )
            )
        if call["reply"].strip():
            return
        if reply.finish == "content_filter":
            raise ModelError(note("The content filter at {host} stopped the reply.", host=self.host))
        raise ModelError(note("The language model at {host} gave an empty reply.", host=self.host))


def _pass_on(text: str, call: ModelCall, on_text: OnText) -> None:
    shown, call["reply"] = call["reply"], text
    if text != shown:
        on_text(text[len(shown) :] if text.startswith(shown) else "\n" + text)


def _is_where_ollama_cuts(call: ModelCall) -> bool:
    """For an Ollama behind a gateway, whose only sign is the count: by version, its context size, one less, or half.

    Its default size is 4,096 or more, so a smaller one is believed only if the prompt has more words than were counted.
    """
    counted = call["prompt_tokens"] or 0
    words = sum(len(message["content"].split()) for message in call["messages"])
    return any(
        counted in (size, size - 1, size // 2 + 2, size // 2 + 3) and (size >= 4096 or words > counted)
        for size in (2**power for power in range(9, 21))
        if size < call["estimated_tokens"]
    )
