"""Puts proposed questions to the graph, as a click on them would, except that nothing leaves the machine."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from pipeline.library.records import Document
from pipeline.records import Scope
from pipeline.session import Session
from pipeline.suggestions.proposing import Proposal, propose

PASSAGES_READ = 600  # from a document's start
MOST_TRIES = 10
SURE = 0.7  # an example should not be a close call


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
