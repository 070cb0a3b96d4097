"""Asks with other settings than the library's own, and leaves the library as it is."""

from dataclasses import dataclass, field, replace

from pipeline.chats.choices import inherited
from pipeline.chats.records import Turn, Values
from pipeline.graph.own import own_graph
from pipeline.graph.parts import MODEL_SETTINGS
from pipeline.library.indexing.trial import Tell
from pipeline.records import WebMode
from pipeline.session import Session
from pipeline.settings import Tuning, tuning_of

_OF_THE_LLM = ("llm_role", "llm_thinking", "llm_context")


@dataclass(frozen=True)
class Trial:
    """What one evaluation does otherwise than the settings say."""

    tuning: Tuning = field(default_factory=Tuning)
    threshold: float | None = None
    web_mode: WebMode | None = None


def settings_of(session: Session, threshold: float, uses_web: bool) -> Values:
    """All that bears on the answers, by the settings' names. It holds no key."""
    settings, llm = session.settings, session.llm
    return {
        "threshold": threshold,
        "web": "auto" if uses_web else "off",
        "web_provider": ", ".join(session.web_providers) if uses_web else None,
        **tuning_of(settings),
        "llm_model": llm.model if llm else None,
        "llm_url": llm.host if llm else None,
        **{name: getattr(settings, name) if llm else None for name in _OF_THE_LLM},
        **{name: getattr(settings, name) for name in MODEL_SETTINGS},
        "graph": own_graph(settings.graph).label or None,
        "documents": len(session.library.documents()),
    }


def rerun_at_size(session: Session, turn: Turn, passage_size: int, tell: Tell) -> Turn:
    """A rerun on a copy of the library that is cut otherwise. It blocks, and sends nothing to the web."""
    choices = inherited(turn, session.settings)
    with session.trial(choices.tuning | {"passage_size": passage_size}, tell) as trial:
        history, scope = turn.input.get("history") or [], choices.scope
        rerun = trial.ask(turn.query, history, scope=scope, web_mode="off", threshold=choices.threshold)
    return session.chats.add(replace(rerun, chat_id=turn.chat_id, rerun_of=turn.id))
