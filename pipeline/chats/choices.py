"""What a run was told to do. A rerun inherits all of it."""

from dataclasses import asdict, dataclass, field, replace
from typing import TypedDict
from urllib.parse import urlsplit

from pipeline.chats.records import Edit, Turn, Values
from pipeline.graph.own import own_graph
from pipeline.graph.steps import SEARCH_WEB
from pipeline.records import Scope, WebMode, passage_key
from pipeline.settings import TUNABLE, Settings, Tuning, tuning_of

STRICTEST_FIRST: tuple[WebMode, ...] = ("off", "ask", "auto")
_BEFORE_TUNING = {name: getattr(Settings, name) for name in TUNABLE if name != "llm_model"}  # as earlier releases ran


@dataclass(frozen=True)
class Choices:
    """`keep` holds the ids of passages picked by hand, and `flag` overrules their grade. None leaves it to the graph.

    `web_keep` and `web_flag` do the same for the web pages that the run found, picked by their position among the
    candidates. `plans` are computed from a table in place of reading the question.

    The web mode and the threshold are None in a run that was stored without them. `tuning` has the settings in
    `TUNABLE`; one that it lacks is left to the present setting.
    """

    question: str
    scope: Scope = field(default_factory=Scope)
    web_mode: WebMode | None = None
    threshold: float | None = None
    keep: list[int] | None = None
    flag: int | None = None
    web_keep: list[int] | None = None
    web_flag: int | None = None
    plans: list[Values] | None = None
    tuning: Tuning = field(default_factory=Tuning)
    graph: str = ""  # the user's graph file, as it then was

    def by_name(self) -> Values:
        """With each setting of `tuning` under its own name."""
        values = asdict(self)
        tuning = values.pop("tuning")
        return values | tuning

    def differences(self, other: "Choices") -> list[str]:
        theirs = other.by_name()
        return [name for name, own in self.by_name().items() if own != theirs.get(name, own)]


class Changes(TypedDict, total=False):
    """The choices that a rerun does not inherit."""

    question: str
    scope: Scope
    web_mode: WebMode
    threshold: float
    keep: list[int] | None
    flag: int | None
    web_keep: list[int] | None
    web_flag: int | None
    plans: list[Values] | None
    tuning: Tuning  # only the settings that change, such as {"candidates": 40}


def choices_of(turn: Turn) -> Choices:
    """The turn must have been read with its trace."""
    given, of_web = turn.input | turn.settings, Values()
    for edit in turn.edits:
        if is_of_web(turn, edit):
            of_web |= edit["values"]
        else:  # earlier releases stored every change as an edit
            given |= edit["values"]
    kept = [each["id"] for each in given["passages"]] if "passages" in given else given.get("picked")
    return Choices(
        question=turn.query,
        scope=sorted_scope(given.get("scope") or {}),
        web_mode=given.get("web_mode"),
        threshold=of_web.get("threshold", given.get("threshold")),
        keep=None if kept is None else sorted(kept),
        flag=given.get("forced_flag"),
        web_keep=_positions(turn, of_web),
        web_flag=of_web.get("forced_flag"),
        plans=given.get("given_plans"),
        tuning=turn.settings.get("tuning", _BEFORE_TUNING if turn.steps else {}),
        graph=turn.settings.get("graph", ""),
    )


def inherited(turn: Turn, settings: Settings) -> Choices:
    """What holds if the turn is run now. Once the user has connected another language model, that one is used."""
    choices = choices_of(turn)
    if turn.settings.get("connected") != _connected(settings):
        choices = replace(choices, tuning={name: each for name, each in choices.tuning.items() if name != "llm_model"})
    return within(choices, settings)


def within(choices: Choices, settings: Settings) -> Choices:
    """As they can be run now: the web is never more open than the setting."""
    return replace(
        choices,
        web_mode=min(choices.web_mode or settings.web, settings.web, key=STRICTEST_FIRST.index),
        threshold=settings.threshold if choices.threshold is None else choices.threshold,
        tuning=tuning_of(settings) | choices.tuning | {"passage_size": settings.passage_size},
        graph=own_graph(settings.graph).label,
    )


def with_choices(turn: Turn, choices: Choices, settings: Settings) -> Turn:
    """The graph gets a stand-in only for a setting that differs, so that turning the web off reaches a waiting run."""
    allowed = within(choices, settings)
    given: Values = {
        "query": choices.question,
        "history": turn.input.get("history"),
        "scope": choices.scope,
        "web_mode": None if allowed.web_mode == settings.web else allowed.web_mode,
        "threshold": None if allowed.threshold == settings.threshold else allowed.threshold,
        "tuning": dict(sorted(allowed.tuning.items() - tuning_of(settings).items())) or None,
        "picked": choices.keep,
        "forced_flag": choices.flag,
        "given_plans": choices.plans,
    }
    return replace(
        turn,
        query=choices.question,
        input={key: value for key, value in given.items() if value is not None},
        settings={"web_mode": choices.web_mode or allowed.web_mode, "threshold": allowed.threshold}
        | recorded(allowed.tuning, settings),
    )


def recorded(tuning: Tuning, settings: Settings) -> Values:
    """What a turn keeps of the settings that it runs with."""
    graph = own_graph(settings.graph).label
    return {"tuning": tuning_of(settings) | tuning, "connected": _connected(settings), "graph": graph}


def sorted_scope(scope: Scope) -> Scope:
    """Equal limits compare equal."""
    collections, documents = sorted(scope.get("collections", [])), sorted(scope.get("documents", []))
    return Scope(collections=collections, documents=documents) if collections or documents else Scope()


def is_of_web(turn: Turn, edit: Edit) -> bool:
    search = turn.position_of(SEARCH_WEB)
    return search is not None and edit["before"] > search


def _connected(settings: Settings) -> list[str | None] | None:
    """The server, without any password in its address, and its model."""
    return [urlsplit(settings.llm_url).netloc.rpartition("@")[2], settings.llm_model] if settings.llm_url else None


def _positions(turn: Turn, edited: Values) -> list[int] | None:
    if "passages" not in edited:
        return None
    kept = set(map(passage_key, edited["passages"]))
    found = (each["passage"] for each in turn.found_by(SEARCH_WEB))
    return [at for at, each in enumerate(found) if passage_key(each) in kept]
