"""Runs one turn through the graph, turning LangGraph's stream into steps.

Checkpoints live in memory, in a checkpointer of the run's own, and go when the run ends or pauses. The stored steps are
the lasting record: a resumed turn or a rerun starts from a checkpoint that is rebuilt from them.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START
from langgraph.types import Command

from pipeline.chats.records import Branch, Pause, Step, Turn, Values
from pipeline.errors import GlassragError
from pipeline.graph.build import build_graph
from pipeline.graph.parts import Caller, Parts, StoppedError
from pipeline.graph.state import Output

_THREAD: RunnableConfig = {"configurable": {"thread_id": "turn"}}


@dataclass(frozen=True)
class Listener:
    """`save` gets the turn at each change, with its first changed step, and returns False to end the run.

    `consent` returns the query to send to the web, "" to skip, or None to leave the turn paused.
    """

    save: Callable[[Turn, int], bool]
    on_draft: Callable[[str], None]
    on_step: Callable[[Step], None]
    consent: Callable[[Pause], str | None]


class Run:
    def __init__(self, turn: Turn, parts: Parts, caller: Caller, listener: Listener) -> None:
        self.turn = turn
        self._caller = caller
        self._listener = listener
        self._graph = build_graph(parts, InMemorySaver())
        self._clock = self._step_clock = time.perf_counter()

    def run(self) -> Turn:
        """Until the turn ends or pauses."""
        try:
            finished = [step for step in self.turn.steps if step.status == "done"]
            self._change(0, status="running", steps=finished, pause=None)
            self._continue()
        except StoppedError:
            self.turn = replace(self.turn, status="stopped")
        except Exception as error:  # shown on the node that raised it
            self._fail(error)
        return self.turn

    def _continue(self) -> None:
        steps = self.turn.steps
        # Writing the state as the last node makes LangGraph follow that node's edge again, router included.
        self._graph.update_state(
            _THREAD, self.turn.state_before(len(steps)), as_node=steps[-1].node if steps else START
        )
        pause = self._stream(None)
        while pause and (query := self._ask(pause)) is not None:
            self.turn = replace(self.turn, steps=self.turn.steps[:-1])
            pause = self._stream(Command(resume={"query": query}))
        if pause:
            self._change_step({"status": "paused"}, status="paused", pause=pause)
        elif self.turn.step_through and (waiting := self._graph.get_state(_THREAD).next):
            self._change(len(self.turn.steps), status="paused", pause=Pause("step", waiting[0]))
        else:
            state = self.turn.state_before(len(self.turn.steps))
            output = {key: state[key] for key in Output.__annotations__}
            confidence = state.get("evidence", {}).get("confidence")
            self._change(len(self.turn.steps), status="done", confidence=confidence, **output)

    def _stream(self, command: Command | None) -> Pause | None:
        pause = None
        event: Any
        for mode, event in self._graph.stream(
            command,
            _THREAD,
            context=self._caller,
            stream_mode=["tasks", "updates", "custom"],
            interrupt_before="*" if self.turn.step_through else None,
            durability="exit",
        ):
            if mode == "tasks" and "input" in event:
                self._change(
                    len(self.turn.steps), steps=[*self.turn.steps, Step(event["name"], "running", time.time())]
                )
                self._step_clock = time.perf_counter()
            elif mode == "custom" and "draft" in event:
                self._listener.on_draft(event["draft"])
            elif mode == "custom":  # noted before it is sent, so that a run cut short still shows it
                self._change_step({"update": {"disclosures": [event["sending"]]}})
            elif mode == "updates" and "__interrupt__" not in event:
                self._finish_step(*event.values())
            elif mode == "updates" and event["__interrupt__"]:
                pause = Pause("web", self.turn.steps[-1].node, **event["__interrupt__"][0].value)
        return pause

    def _ask(self, pause: Pause) -> str | None:
        asked = time.perf_counter()
        query = self._listener.consent(pause)
        self._clock += time.perf_counter() - asked
        return query

    def _finish_step(self, update: Values | None) -> None:
        seconds = time.perf_counter() - self._step_clock
        step = replace(self.turn.steps[-1], update=update or {})
        after = replace(self.turn, steps=[*self.turn.steps[:-1], step]).state_before(len(self.turn.steps))
        branch = self._branch(step.node, after)
        self._change_step({"status": "done", "seconds": seconds, "update": step.update, "branch": branch})
        self._listener.on_step(self.turn.steps[-1])

    def _branch(self, node: str, state: Values) -> Branch | None:
        """The stream does not report routers. They are pure, so asking again gives the label that LangGraph got."""
        for name, edge in self._graph.builder.branches.get(node, {}).items():
            read = {key: state.get(key) for key in edge.input_schema.__annotations__}
            path_map = {str(label): target for label, target in (edge.ends or {}).items()}
            return Branch(router=name, read=read, label=str(edge.path.invoke(read)), path_map=path_map)
        return None

    def _fail(self, error: Exception) -> None:
        message = str(error)
        if not isinstance(error, GlassragError):
            logging.getLogger(__name__).debug("A turn failed", exc_info=error)
            message = f"Unexpected {type(error).__name__}: {' '.join(message.split())}"
        steps = list(self.turn.steps)
        if self.turn.node:
            seconds = time.perf_counter() - self._step_clock
            steps[-1] = replace(steps[-1], status="failed", error=message, seconds=seconds)
        self.turn = replace(self.turn, status="failed", error=message, steps=steps)
        self._listener.save(self.turn, 0)

    def _change_step(self, step_values: Values, **values: Any) -> None:
        *earlier, last = self.turn.steps
        self._change(len(earlier), steps=[*earlier, replace(last, **step_values)], **values)

    def _change(self, first_step: int, **values: Any) -> None:
        elapsed = time.perf_counter() - self._clock
        self._clock += elapsed
        self.turn = replace(self.turn, seconds=self.turn.seconds + elapsed, **values)
        if self._caller.stop.is_set() or not self._listener.save(self.turn, first_step):
            self._caller.stop.set()  # the stream waits for a node that is under way, so tell it to give up
            raise StoppedError
