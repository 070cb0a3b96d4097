"""A language model behind an OpenAI-compatible server: Ollama, llama.cpp, vLLM or OpenAI."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, Literal

from typing_extensions import TypedDict

from pipeline.errors import ModelError
from pipeline.models.llm_server import RefusedError, Server, SlowError
from pipeline.models.tokens import estimate_tokens
from pipeline.settings import Settings

OnText = Callable[[str], None]

MOST_REPLY_TOKENS = 2048  # generous, since a reasoning model thinks out of the same allowance
REST_SECONDS = 20  # after a time-out, so that one question's calls do not each wait in turn
_TEMPLATE_TOKENS = 40  # what a chat template adds to a prompt
_ROLE_TOKENS = 8  # and to each message
_REASONING = re.compile(r"\A.*</think>|<think>.*|<(?:t(?:h(?:i(?:nk?)?)?)?)?\Z", re.DOTALL)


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


class LanguageModel:
    def __init__(self, settings: Settings) -> None:
        self._server = Server(settings.llm_url or "", settings.llm_key, settings.llm_timeout)
        self._resting_until = 0.0
        self.host = self._server.host
        self.is_on_this_machine = self._server.is_on_this_machine
        self.model = settings.llm_model or ""
        self.context = settings.llm_context
        self.prompt_limit = self.context - min(self.context // 4, MOST_REPLY_TOKENS)

    def list_models(self) -> list[str]:
        """Raises ModelError."""
        return self._server.list_models()

    def test_connection(self) -> str:
        """Has the model write a word. Returns a line to show, or raises ModelError."""
        call = self.complete("test the connection", [{"role": "user", "content": "Reply with the word OK."}], 20)
        if call["problem"]:
            raise ModelError(call["problem"])
        return f"{self.model} at {self.host} replied in {call['seconds']:.1f} s."

    def complete(
        self, purpose: str, messages: list[PromptMessage], longest: int, on_text: OnText | None = None
    ) -> ModelCall:
        """Reads up to about `longest` characters. A failure of the server comes back as `problem`.

        `on_text` gets each new piece of text, and "" a few times a second while the server is silent.
        An exception that it raises ends the request and passes through.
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
        started = time.monotonic()
        try:
            self._check_before(call)
            self._request(call, longest, on_text or (lambda text: None))
            self._check_after(call)
        except ModelError as error:
            call["problem"] = str(error)
            if isinstance(error, SlowError):
                self._resting_until = time.monotonic() + REST_SECONDS
        call["reply"] = self._server.without_key(call["reply"]).strip()
        call["seconds"] = time.monotonic() - started
        return call

    def _check_before(self, call: ModelCall) -> None:
        if not self.model:
            raise ModelError("No language model is chosen. Pick one in Settings, or set GLASSRAG_LLM_MODEL.")
        if call["estimated_tokens"] > self.prompt_limit:
            raise ModelError(f"The prompt does not fit in {self.context} tokens. Raise GLASSRAG_LLM_CONTEXT.")
        if time.monotonic() < self._resting_until:
            raise ModelError(f"The language model at {self.host} was too slow a moment ago, so it was not asked.")

    def _check_after(self, call: ModelCall) -> None:
        # Ollama cuts a long prompt to exactly its context size, and gives no other sign.
        counted = call["prompt_tokens"] or 0
        if counted >= self.context or (counted % 512 == 0 and call["estimated_tokens"] > counted > 0):
            raise ModelError(
                f"The server seems to have cut the prompt to {counted} tokens. "
                "Set GLASSRAG_LLM_CONTEXT to no more than the server's context size."
            )
        if not call["reply"].strip():
            raise ModelError(f"The language model at {self.host} gave an empty reply.")

    def _request(self, call: ModelCall, longest: int, on_text: OnText) -> None:
        allowance = min(self.context - call["estimated_tokens"], MOST_REPLY_TOKENS)
        body = {
            "model": self.model,
            "messages": call["messages"],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        try:
            self._read(body | {"max_tokens": allowance, "temperature": 0}, call, longest, on_text)
        except RefusedError as error:
            # OpenAI's reasoning models refuse both settings, and Ollama ignores the newer name.
            if not re.search("max_completion_tokens|temperature", str(error)):
                raise
            self._read(body | {"max_completion_tokens": allowance}, call, longest, on_text)

    def _read(self, body: dict[str, Any], call: ModelCall, longest: int, on_text: OnText) -> None:
        received = ""
        with closing(self._server.chat(body)) as deltas:
            for delta in deltas:
                received += delta.text
                shown, call["reply"] = call["reply"], _REASONING.sub("", received).lstrip()
                on_text(call["reply"][len(shown) :] if call["reply"].startswith(shown) else "\n" + call["reply"])
                call["prompt_tokens"] = delta.prompt_tokens or call["prompt_tokens"]
                call["reply_tokens"] = delta.reply_tokens or call["reply_tokens"]
                call["cut_short"] |= delta.finish == "length" or len(call["reply"]) > longest
                if len(call["reply"]) > longest:
                    return
