"""Runs one turn through the graph, turning LangGraph's stream into steps.

Checkpoints live in memory, in a checkpointer of the run's own, and go when the run ends or pauses. The stored steps are
the lasting record: a resumed turn or a rerun starts from a checkpoint that is rebuilt from them.
"""

import threading
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StreamMode

from pipeline.chats.records import Branch, Computed, Pause, Step, Turn, Values
from pipeline.errors import GlassragError
from pipeline.graph.context import Overrides
from pipeline.graph.state import State
from pipeline.graph.steps import SEARCH_WEB
from pipeline.judging.grades import deciding_confidence
from pipeline.notes import Note, Worded, note, say
from pipeline.outgoing import StoppedError
from pipeline.records import Disclosure, Passage

_THREAD: RunnableConfig = {"configurable": {"thread_id": "turn"}}
_NOT_KEPT = say(note("Its text is not kept, because its step was run again."))


@dataclass(frozen=True)
class Listener:
    """`save` gets the turn and its first changed step, and returns False to end the run.

    `consent` returns the query to send to the web, "" to skip, or None to leave the turn paused.
    """

    save: Callable[[Turn, int], bool]
    on_draft: Callable[[str], None]
    on_step: Callable[[Step], None]
    consent: Callable[[Pause], str | None]


class Run:
    """`earlier` are the turn's steps as they were stored. Some may be run again, but what they sent stays listed."""

    def __init__(
        self,
        turn: Turn,
        graph: CompiledStateGraph[Any, Any],
        context: Overrides,
        listener: Listener,
        earlier: Sequence[Step] = (),
    ) -> None:
        self.turn = replace(turn, status="running", pause=None, steps=[s for s in turn.steps if s.status == "done"])
        self._carried = _sent_by([step for step in earlier[len(self.turn.steps) :] if not turn.inherits(step)])
        self._context = context | {"caller": replace(context["caller"], on_send=self._record)}
        self._listener = listener
        self._graph = graph.copy({"checkpointer": InMemorySaver()})
        self._saved_steps = 0
        self._waiting: list[str] = []
        self._lock = threading.Lock()  # the next branch may send while the last one's step is being closed
        self._clock = self._step_clock = time.perf_counter()

    def run(self) -> Turn:
        """Until the turn ends or pauses."""
        try:
            self._continue()
        except StoppedError:
            self.turn = replace(self.turn, status="stopped")
        except Exception as error:  # shown on the node that raised it
            self._fail(error)
        return self.turn

    def _continue(self) -> None:
        steps = self.turn.steps
        # Writing the state as the last node makes LangGraph follow that node's edge again, router included.
        self._graph.update_state(_THREAD, self.turn.state, as_node=steps[-1].node if steps else START)
        pause = self._stream(None)
        while pause and (query := self._ask(pause)) is not None:
            self._carried = _sent_by(self.turn.steps[-1:])
            self.turn = replace(self.turn, steps=self.turn.steps[:-1])
            pause = self._stream(Command(resume={"query": query}))
        if pause:
            self._change_step(status="paused")
            self._save(status="paused", pause=pause)
        elif self.turn.step_through and (waiting := self._graph.get_state(_THREAD).next):
            self._save(status="paused", pause=Pause("step", waiting[0]))
        else:
            state = self.turn.state
            output = {key: state[key] for key in ("response", "citations", "route")}
            output |= {"closest": state.get("closest", []), "computed": _computed(state)}
            self._save(status="done", confidence=deciding_confidence(state.get("evidence")), **output)

    def _stream(self, command: Command | None) -> Pause | None:
        # "custom" moves the nodes to another thread, which Ctrl-C cannot reach. Only a stored turn is watched mid-node.
        modes: list[StreamMode] = ["tasks", "updates", "custom"] if self.turn.id else ["tasks", "updates"]
        pause = None
        event: Any
        for mode, event in self._graph.stream(
            command,
            _THREAD | {"max_concurrency": 1},  # so that the branches of a `Send` end in the order of their steps
            context=self._context,
            stream_mode=modes,
            interrupt_before="*" if self.turn.step_through else None,
            durability="exit",
        ):
            if mode == "tasks" and "input" in event:
                self._waiting.append(event["name"])  # branches are all announced before the first runs
                self._start_step()
            elif mode == "custom" and "draft" in event:
                self._listener.on_draft(event["draft"])
            elif mode == "updates" and "__interrupt__" not in event:
                with self._lock:
                    self._finish_step(*event.values())
                    self._start_step()
            elif mode == "updates" and event["__interrupt__"]:
                asked = dict(event["__interrupt__"][0].value)
                self.turn = replace(self.turn, closest=asked.pop("closest"), computed=_computed(self.turn.state))
                pause = Pause("web", self.turn.steps[-1].node, **asked)
        return pause

    def _record(self, disclosure: Disclosure, quoting: Sequence[Passage]) -> None:
        """Stored before it leaves, so that no stop, failure or crash can come between. A stopped run stores nothing."""
        with self._lock:
            before, so_far = self.turn, self.turn.steps[-1].update
            excerpts = [each for each in quoting if each not in so_far.get("excerpts", [])]
            listed: Values = {"disclosures": [disclosure], "excerpts": excerpts}
            self._change_step(update=so_far | {key: [*so_far.get(key, []), *new] for key, new in listed.items() if new})
            if not self._listener.save(self.turn, self._saved_steps):
                self.turn = before
                self._give_up()

    def _listing(self, sent: Sequence[Disclosure] = ()) -> Values:
        listed = [*self._carried, *sent]
        return {"disclosures": listed} if listed else {}

    def _ask(self, pause: Pause) -> str | None:
        asked = time.perf_counter()
        query = self._listener.consent(pause)
        self._clock += time.perf_counter() - asked
        return query

    def _start_step(self) -> None:
        if self._waiting and not self.turn.node:
            step = Step(self._waiting.pop(0), "running", time.time(), 0, self._listing())
            self._save(steps=[*self.turn.steps, step])
            self._step_clock = time.perf_counter()

    def _finish_step(self, update: Values | None) -> None:
        """It is saved with whatever follows it at once: the next step's start, a pause or the end."""
        update = update or {}
        update, self._carried = update | self._listing(update.get("disclosures", [])), []
        self._change_step(status="done", seconds=time.perf_counter() - self._step_clock, update=update)
        self._change_step(branch=self._branch(self.turn.steps[-1].node))
        self._listener.on_step(self.turn.steps[-1])

    def _branch(self, node: str) -> Branch | None:
        """The stream does not report routers. They are pure, so asking again gives the label that LangGraph got."""
        for name, edge in self._graph.builder.branches.get(node, {}).items():
            state = self.turn.state
            read = {key: state[key] for key in (edge.input_schema or State).__annotations__ if key in state}
            path_map = {str(label): target for label, target in (edge.ends or {}).items()}
            label = edge.path.invoke(read)
            return Branch(
                router=name, read=read, label="Send" if isinstance(label, list) else str(label), path_map=path_map
            )
        return None

    def _fail(self, error: Exception) -> None:
        message = Worded(error.message if isinstance(error, GlassragError) else _about_bug(error))
        if self.turn.node:
            self._change_step(status="failed", error=message, seconds=time.perf_counter() - self._step_clock)
        self.turn = replace(self.turn, status="failed", error=message)
        self._listener.save(self.turn, 0)

    def _change_step(self, **values: Any) -> None:
        *earlier, last = self.turn.steps
        self.turn = replace(self.turn, steps=[*earlier, replace(last, **values)])

    def _save(self, **values: Any) -> None:
        elapsed = time.perf_counter() - self._clock
        self._clock += elapsed
        self.turn = replace(self.turn, seconds=self.turn.seconds + elapsed, **values)
        if not self._listener.save(self.turn, self._saved_steps) or self._context["caller"].stop.is_set():
            self._give_up()
        self._saved_steps = sum(step.status == "done" for step in self.turn.steps)

    def _give_up(self) -> None:
        self._context["caller"].stop.set()  # the stream waits for a node that is under way, so tell it too
        raise StoppedError


def _computed(state: Values) -> Any:
    return {key: state[key] for key in Computed.__annotations__ if state.get(key)}


def _sent_by(steps: Sequence[Step]) -> list[Disclosure]:
    """A prompt's text goes with its step, which alone tells whose text it holds."""
    return [
        each if step.node == SEARCH_WEB else each | {"sent": _NOT_KEPT}
        for step in steps
        for each in step.update.get("disclosures", [])
    ]


def _about_bug(error: Exception) -> Note:
    origin, what = traceback.extract_tb(error.__traceback__)[-1], " ".join(str(error).split())
    where = {"file": Path(origin.filename).name, "line": origin.lineno}
    return note("Unexpected {kind} in {file}, line {line}: {what}", kind=type(error).__name__, what=what, **where)
