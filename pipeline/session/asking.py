"""The half of a Session that runs the graph: questions, pauses and reruns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pipeline.chats import programs, reruns, spans
from pipeline.chats.choices import Changes, Choices, choices_of, recorded, sorted_scope, with_choices
from pipeline.chats.records import Client, Pause, Step, Turn, Values
from pipeline.chats.runner import OnStep, Runner
from pipeline.chats.store import Chats, now
from pipeline.errors import QuestionError
from pipeline.graph.parts import Parts
from pipeline.graph.steps import GRADE, RESOLVE_QUERY
from pipeline.grids.filling import Grids
from pipeline.library.indexing.trial import Tell, cut_again
from pipeline.models.local import Models
from pipeline.notes import note
from pipeline.planning.limits import checked
from pipeline.records import Message, Scope, WebMode
from pipeline.session.library import LibrarySession
from pipeline.settings import Settings, Tuning, checked_tuning, tuning_of
from pipeline.tables.answering import checked_plan
from pipeline.tables.plan import validate

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph


class Session(LibrarySession):
    """One person's Glassrag. Safe to share between threads. `chats` keeps their turns, and `grids` their grids.

    `send`, `step` and the reruns return at once; watch the turn with `chats.turn(id)` or `chats.turns(chat_id)`.
    """

    def __init__(self, settings: Settings | None = None, models: Models | None = None) -> None:
        super().__init__(settings, models)
        self.chats = Chats(self.parts.database)
        self.grids = Grids(self.parts)
        self._runner = Runner(self.parts, self.chats)

    def close(self) -> None:
        self._runner.close()
        self.grids.close()
        spans.flush()
        self.chats.close()
        super().close()

    @property
    def graph(self) -> "CompiledStateGraph[Any, Any]":
        """The graph that every turn runs. The first use imports LangGraph and compiles it."""
        return self._runner.graph

    def tuned(self, tuning: Tuning) -> "Session":
        """The same library and chats with other settings, for `ask` and `search`. Do not close it."""
        return self._with(self.parts.tuned(reruns.allowed(tuning, tuning_of(self.settings), self.settings)))

    @contextmanager
    def trial(self, tuning: Tuning, tell: Tell = lambda doing, done: None) -> Iterator["Session"]:
        """As `tuned`, but for another passage size it asks a throwaway copy of the library, which is slow to make.

        `tell` hears how far that is, and may raise to give up. Runs are still stored with the library's own chats.
        """
        others = checked_tuning(tuning)
        size = others.pop("passage_size", self.settings.passage_size)
        tuned = self.tuned(others)
        if size == self.settings.passage_size:
            yield tuned
            return
        parts = copy(tuned.parts)
        parts.settings = replace(parts.settings, passage_size=size)
        with cut_again(self.library, parts.settings, parts.models.embedder, tell) as parts.library:
            yield self._with(parts)

    def without_language_model(self) -> "Session":
        return self.tuned({"llm_model": None})

    def _with(self, parts: Parts) -> "Session":
        other = copy(self)
        other.parts, other._runner = parts, Runner(parts, self.chats)
        return other

    def send(self, chat_id: int, query: str, *, step_through: bool = False) -> Turn:
        """Queues a question behind the chat's earlier ones. Raises QuestionError if it cannot be asked."""
        turn, chat = replace(_new_turn(query), chat_id=chat_id), self.chats.get(chat_id)
        choices = Choices(turn.query, sorted_scope(chat.scope if chat else {}))
        return self._queue(with_choices(turn, choices, self.settings), step_through)

    def send_from(
        self,
        client: Client,
        query: str,
        history: Sequence[Message] = (),
        *,
        scope: Scope | None = None,
        documents_only: bool = False,
        plans: Sequence[Values] = (),
        can_ask: bool = False,
        on_step: OnStep | None = None,
    ) -> Turn:
        """Starts another program's question, in a chat of its own. It pauses only if the program `can_ask` its user."""
        turn = _new_turn(query)
        given: Values = {"history": programs.recalled(self.chats, self.parts.database, history), "scope": scope or {}}
        if documents_only:
            given["web_mode"] = "off"
        for plan in plans:  # one that does not fit is refused before a run is stored
            validate(*checked_plan(plan, self.library, scope))
        given |= {"given_plans": list(plans)} if plans else {}
        programs.make_room(self.parts.database)
        turn = self.chats.add(replace(turn, chat_id=self.chats.create(scope, client).id, input=turn.input | given))
        self._runner.start(turn, on_step=on_step, can_ask=can_ask)
        return turn

    def allow_web(self, turn_id: int, query: str, *, always: bool = False, on_step: OnStep | None = None) -> None:
        """Answers a web pause by sending exactly `query`."""
        query = checked(query)
        if always:
            self.choose(web="auto")
        self._runner.resume(turn_id, web_query=query, on_step=on_step)

    def skip_web(self, turn_id: int, *, never: bool = False, on_step: OnStep | None = None) -> None:
        """Answers a web pause by sending nothing."""
        if never:
            self.choose(web="off")
        self._runner.resume(turn_id, web_query="", on_step=on_step)

    def step(self, turn_id: int, *, to_end: bool = False) -> None:
        """Answers a step-through pause: runs the next node, or all the rest."""
        self._runner.resume(turn_id, step_through=not to_end)

    def stop(self, turn_id: int) -> None:
        self._runner.stop(turn_id)

    def rerun(self, turn_id: int, position: int, changes: Changes | None = None) -> Turn:
        """A new turn with the same history and choices, but for `changes`. The original stays as it is.

        It shares the steps before `position`, or before the first step that a change affects.
        """
        turn = self._stored(turn_id)
        return self._queue(reruns.fork(turn, position, reruns.changed(turn, changes or {}, self.settings), self.parts))

    def ask_again(self, turn_id: int, *, step_through: bool = False) -> Turn:
        """A rerun from the start with the same choices. A second click while it runs asks once.

        If only the setting kept the run off the web, and that has been turned on since, the new run asks for leave.
        """
        turn = self._stored(turn_id)
        was_set_off = choices_of(turn).web_mode == "off" and "web_mode" not in turn.input and not turn.edits
        changes = Changes(web_mode="ask") if was_set_off else Changes()
        forked = reruns.fork(turn, 0, reruns.changed(turn, changes, self.settings), self.parts)
        for earlier in filter(None, map(self.chats.turn, self.chats.reruns(turn_id)[-1:])):
            if earlier.active and choices_of(earlier) == choices_of(forked):
                return earlier
        return self._queue(forked, step_through)

    def search_web_anyway(self, turn_id: int) -> Turn:
        """The web setting and "never use the web" still hold."""
        return self._regrade(self._stored(turn_id), Changes(flag=0, web_mode=self.settings.web))

    def documents_only(self, turn_id: int) -> Turn:
        """It undoes "Search the web anyway" too."""
        turn = self._stored(turn_id)
        return self._regrade(turn, Changes(flag=choices_of(turn).flag or None, web_mode="off"))

    def accept(self, turn_id: int, number: int) -> Turn:
        """Takes `closest[number]` as the answer, in a rerun. A pause is answered by sending nothing."""
        turn = self._stored(turn_id)
        keep = [each["passage"]["id"] for each in turn.closest[number : number + 1]]
        if turn.removal or not self.library.current(self.library.passages(keep), choices_of(turn).scope):
            raise QuestionError(note("A document has changed since that passage was offered. Ask again."))
        self.skip_web(turn_id)
        return self._regrade(turn, Changes(flag=1, keep=keep, web_mode="off"))

    def answer_by(self, turn_id: int, plans: Sequence[Values]) -> Turn:
        """Takes these plans for the turn's question, in a rerun. A pause is answered by sending nothing."""
        self.skip_web(turn_id)
        return self.rerun(turn_id, 0, Changes(plans=list(plans), keep=None, flag=None))

    def wait(self, turn_id: int, seconds: float | None = None) -> Turn:
        """Blocks until a turn that this process started has ended or paused, or the seconds have passed."""
        self._runner.wait(turn_id, seconds)
        return self._stored(turn_id)

    def ask(
        self,
        query: str,
        history: Sequence[Message] = (),
        *,
        scope: Scope | None = None,
        web_mode: WebMode | None = None,
        threshold: float | None = None,
        store: bool = False,
        on_step: Callable[[Step], None] | None = None,
        consent: Callable[[Pause], str] | None = None,
    ) -> Turn:
        """Answers in the calling thread, outside any chat. A node's error is in the turn, whose status is "failed".

        With `store` the turn gets an id and its trace can be opened later. `consent` is asked before the web is used,
        and returns the query to send, or "" to skip; without it, nothing that needs asking is sent.
        """
        given: Values = {"history": list(history), "scope": scope, "web_mode": web_mode, "threshold": threshold}
        options = {key: value for key, value in given.items() if value not in (None, [], {})}
        turn = _new_turn(query)
        own = {"web_mode": self.settings.web, "threshold": self.settings.threshold}
        used = {key: options.get(key, own[key]) for key in own} | recorded({}, self.settings)
        turn = replace(turn, input=turn.input | options, settings=used)
        return self._runner.run_here(self.chats.add(turn) if store else turn, on_step, consent)

    def _regrade(self, turn: Turn, changes: Changes) -> Turn:
        return self.rerun(turn.id, turn.position_of(GRADE) or 0, changes)

    def _queue(self, turn: Turn, step_through: bool = False) -> Turn:
        self.follow_shares()  # a part of the page can send a question without the whole being drawn
        if step_through:
            return self.chats.add(replace(turn, step_through=True, status="paused", pause=Pause("step", RESOLVE_QUERY)))
        turn = self.chats.add(turn)
        self._runner.start(turn)
        return turn

    def _stored(self, turn_id: int) -> Turn:
        if turn := self.chats.turn(turn_id):
            return turn
        raise QuestionError(note("That run is no longer stored: its chat has been deleted."))


def _new_turn(query: str) -> Turn:
    query = checked(query)
    return Turn(id=0, chat_id=None, query=query, status="queued", created_at=now(), input={"query": query})
