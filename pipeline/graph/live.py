"""What a node tells its caller while it runs, through LangGraph's `custom` stream."""

from langgraph.runtime import Runtime

from pipeline.graph.parts import Caller, Parts, StoppedError
from pipeline.models.llm import OnText
from pipeline.records import Disclosure

_PROMPT = "A prompt with the question, and passages or earlier turns. It is recorded in full once its step has ended."


def caller_of(runtime: Runtime) -> Caller:
    return runtime.context if isinstance(runtime.context, Caller) else Caller()


def announce(runtime: Runtime, disclosure: Disclosure) -> None:
    """Tells that something is leaving the machine. A run that has been stopped ends here."""
    _heed_stop(runtime)
    runtime.stream_writer({"sending": disclosure})


def listen(runtime: Runtime, parts: Parts, *, show: bool = False) -> OnText:
    """For a language model's text: ends the request once the run is stopped, and with `show` streams the draft."""
    host = parts.llm.host if parts.llm and not parts.llm.is_on_this_machine else None

    def on_text(text: str) -> None:
        nonlocal host
        if host:  # the first call shows that a prompt has gone out
            announce(runtime, {"to": host, "purpose": "language model", "sent": _PROMPT})
            host = None
        _heed_stop(runtime)
        if show and text:
            runtime.stream_writer({"draft": text})

    return on_text


def _heed_stop(runtime: Runtime) -> None:
    if caller_of(runtime).stop.is_set():
        raise StoppedError
