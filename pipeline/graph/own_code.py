"""Calls the user's own functions: checks what they return, and notes whose text they could have copied."""

import json
from collections.abc import Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.answers.writers import Brief
from pipeline.errors import SettingError
from pipeline.graph.own import Function
from pipeline.graph.state import State, Update
from pipeline.judging.grades import Finding, Grade, scored_sentences
from pipeline.language.citation_marks import replace_citations
from pipeline.language.question import Question
from pipeline.llm.client import Draft, OnText
from pipeline.notes import note
from pipeline.records import Answer, Passage, document_ids_in
from pipeline.search.ranking import judgements

if TYPE_CHECKING:
    from pipeline.graph.context import Context


def as_node(function: Function) -> Function:
    def node(state: State, context: "Context") -> Update:
        with context.own.blamed(function):
            update = _call(function, context, _WatchedState(state, context))
            if not isinstance(update, dict | None):
                raise SettingError(note("A node must return a dict of the keys that it changes."))
            if unknown := [key for key in update or {} if key not in (*State.__annotations__, *context.own.keys)]:
                raise SettingError(note("The state has no key {key!r}. Name it in add_node's keys.", key=unknown[0]))
            return json.loads(json.dumps(update or {}))  # as it is stored, and as a rerun will find it

    return node


@dataclass(frozen=True)
class OwnJudge:
    """The function says which passages answer, and the sifter with which of their sentences."""

    function: Function
    context: "Context"

    def grade(self, parts: Sequence[Question], passages: Sequence[Passage], threshold: float) -> Grade:
        findings = [each for part, question in enumerate(parts) for each in self._findings(part, question, passages)]
        confidence = max((each["confidence"] for each in findings), default=0.0)
        return Grade(
            success=bool(findings) and confidence >= threshold,
            confidence=confidence,
            threshold=threshold,
            signals={},
            findings=findings,
            preferred=False,
        )

    def _findings(self, part: int, question: Question, passages: Sequence[Passage]) -> list[Finding]:
        if not passages:
            return []
        with self.context.own.blamed(self.function):
            sure = [float(each) for each in _call(self.function, self.context, question.in_words, deepcopy(passages))]
            if len(sure) != len(passages) or not all(0 <= each <= 1 for each in sure):
                raise SettingError(note("A judge must return a number from 0 to 1 for each passage."))
        findings = [
            Finding(
                part=part,
                passage=at,
                confidence=sure[at],
                sentences=scored_sentences(passages[at], read),
                direct=read.direct.index(max(read.direct)),
                relation=None,
            )
            for at, read in enumerate(judgements(self.context.models.sifter, question, passages))
        ]
        return sorted(findings, key=lambda each: -each["confidence"])  # equals keep the search's order


@dataclass(frozen=True)
class OwnWriter:
    function: Function
    context: "Context"

    def write(self, brief: Brief, on_text: OnText) -> tuple[Answer, Draft | None]:
        quoted = brief.quoted(self.context.library)
        quotations = quoted["citations"]

        def checked(number: int) -> str:
            if not 1 <= number <= len(quotations):
                raise SettingError(note("The answer cites [{number}], but there is no such quotation.", number=number))
            return f"[{number}]"

        with self.context.own.blamed(self.function):
            text = _call(self.function, self.context, brief.question, deepcopy(quotations))
            if not (isinstance(text, str) and text.strip()):
                raise SettingError(note("A writer must return the answer's text."))
            if not self.context.own.reviews_writer:
                return Answer(response=replace_citations(text, checked), citations=quotations), None
        passages = [each["passage"] for each in quotations]
        return quoted, Draft(text=text, declined=False, problem=None, passages=passages, call=None)


def _call(function: Function, context: "Context", *given: object) -> Any:
    watched: Any = copy(context)
    watched.library = library = _WatchedLibrary(context)
    try:
        return function(*given, watched)
    finally:
        if library.was_used:
            library.note_documents()  # one may have been added meanwhile


class _WatchedState(Mapping[str, Any]):
    """Gives copies, since the earlier steps hold the same values."""

    def __init__(self, state: Mapping[str, Any], context: "Context") -> None:
        self._state, self._context, self._copies = state, context, dict[str, Any]()

    def __getitem__(self, key: str) -> Any:
        if key not in self._copies:
            self._copies[key] = deepcopy(self._state[key])
            if ids := document_ids_in(self._copies[key]):
                if key == "history":  # it may quote a document that has gone
                    ids &= {each.id for each in self._context.library.documents()}
                self._context.documents_read |= ids
        return self._copies[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._state)

    def __len__(self) -> int:
        return len(self._state)


class _WatchedLibrary:
    """Any use counts as reading every document, since plain text does not tell where it is from."""

    def __init__(self, context: "Context") -> None:
        self._context, self.was_used = context, False

    def __getattr__(self, name: str) -> Any:
        if not self.was_used:
            self.was_used = True
            self.note_documents()
        return getattr(self._context.library, name)

    def note_documents(self) -> None:
        self._context.documents_read.update(each.id for each in self._context.library.documents())
