"""The nodes that go over many documents: a map and a reduce that ask each of them, and finding every mention."""

from pipeline.across import finding, replies
from pipeline.across.cells import best_passages, quoted_cell, written_cell
from pipeline.errors import QuestionError
from pipeline.graph.context import Context
from pipeline.graph.reviewing import unverified
from pipeline.graph.state import Asked, State, Update, off_the_web, parts_of, unless_empty, with_caveats
from pipeline.library.records import Document
from pipeline.llm.trial import may_judge
from pipeline.notes import Note, counted, language_of, note
from pipeline.outgoing import heed_stop

MOST_ASKED = 40  # documents, for one message; a grid takes more
_HITS = 1000
_STAYS_LOCAL = off_the_web(note("The web was not searched, because the question is about your documents."))


def choose_documents(state: State, context: Context) -> Update:
    """Lists the documents that will each be asked."""
    every = context.library.documents(state.get("scope"))
    current, caveats = [each for each in every if not each.expired], list[Note]()
    if not current:
        raise QuestionError(note("There is no document to ask. Add some to the library first."))
    if expired := len(every) - len(current):
        caveats.append(note("Expired documents, which were not read: {count:,}.", count=expired))
    if len(current) > MOST_ASKED:
        too_many = note(
            "Only the {read:,} best matching of your {total:,} documents were read. The Grid page can ask them all.",
            read=MOST_ASKED,
            total=len(current),
        )
        current, caveats = _best_matching(current, state, context), [*caveats, too_many]
    reason = counted("{count:,} document is asked.", "{count:,} documents are each asked by themselves.", len(current))
    return {"chosen": [each.name for each in current], "reason": reason, **_STAYS_LOCAL} | unless_empty(caveats=caveats)


def ask_document(state: State, context: Context) -> Update:
    """Asks one document: reads its few best passages, and picks the words that answer."""
    heed_stop()
    question, name, llm = parts_of(state)[0], state["document"], context.llm
    is_trusted = bool(llm and may_judge(context.settings))
    weight = context.settings.keyword_weight
    passages = best_passages(question, name, context.library, context.models, weight, thoroughly=is_trusted)
    cell = quoted_cell(question, passages, context.local_judge, context.models, context.threshold(state))
    # A model that is not trusted to judge only rewords what was found.
    offered = passages if is_trusted else [each["passage"] for each in cell["citations"]]
    if llm and offered:
        cell = written_cell(
            question, offered, cell, llm, context.models, context.prompt("cell_prompt"), is_trusted=is_trusted
        )
    return {"cells": [Asked(document=name, question=question.text, cell=cell, passages=passages)]}


def gather_answers(state: State, context: Context) -> Update:
    """Puts the documents' answers together, and counts those that gave none."""
    cells = {each["document"]: each["cell"] for each in state["cells"]}
    for name, cell in cells.items():
        if cell["answer"] and unverified(cell["citations"], context.library):
            cells[name] = cell | {"answer": None}
    answer = replies.answer_of_each(cells, language_of(state["query"]))
    if not answer["citations"]:
        none = note("Documents that were each asked: {count:,}. None gave an answer by itself.", count=len(cells))
        return {"reason": none, "caveats": [none]}
    return {**answer, "response": with_caveats(answer["response"], state), "route": "local"}


def find_mentions(state: State, context: Context) -> Update:
    """Lists every document whose text has the words, with how often."""
    library, scope, subject = context.library, state.get("scope"), state["parts"][0]
    is_quoted = subject[0] in '"“' and subject[-1] in '"”'
    pattern = finding.phrase(subject) if is_quoted else finding.words_in_a_row(subject)
    found = finding.find_all([pattern], library, scope)
    apart = []
    if not is_quoted and len(words := finding.each_word(subject)) > 1:
        listed = {each.document.id for each in found}
        apart = [each for each in finding.find_all(words, library, scope) if each.document.id not in listed]
    subject, total = subject.strip('"“”'), len(library.documents(scope))
    if not found:
        none = note("No document has the words “{subject}” as they stand, so I searched by meaning.", subject=subject)
        return {"reason": none, "caveats": [none, replies.held_apart(apart)] if apart else [none], **_STAYS_LOCAL}
    answer = replies.answer_of_mentions(subject, found, apart, total, library, language_of(state["query"]))
    return {**answer, "route": "local", "document_ids": [each.document.id for each in [*found, *apart]]}


def _best_matching(documents: list[Document], state: State, context: Context) -> list[Document]:
    """For the whole message, which says what kind of document is meant."""
    hits = context.library.vector_search(state["question"], _HITS, state.get("scope"), expired=False)
    passages = context.library.passages(dict(hits))
    ranks = {each["document_id"]: rank for rank, each in reversed(list(enumerate(passages)))}  # of its best passage
    best = {each.id for each in sorted(documents, key=lambda each: ranks.get(each.id, _HITS))[:MOST_ASKED]}
    return [each for each in documents if each.id in best]
