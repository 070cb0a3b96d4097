"""Runs turns on threads of their own, so that a click or a reload in the page loses nothing.

Each busy chat has one thread, which takes that chat's turns in order. No chat waits for another, and none for a
stopped run, whose node may be in the middle of work that cannot be cut short.
"""

import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pipeline.chats.records import Pause, Step, Turn
from pipeline.chats.reruns import ready
from pipeline.chats.spans import collector, export_turn
from pipeline.chats.store import Chats
from pipeline.errors import GlassragError, message_of
from pipeline.graph.context import Caller, Overrides
from pipeline.graph.parts import Parts
from pipeline.graph.steps import type_of
from pipeline.notes import Worded, note
from pipeline.outgoing import Stop

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

CLOSING_SECONDS = 5
_EXPORTED = ("done", "failed")

OnStep = Callable[[Step], None]


@dataclass
class _Job:
    turn_id: int
    web_query: str | None = None
    on_step: OnStep | None = None
    can_ask: bool = True
    stop: Stop = field(default_factory=Stop)
    over: threading.Event = field(default_factory=threading.Event)


class Runner:
    def __init__(self, parts: Parts, chats: Chats) -> None:
        self._parts = parts
        self._chats = chats
        self._queues: dict[int | None, deque[_Job]] = {}
        self._workers: WeakSet[threading.Thread] = WeakSet()
        self._lock = threading.Lock()

    @cached_property
    def graph(self) -> "CompiledStateGraph[Any, Any]":
        from pipeline.graph.build import build_graph  # imports LangGraph

        return build_graph(self._parts)

    def start(
        self, turn: Turn, web_query: str | None = None, on_step: OnStep | None = None, *, can_ask: bool = True
    ) -> None:
        with self._lock:
            is_idle = turn.chat_id not in self._queues
            self._queues.setdefault(turn.chat_id, deque()).append(_Job(turn.id, web_query, on_step, can_ask))
        if is_idle:
            threading.Thread(target=self._serve, args=(turn.chat_id,), name="glassrag-turns", daemon=True).start()

    def resume(
        self, turn_id: int, *, web_query: str | None = None, step_through: bool = True, on_step: OnStep | None = None
    ) -> None:
        """Does nothing unless the turn is in the pause that this answers, so a second click is harmless."""
        kind = "step" if web_query is None else "web"
        if turn := self._chats.claim(turn_id, kind, step_through=step_through):
            self.start(turn, web_query, on_step)

    def stop(self, turn_id: int) -> None:
        self._chats.stop(turn_id)
        for job in self._jobs(turn_id):
            job.stop.set()
            job.over.set()

    def wait(self, turn_id: int, seconds: float | None = None) -> None:
        for job in self._jobs(turn_id):
            job.over.wait(seconds)

    def close(self) -> None:
        for job in self._jobs():
            if not job.over.is_set():  # one that has just paused stays paused
                self.stop(job.turn_id)
        with self._lock:
            workers = list(self._workers)
        for worker in workers:
            worker.join(CLOSING_SECONDS)

    def run_here(self, turn: Turn, on_step: OnStep | None, consent: Callable[[Pause], str] | None) -> Turn:
        caller = Caller(can_ask=consent is not None)
        with _stopped_by_ctrl_c(caller.stop):
            return self._run(turn, caller, consent or (lambda pause: None), on_step)

    def _jobs(self, turn_id: int | None = None) -> list[_Job]:
        with self._lock:
            return [job for queue in self._queues.values() for job in queue if turn_id in (None, job.turn_id)]

    def _serve(self, chat_id: int | None) -> None:
        queue = self._queues[chat_id]
        while True:
            job = queue[0]
            worker = threading.Thread(target=self._try, args=(job,), name="glassrag-turn", daemon=True)
            with self._lock:
                if not job.stop.is_set():
                    worker.start()
                    self._workers.add(worker)
            job.over.wait()
            with self._lock:
                queue.popleft()
                if not queue:
                    del self._queues[chat_id]
                    return

    def _try(self, job: _Job) -> None:
        try:
            self._work(job)
        except Exception as error:  # the chat's later turns must still run
            with suppress(GlassragError):
                self._chats.stop(job.turn_id, Worded(note("This run could not go on: {why}", why=message_of(error))))
        finally:
            job.over.set()

    def _work(self, job: _Job) -> None:
        turn = self._chats.begin(job.turn_id)
        if turn is None:
            return
        earlier = turn.steps
        turn = ready(turn, self._chats, self._parts)
        caller = Caller(can_ask=job.can_ask, has_decided=job.web_query is not None, stop=job.stop)
        self._run(turn, caller, lambda pause: job.web_query, job.on_step, earlier)

    def _run(
        self,
        turn: Turn,
        caller: Caller,
        consent: Callable[[Pause], str | None],
        on_step: OnStep | None = None,
        earlier: Sequence[Step] = (),
    ) -> Turn:
        from pipeline.chats.run import Listener, Run  # imports LangGraph

        drafts, settings = self._chats.drafts, self._parts.settings

        def on_draft(text: str) -> None:
            drafts[turn.id] = drafts.get(turn.id, "") + text

        def save(changed: Turn, first_step: int) -> bool:
            if changed.node and not type_of(changed.node).shows_draft:
                drafts.pop(turn.id, None)
            if changed.status in _EXPORTED and settings.otel:
                changed = replace(changed, exported_to=collector())
            return not turn.id or self._chats.save(changed, first_step)

        try:
            with self._parts.library.question_running():
                listener = Listener(save, on_draft, on_step or (lambda step: None), consent)
                ended = Run(turn, self.graph, Overrides(parts=self._parts, caller=caller), listener, earlier).run()
        finally:
            drafts.pop(turn.id, None)
        if ended.status in _EXPORTED:
            export_turn(ended, settings)
        return ended


@contextmanager
def _stopped_by_ctrl_c(stop: Stop) -> Iterator[None]:
    """LangGraph lets the interrupt out only once every branch of a `Send` has run, so those must hear of it."""

    def interrupt(*_: object) -> None:
        stop.set()
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if is_ours := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
