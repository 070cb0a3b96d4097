"""What a node tells its caller while it runs, through LangGraph's `custom` stream."""

from langgraph.runtime import Runtime

from pipeline.graph.parts import Caller, StoppedError
from pipeline.models.llm import OnText
from pipeline.records import Disclosure


def caller_of(runtime: Runtime) -> Caller:
    return runtime.context if isinstance(runtime.context, Caller) else Caller()


def announce(runtime: Runtime, disclosure: Disclosure) -> None:
    """Call just before something leaves the machine. A run that has been stopped ends here."""
    _heed_stop(runtime)
    runtime.stream_writer({"sending": disclosure})


def listen(runtime: Runtime, *, show: bool = False) -> OnText:
    """For a language model's text: ends the request once the run is stopped, and with `show` streams the draft."""

    def on_text(text: str) -> None:
        _heed_stop(runtime)
        if show and text:
            runtime.stream_writer({"draft": text})

    return on_text


def _heed_stop(runtime: Runtime) -> None:
    if caller_of(runtime).stop.is_set():
        raise StoppedError
