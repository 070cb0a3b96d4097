"""Puts proposed questions to the graph, as a click on them would, except that nothing leaves the machine."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from pipeline.errors import GlassragError
from pipeline.library.records import Document
from pipeline.records import Scope
from pipeline.session import Session
from pipeline.suggestions.proposing import Proposal, propose

PASSAGES_READ = 600  # from a document's start
MOST_TRIES = 10
ENOUGH = 3
PATIENCE_SECONDS = 2.0
SURE = 0.7  # an example should not be a close call


class Search:
    """Works through the tries on a thread of its own, and only while somebody calls `result`.

    Once a question is being asked instead, nobody does, and the models are left to that question.
    """

    def __init__(self, tries: Iterator[str | None]) -> None:
        self._tries = tries
        self._found: list[str] = []
        self._is_over = False
        self._wanted_at = 0.0
        self._working = threading.Lock()

    def result(self) -> list[str] | None:
        """None until the search is over. Calling keeps it going."""
        self._wanted_at = time.monotonic()
        if not self._is_over and self._working.acquire(blocking=False):
            threading.Thread(target=self._work, name="glassrag-suggestions", daemon=True).start()
        return self._found if self._is_over else None

    def _work(self) -> None:
        try:
            for question in self._tries:
                if question:
                    self._found.append(question)
                if len(self._found) == ENOUGH:
                    break
                if time.monotonic() - self._wanted_at > PATIENCE_SECONDS:
                    return
            self._is_over = True
        except Exception as error:  # the welcome does without
            self._is_over = True
            if not isinstance(error, GlassragError):
                logging.getLogger(__name__).exception("Looking for example questions failed")
        finally:
            self._working.release()


def tries(session: Session, documents: Sequence[Document], scope: Scope) -> Iterator[str | None]:
    """One run of the graph for each item: the question if it was answered from where it was proposed, else None."""
    quoting = session.without_language_model()  # nobody has asked for these passages to go to a language model
    proposals = chain.from_iterable(zip_longest(*(_proposals(session, document) for document in documents)))
    for proposal in islice(filter(None, proposals), MOST_TRIES):
        asked = {"query": proposal.question, "scope": scope, "web_mode": "off"}
        reply = session.graph.invoke(
            asked | {"threshold": max(SURE, session.settings.threshold)}, context={"parts": quoting.parts}
        )
        cited = [citation["passage"]["id"] for citation in reply["citations"]]
        is_answered = reply["route"] == "local" and cited and cited[0] in proposal.passage_ids
        yield proposal.question if is_answered and proposal.expected in reply["response"] else None


def _proposals(session: Session, document: Document) -> list[Proposal]:
    first = session.library.first_passage_id(document.id)
    return propose(list(session.library.passages_around(first, 0, PASSAGES_READ).values())) if first else []
