"""The one thing that front ends call. Making one loads no model and does not import LangGraph."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline import permissions
from pipeline.across import finding
from pipeline.answers.checks.layout import CheckedLine
from pipeline.answers.claims import split_into_lines
from pipeline.answers.review import checked_lines
from pipeline.chats import erasure, programs, reruns, spans
from pipeline.chats.choices import Changes, Choices, choices_of, recorded, sorted_scope, with_choices
from pipeline.chats.records import Client, Pause, Step, Turn, Values
from pipeline.chats.runner import OnStep, Runner
from pipeline.chats.store import Chats, now
from pipeline.errors import QuestionError
from pipeline.graph.parts import Parts
from pipeline.graph.steps import GRADE, RESOLVE_QUERY
from pipeline.grids.filling import Grids
from pipeline.language.question import Question
from pipeline.library import labels as labelling
from pipeline.library.adding import pages
from pipeline.library.following import deleted_files
from pipeline.library.indexing.trial import Tell, cut_again
from pipeline.library.library import Library, Report
from pipeline.library.records import Incoming, Labels, Result
from pipeline.library.sharing.copies import Copies
from pipeline.llm.client import LanguageModel
from pipeline.models.local import Models
from pipeline.models.preparation import Progress
from pipeline.notes import note
from pipeline.planning.limits import checked
from pipeline.readers.text.decoding import known_encoding
from pipeline.records import Citation, Message, Passage, Scope, WebMode
from pipeline.search.library import MATCH_IN_A_SEARCH, search_library
from pipeline.search.ranking import Ranking, SearchOptions
from pipeline.settings import Settings, Tuning, checked_tuning, load_settings, parse, tuning_of
from pipeline.storage.keys import with_provider_keys
from pipeline.storage.preferences import read_preferences, write_preferences
from pipeline.tables.answering import carried_out, checked_plan
from pipeline.tables.computing import Result as TableResult
from pipeline.tables.plan import validate
from pipeline.web import fetching
from pipeline.web.errors import WebError

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

    from pipeline.comparing.changes import Comparison


class Session:
    """One person's Glassrag. Safe to share between threads.

    Front ends read and label through `library` and `chats`. Whatever asks, removes or changes a setting is a method
    here. `grids` keeps and fills grids. `parts` are for the graph, never for a front end.

    `send`, `resume` and the reruns return at once; watch the turn with `chats.turn(id)` or `chats.turns(chat_id)`.
    """

    def __init__(self, settings: Settings | None = None, models: Models | None = None) -> None:
        self.parts = Parts(settings, models, self.follow_shares)
        self._copies = Copies(self.parts.database, erasure.erase_quotations)
        self.chats = Chats(self.parts.database)
        self.grids = Grids(self.parts)
        self._runner = Runner(self.parts, self.chats)
        self._followed, self._following = read_preferences(self.parts.database), threading.Lock()
        self.follow_shares()

    @property
    def settings(self) -> Settings:
        return self.parts.settings

    @property
    def library(self) -> Library:
        return self.parts.library

    @property
    def llm(self) -> LanguageModel | None:
        return self.parts.llm

    @property
    def web_providers(self) -> list[str]:
        return self.parts.web.providers

    @property
    def model_progress(self) -> Progress | None:
        """A first download or conversion that is under way."""
        return self.parts.models.progress

    def load_models(self) -> None:
        self.parts.models.warm_up()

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

    @property
    def is_operator(self) -> bool:
        """False for a person who signed in, who can neither name files on the server nor change its models."""
        return not permissions.is_personal(self.settings.home)

    def choose(self, **chosen: str | float | bool | None) -> None:
        """Applies settings now and remembers them, keys in memory only. None or "" goes back to the default."""
        permissions.check_may_choose(self.settings.home, chosen)
        texts = {name: "" if value is None else str(value).strip() for name, value in chosen.items()}
        if texts.get("llm_url", "").rstrip("/") not in ("", self.settings.llm_url):
            texts.setdefault("llm_key", "")  # one server's key must not go to another
        defaults = {name: getattr(Settings(), name) for name in texts}
        settings = replace(self.settings, **defaults | parse({name: text for name, text in texts.items() if text}))
        write_preferences(self.parts.database, texts)
        self.parts.apply(settings)

    def follow_shares(self) -> None:
        """Brings shared documents up to date. A front end that stays open calls it before each request."""
        if self._copies.follow():
            self.library.start_indexing()

    def refresh(self) -> None:
        """Takes over what another process or a restore has changed. A person's settings are for `Sessions` to give."""
        self.follow_shares()
        if self.is_operator:
            self.follow_stored_settings()

    def follow_stored_settings(self) -> None:
        """Keys stay, but never go to another server."""
        with self._following:
            before, self._followed = self._followed, read_preferences(self.parts.database)
            if not (changed := {name for name, _ in before.items() ^ self._followed.items()}):
                return
            stored = load_settings(self._followed)
            if "llm_url" in changed and stored.llm_url != self.settings.llm_url:
                changed.add("llm_key")
            wanted = replace(self.settings, **{name: getattr(stored, name) for name in changed})
            if wanted != self.settings:
                self.parts.apply(with_provider_keys(wanted))

    @property
    def web_mode_chosen(self) -> bool:
        """Until it is, a web pause offers "this time", "always" and "never" in place of "send" and "skip"."""
        decided = {*permissions.fixed_settings(self.settings.home), *read_preferences(self.parts.database)}
        return self.settings.web != "ask" or "web" in decided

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

    def compute(self, plan: Values, scope: Scope | None = None) -> TableResult:
        """A table's plan alone, with no model and no run. Raises QuestionError with the reason why it gives nothing."""
        return carried_out(*checked_plan(plan, self.library, scope), self.library)

    def search(self, query: str, count: int, scope: Scope | None = None) -> Ranking:
        """Retrieval alone, with no grade and no web."""
        asked, models = Question(checked(query)), self.parts.models
        options = SearchOptions.of(self.settings)
        return search_library(
            asked, self.library, models, scope, count, match_weight=MATCH_IN_A_SEARCH, options=options
        )

    def find(self, query: str, mode: finding.Mode = "words", scope: Scope | None = None) -> list[finding.Found]:
        """Every hit, by document."""
        return finding.find(finding.checked_words(query), mode, self.library, self.parts.models, scope)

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

    def check(self, question: str, answer: str, passages: Sequence[Passage]) -> Iterator[CheckedLine]:
        """The review alone, of an answer that was written anywhere."""
        return checked_lines(question, split_into_lines(answer), passages, self.parts.models)

    def compare(self, old: str, new: str | Incoming) -> "Comparison":
        """What changed from one document to another, or to a file that is not added. Raises QuestionError."""
        from pipeline.comparing.documents import compare_documents

        return compare_documents(self.library, old, new)

    def figures(self, query: str, scope: Scope | None = None) -> list[tuple[Citation, bytes]]:
        """The figures or tables with this number or subject: each one's caption, and a PNG. Raises NoSuchDocument."""
        from pipeline.export.pictures import pictures_asked_for

        return pictures_asked_for(checked(query), self.library, self.parts.models, scope)

    def save_page(self, url: str) -> Result:
        """Adds a web page that an answer cited."""
        return self.library.add_page(self.parts.web.page(url))

    def add_address(
        self, url: str, labels: Labels | None = None, password: str | None = None, encoding: str | None = None
    ) -> Result:
        """Adds the page or file there, or fetches it again. Raises NotAllowed while the web is locked off."""
        url, given = fetching.checked_address(url, self.settings), labelling.checked(labels or {})
        encoding = encoding and known_encoding(encoding)
        try:
            offer = pages.offer_of(fetching.fetch(url, self.settings))
        except WebError as error:
            offer = pages.failed_offer(url, error.message)
        return self.library.take([replace(offer, labels=given, password=password, encoding=encoding)])[0]

    def erase_quotations_of_deleted_files(self) -> None:
        """The watcher leaves them in the chats."""
        with self.parts.database.writing() as connection:
            deleted_files.take_from_chats(connection, erasure.erase_quotations)
        self.library.tidy()

    def remove(self, names: Sequence[str], *, keep_quotations: bool = False) -> int:
        """Removes them, and by default their text in chats and traces too. Returns how many answers quoted them."""
        count = self.library.answers_quoting(each.id for each in self.library.documents({"documents": list(names)}))
        self.library.remove_many(names, _on_removal(keep_quotations))
        return count

    def sync(
        self,
        folder: Path,
        labels: Labels | None = None,
        password: str | None = None,
        report: Report = lambda result: None,
        *,
        keep_quotations: bool = False,
        encoding: str | None = None,
    ) -> list[Result]:
        """A document whose file is gone is removed as by `remove`."""
        return self.library.sync(folder, labels, password, report, _on_removal(keep_quotations), encoding)

    def close(self) -> None:
        self._runner.close()
        self.grids.close()
        spans.flush()
        self.chats.close()
        self.library.close()
        self._copies.close()
        self.parts.database.close()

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


def _on_removal(keep_quotations: bool) -> erasure.Hook:
    return erasure.keep_quotations if keep_quotations else erasure.erase_quotations


def _new_turn(query: str) -> Turn:
    query = checked(query)
    return Turn(id=0, chat_id=None, query=query, status="queued", created_at=now(), input={"query": query})
