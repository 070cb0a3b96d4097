"""What a run works with, and who is waiting for it. None of it enters the state, so no key can reach a trace."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from typing_extensions import TypedDict

from pipeline.answers import prompts
from pipeline.answers.llm_judge import ModelJudge, room_to_read
from pipeline.answers.packing import fitting
from pipeline.answers.writers import JudgesWriter, ModelWriter, QuotingWriter, Writer
from pipeline.graph.own import own_graph
from pipeline.graph.own_code import OwnJudge, OwnWriter
from pipeline.graph.parts import Parts
from pipeline.graph.state import State, question_of
from pipeline.judging.grades import Judge
from pipeline.judging.trained import TrainedJudge
from pipeline.llm.trial import may_judge
from pipeline.outgoing import OnSend, Stop
from pipeline.planning.llm import ModelPlanner
from pipeline.planning.plans import Planner
from pipeline.planning.trained import TrainedPlanner
from pipeline.search.ranking import Ranking, SearchOptions, together
from pipeline.search.sections import widened


@dataclass(frozen=True)
class Caller:
    """Who is waiting for the answer. A plain `invoke` has nobody to ask, and so never pauses.

    `has_decided` is set when the user has just answered a pause, so that their word counts whatever the mode is by now.
    `on_send` hears of each request as it leaves the machine.
    """

    can_ask: bool = False
    has_decided: bool = False
    stop: Stop = field(default_factory=Stop)
    on_send: OnSend | None = None


class _Opaque:
    """Lets LangGraph's server describe the context, which holds objects that JSON cannot carry."""

    def __get_pydantic_core_schema__(self, *_: object) -> dict[str, str]:
        return {"type": "any"}

    def __get_pydantic_json_schema__(self, *_: object) -> None:
        from pydantic_core import PydanticOmit

        raise PydanticOmit


class Overrides(TypedDict, total=False):
    """LangGraph's context: `graph.invoke(question, context={"judge": mine})`. What is left out comes from `parts`."""

    parts: Annotated[Parts, _Opaque()]
    caller: Annotated[Caller, _Opaque()]
    planner: Annotated[Planner, _Opaque()]
    judge: Annotated[Judge, _Opaque()]
    writer: Annotated[Writer, _Opaque()]


class Context:
    """What a node works with. `tell` writes to LangGraph's `custom` stream."""

    def __init__(self, given: Overrides, tell: Callable[[Any], None] = lambda event: None) -> None:
        parts = given["parts"]
        self.settings, self.library, self.models = parts.settings, parts.library, parts.models
        self.web, self.llm, self.caller, self.tell = parts.web, parts.llm, given.get("caller", Caller()), tell
        self.search_options = SearchOptions.of(parts.settings)
        self.own, self.documents_read = own_graph(parts.settings.graph), set[int]()
        if self.own.judge:
            given = Overrides(judge=OwnJudge(self.own.judge, self)) | given
        if self.own.writer:
            given = Overrides(writer=OwnWriter(self.own.writer, self)) | given
        planner: Planner = TrainedPlanner(parts.library, parts.models)
        writer: Writer = QuotingWriter(parts.library)
        if parts.llm:
            planner = ModelPlanner(planner, parts.llm, parts.library, parts.models, parts.settings)
            writer = ModelWriter(parts.library, parts.llm, self.prompt("answer_prompt"))
        self.planner, self._writer = given.get("planner", planner), given.get("writer", writer)
        self._own_judge = given.get("judge")
        self.local_judge = self._own_judge or TrainedJudge(parts.models)
        is_trusted = parts.llm and may_judge(parts.settings) and not given.keys() & {"judge", "writer"}
        self._judging_llm = parts.llm if is_trusted else None

    def prompt(self, name: str) -> str:
        return prompts.chosen(self.settings, name)

    def threshold(self, state: State) -> float:
        return self.settings.threshold if (given := state.get("threshold")) is None else given

    def keep(self, rankings: list[Ranking], state: State) -> Ranking:
        """A language model that judges is given whole sections, as many as it has room for."""
        if not self._judging_llm:
            return together(rankings)
        read = {each["id"] for each in state.get("documents", []) if each["origin"] == "local"}
        room = room_to_read(state["question"], self._judging_llm, self.prompt("judge_prompt"))
        rejected = state["request"].get("rejected", [])
        return widened(rankings, self.library, lambda ranked: fitting(ranked, room), read, rejected)

    def judge(self, state: State) -> Judge:
        """A language model is spared where there is nothing to read, or the flag is set by hand."""
        if not (self._judging_llm and state["passages"] and state.get("forced_flag") is None):
            picked = state["passages"] if state.get("picked") is not None and state.get("web_status") != "tried" else ()
            return self._own_judge or TrainedJudge(self.models, also=picked)
        is_first = not state.get("evidence") and state.get("picked") is None
        may_reword = is_first and len(state["passages"]) < self.library.passage_count()
        prompt = self.prompt("judge_prompt")
        return ModelJudge(question_of(state), self._judging_llm, self.models, self.show_draft, may_reword, prompt)

    def writer(self, state: State) -> Writer:
        return JudgesWriter(self.library, draft) if (draft := state.get("draft")) else self._writer

    def show_draft(self, text: str) -> None:
        """Streams a further piece of what a language model is writing."""
        self.tell({"draft": text})
