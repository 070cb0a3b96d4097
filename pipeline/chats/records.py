"""A chat is turns; a turn is one run of the graph; a step is one node of that run."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypedDict

from pipeline.graph.state import merged
from pipeline.graph.steps import GRADE
from pipeline.notes import Note, note, say
from pipeline.records import Candidate, Citation, Disclosure, Route, Scope, TableReading, passage_key

Status = Literal["queued", "running", "paused", "done", "failed", "stopped", "crashed"]
Client = Literal["HTTP", "OpenAI", "MCP"]  # how another program asked
Values = dict[str, Any]


@dataclass(frozen=True)
class Chat:
    """Times are ISO, in UTC. The title is the first question until the user renames it."""

    id: int
    title: str
    scope: Scope
    created_at: str
    updated_at: str
    client: Client | None = None


class Branch(TypedDict):
    """A conditional edge as it was taken: `router` read `read` and returned `label`, a key of `path_map`."""

    router: str
    read: Values
    label: str
    path_map: dict[str, str]


@dataclass(frozen=True)
class Step:
    """`update` is what the node returned. `started_at` is Unix time. A step cut short has its turn's status."""

    node: str
    status: Status
    started_at: float
    seconds: float = 0.0
    update: Values = field(default_factory=dict)
    branch: Branch | None = None
    error: str | None = None


@dataclass(frozen=True)
class Pause:
    """Why a turn waits: for leave to send `query` to `providers` ("web"), or in step-through before `node` ("step").

    `reason` says why this query may not go out by itself; it is empty when the web mode is simply "ask".
    """

    kind: Literal["web", "step"]
    node: str
    query: str = ""
    providers: list[str] = field(default_factory=list)
    reason: Note | str = ""


class Edit(TypedDict):
    """State values that a rerun changed by hand, just before the step at position `before`."""

    before: int
    values: Values


class Computed(TypedDict, total=False):
    """What a turn worked out from a table and by which plans, or the readings that it offered."""

    value: str
    plans: list[Values]
    readings: list[TableReading]


@dataclass(frozen=True)
class Turn:
    """`response`, `citations` and `route` are set once it is done; `error` says why it ended any other way.

    `draft` is a language model's text so far, not yet checked. `removal` is set once a document that the turn saw has
    been removed, and tells whether its text was kept here or erased. `seconds` leaves out pauses.
    """

    id: int
    chat_id: int | None
    query: str
    status: Status
    created_at: str
    response: str = ""
    route: Route = "none"
    citations: list[Citation] = field(default_factory=list)
    closest: list[Citation] = field(default_factory=list)
    computed: Computed = field(default_factory=Computed)
    error: str | None = None
    seconds: float = 0.0
    confidence: float | None = None  # of its last grade
    exported_to: str | None = None
    pause: Pause | None = None
    draft: str = ""
    rerun_of: int | None = None
    step_through: bool = False
    removal: Literal["kept", "erased"] | None = None
    outdated: bool = False  # its steps were made by an earlier release's graph
    settings: Values = field(default_factory=dict)  # its own `web_mode`, `threshold` and `tuning`
    input: Values = field(default_factory=dict)
    edits: list[Edit] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def active(self) -> bool:
        """It will change without anyone's help, so a page should keep watching it."""
        return self.status in ("queued", "running")

    @property
    def node(self) -> str | None:
        """The node that is running now."""
        return self.steps[-1].node if self.steps and self.steps[-1].status == "running" else None

    @property
    def graded(self) -> bool:
        """It searched and graded, so "Search the web anyway" and "Documents only" apply."""
        return any(step.node == GRADE for step in self.steps)

    @property
    def disclosures(self) -> list[Disclosure]:
        own = [step for step in self.steps if not self.inherits(step)]
        sent = [disclosure for step in own for disclosure in step.update.get("disclosures", [])]
        if self.exported_to:
            everything = say(note("The question, the answer and every step, with their passages."))
            sent.append(Disclosure(to=self.exported_to, purpose="span export", sent=everything))
        return sent

    @property
    def state(self) -> Values:
        """As the last step left it."""
        return self.state_before(len(self.steps))

    def position_of(self, node: str) -> int | None:
        """Of the first step that ran this node."""
        return next((position for position, step in enumerate(self.steps) if step.node == node), None)

    def found_by(self, node: str) -> list[Candidate]:
        """The candidates of every search by this node. A passage that was found twice has its later line."""
        lines = [each for step in self.steps if step.node == node for each in step.update.get("candidates", [])]
        return list({passage_key(each["passage"]): each for each in lines}.values())

    def inherits(self, step: Step) -> bool:
        """A rerun takes over the steps before its start, and does not run them again."""
        return self.rerun_of is not None and step.started_at < datetime.fromisoformat(self.created_at).timestamp()

    def state_before(self, position: int) -> Values:
        """The state that the step at `position` was given."""
        state = self.input
        for index in range(position + 1):
            if index:
                state = merged(state, self.steps[index - 1].update)
            for edit in self.edits:
                if edit["before"] == index:
                    state = state | edit["values"]
        return state
