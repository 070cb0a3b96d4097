"""The loss of words that no one passage of the run held."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice, pairwise
from typing import cast

from pipeline.chats.choices import Changes, choices_of
from pipeline.chats.records import Turn
from pipeline.errors import LibraryError
from pipeline.evaluation.lost.fates import Fate
from pipeline.evaluation.lost.in_run import EXPIRED, keeping_too
from pipeline.evaluation.lost.losses import AGAIN, Loss, Rerun
from pipeline.evaluation.lost.places import Piece, Place, Words
from pipeline.graph.state import State, parts_of
from pipeline.graph.steps import SEARCH_LOCAL
from pipeline.library.library import Library
from pipeline.library.records import Document
from pipeline.notes import listed, note
from pipeline.records import Passage, Scope
from pipeline.search.library import narrowed
from pipeline.settings import PASSAGE_SIZES, Settings

_MOST_PLACES = 200  # in one document
_KEYWORD_HITS = 20
_NEAR = 0.5  # of the words' letters


class Lookup:
    """The library, as one run saw it."""

    def __init__(self, turn: Turn, fates: Sequence[Fate], library: Library) -> None:
        self._turn, self._library, self._choices = turn, library, choices_of(turn)
        # By their text, since reading a document again gives its passages new ids.
        self._fates = {(each.passage["source"], each.passage["text"]): each for each in reversed(fates)}
        self._seen = {source for source, _ in self._fates}
        self._documents = {each.name: each for each in library.documents()}
        self._chosen = {each.name for each in library.documents(self._choices.scope)}
        self._search = turn.position_of(SEARCH_LOCAL) or 0
        parts = parts_of(cast(State, turn.state_before(self._search)))
        scopes = [narrowed(part, library, self._choices.scope) for part in parts]
        self._searched = {each.name for scope in scopes for each in library.documents(scope) if not each.expired}

    def exactly(self, words: Words) -> Loss | None:
        """Of the place that got furthest. In documents that the run saw nothing of, any place is as good as another."""
        losses: list[Loss] = []
        for name in sorted(self._documents, key=lambda name: (name not in self._searched, name not in self._seen)):
            is_settled = name not in self._seen or name not in self._searched
            if is_settled and any(each.stage != "not_read" for each in losses):
                break
            with suppress(LibraryError):  # it has just been removed
                losses += self._in_document(words, self._documents[name])
        return max(losses, key=lambda each: (any(fate for _, fate in each.pieces), each.progress), default=None)

    def in_other_words(self, words: Words) -> Loss | None:
        meaning = (each for each in self._alike(words) if words.are_meant_by(each["text"]))
        losses = (self._at([Piece(each, None)], is_recut=False) for each in meaning)
        return max(losses, key=lambda each: each.progress, default=None)

    def unread(self, words: Words) -> Loss:
        why = note(
            "No document has these words, as Glassrag read it. If they are in a file, the reader missed them or "
            "read them otherwise."
        )
        if failed := [each.name for each in self._library.failures()]:
            names = ", ".join(failed[:3]) + ", …" * (len(failed) > 3)
            why = listed([why, note("These files could not be read at all: {names}", names=names)])
        nearest = max(self._alike(words), key=lambda each: words.share_in(each["text"]), default=None)
        if nearest is None or words.share_in(nearest["text"]) < _NEAR:
            return Loss("not_read", why)
        return Loss("not_read", why, [(Piece(nearest, None), None)], lacking=words.lacking_in(nearest["text"]))

    def _alike(self, words: Words) -> list[Passage]:
        return self._library.passages(number for number, _ in self._library.keyword_search(words.text, _KEYWORD_HITS))

    def _in_document(self, words: Words, document: Document) -> Iterator[Loss]:
        if words.lacking_in(text := self._library.text(document.name)):
            return
        passages = self._library.document_passages(document.name)
        places = list(islice(words.places_in(passages), _MOST_PLACES))
        seen = {held for name, held in self._fates if name == document.name}
        is_recut = not seen <= {each["text"] for each in passages}
        yield from (self._at(each, is_recut=is_recut) for each in places)
        if not places and words.stand_in(text):
            why = note(
                "They are in {name}, but in no passage: a table of contents and a chart's labels are not searched.",
                name=document.name,
            )
            yield Loss("not_read", why)

    def _at(self, place: Place, *, is_recut: bool) -> Loss:
        passages = [each.passage for each in place]
        document = self._documents[passages[0]["source"]]
        is_newer = datetime.fromisoformat(document.stored_at).timestamp() > self._turn.steps[self._search].started_at
        if is_newer or is_recut:
            why = note("This run did not have their document as it is now: it is new, changed or cut otherwise.")
            loss = Loss("unknown", why, reruns=[AGAIN])
        elif document.name not in self._searched:
            loss = self._outside(document, passages)
        elif len(passages) > 1:
            loss = self._cut(passages)
        else:
            why = note("Their passage was not among the hits by keywords, nor among those by meaning.")
            loss = Loss("not_found", why, reruns=[keeping_too(self._turn, passages)])
        return replace(loss, pieces=[(each, self._fates.get((document.name, each.passage["text"]))) for each in place])

    def _outside(self, document: Document, passages: list[Passage]) -> Loss:
        if document.expired:
            return Loss("outside", EXPIRED)
        if document.name in self._chosen:
            why = note("The question names another file, so only that was searched.")
            return Loss("outside", why, reruns=[keeping_too(self._turn, passages)])
        scope = self._choices.scope | Scope(documents=[*self._choices.scope.get("documents", []), document.name])
        rerun = Rerun(note("Rerun with this document too"), Changes(scope=scope, keep=None, flag=None, web_mode="off"))
        return Loss("outside", note("This run was limited to other documents."), reruns=[rerun])

    def _cut(self, passages: list[Passage]) -> Loss:
        why = note("They run over {count} passages, and each is searched and judged alone.", count=len(passages))
        reruns = [keeping_too(self._turn, passages)]
        if any(_always_part(*pair) for pair in pairwise(passages)):
            fixed = note("A new page, heading or table row starts there, so no passage size would join them.")
            return Loss("cut", listed([why, fixed]), reruns=reruns)
        size, largest = self._choices.tuning.get("passage_size", Settings.passage_size), PASSAGE_SIZES[1]
        # At the largest size, only a cut that falls elsewhere can help.
        return Loss("cut", why, reruns=reruns, passage_size=largest if size < largest else Settings.passage_size)


def _always_part(first: Passage, second: Passage) -> bool:
    is_elsewhere = (first["page"], first["heading"]) != (second["page"], second["heading"])
    return is_elsewhere or bool(first["row"] or second["row"])
