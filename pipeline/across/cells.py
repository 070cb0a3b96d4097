"""Asks one question of one document."""

import re
from itertools import accumulate
from typing import NotRequired

from typing_extensions import TypedDict

from pipeline.answers.drafts import write_answer
from pipeline.answers.review import only_seems_to_decline, review_draft
from pipeline.judging.grades import MODEL_DECLINED, Finding, Judge, direct_sentence
from pipeline.language.citation_marks import replace_citations
from pipeline.language.passages import announces, cite, context_for
from pipeline.language.question import Question
from pipeline.library.library import Library
from pipeline.llm.client import LanguageModel
from pipeline.models.local import Models
from pipeline.notes import Note, note
from pipeline.records import Citation, Passage, Scope
from pipeline.search.ranking import fuse, keep_best, rerank_enough

LONGEST = 360  # characters of a quoted answer; the citation has the whole sentences
UNSURE_ODDS = 0.5  # of the threshold's. A search of one document has fewer ways to be misled.
_HITS = 30
_SIFTED, _KEPT = 6, 3  # passages; twice as many for a language model that judges
_CONTENDS = 1.0  # log-odds behind the best; the judge takes five times as long as the sifter over a passage
_NEEDED = 0.3  # for a sentence beside the most direct one
_CLAUSE = re.compile(r"(?s)\S.{20,160}?[,;:](?=\s)|\S.{0,160}(?=\s|\Z)|\S{1,160}")


class Cell(TypedDict):
    """What one document says to one question. `answer` is None where nothing was found, with the `closest` passage.

    With `is_written`, a language model wrote the answer and it passed the review; otherwise it is the source's words.
    """

    answer: str | None
    citations: list[Citation]
    closest: list[Citation]
    confidence: float
    is_unsure: NotRequired[bool]  # the confidence is a little below the threshold
    is_written: NotRequired[bool]
    remark: NotRequired[Note | str]  # why a language model's reply is not the answer
    sent_to: NotRequired[list[str]]  # the hosts that got its passages


def best_passages(
    question: Question,
    document: str,
    library: Library,
    models: Models,
    keyword_weight: float,
    *,
    thoroughly: bool,
) -> list[Passage]:
    """Only a few are read, since a grid has many cells. A document that was chosen is read although it has expired."""
    scope = Scope(documents=[document])
    keyword = dict(library.keyword_search(question.text, _HITS, scope))
    vector = dict(library.vector_search(question, _HITS, scope))
    passages = library.passages(keyword | vector)
    by_keyword, by_vector = ([scores.get(each["id"]) for each in passages] for scores in (keyword, vector))
    candidates = fuse(passages, by_keyword, by_vector, keyword_weight, is_indexing=bool(library.unindexed_count()))
    rerank_enough(question, candidates[: _SIFTED * (1 + thoroughly)], models)
    return keep_best(candidates, _KEPT * (1 + thoroughly))


def quoted_cell(question: Question, passages: list[Passage], judge: Judge, models: Models, threshold: float) -> Cell:
    least = UNSURE_ODDS * threshold / (UNSURE_ODDS * threshold + 1 - threshold)
    contenders = [each for each in passages if each["score"] >= passages[0]["score"] - _CONTENDS]
    grade = judge.grade([question], contenders, least)
    if not grade["success"] and contenders != passages:  # the others are read only after a miss
        contenders = passages
        grade = judge.grade([question], contenders, least)
    cell = Cell(answer=None, citations=[], closest=[], confidence=grade["confidence"])
    if not grade["findings"]:
        return cell
    finding = grade["findings"][0]
    passage = contenders[finding["passage"]]
    if not grade["success"]:
        return cell | {"closest": [cite(passage)]}
    quote = _needed(passage, finding)
    citation = cite(passage, quote) | {"direct": direct_sentence(finding, contenders)}
    cell |= {"answer": _few_words(question, passage, quote, models), "citations": [citation]}
    return cell if grade["confidence"] >= threshold else cell | {"is_unsure": True}


def written_cell(
    question: Question,
    passages: list[Passage],
    quoted: Cell,
    llm: LanguageModel,
    models: Models,
    prompt: str,
    *,
    is_trusted: bool,
) -> Cell:
    """The language model's answer if it passes the review, and else the `quoted` cell."""
    draft = write_answer(question.in_words, passages, llm, None, prompt, LONGEST)
    if is_trusted and draft["declined"] and not only_seems_to_decline(draft, models):
        closest = [cite(each["passage"]) for each in quoted["citations"]] or quoted["closest"]
        return Cell(answer=None, citations=[], closest=closest, confidence=quoted["confidence"], remark=MODEL_DECLINED)
    review = review_draft(question, draft, models)
    if not review["answer"] or any(each["problem"] for each in review["checks"]):
        return quoted | {"remark": review["reason"]}
    written = review["answer"]
    if not is_trusted and not any(
        one["direct"] in each["quote"] for one in quoted["citations"] for each in written["citations"]
    ):
        return quoted | {"remark": note("The written answer is true to its source, but not to the question.")}
    answer = " ".join(replace_citations(written["response"], lambda _: "").split()).replace(" .", ".")
    return Cell(
        answer=answer, citations=written["citations"], closest=[], confidence=quoted["confidence"], is_written=True
    )


def _needed(passage: Passage, finding: Finding) -> str:
    """The most direct sentence, and its neighbours as far as they are needed and fit."""
    text, sentences = passage["text"], finding["sentences"]
    if passage["row"] and len(text) <= LONGEST:
        return text
    first = last = finding["direct"]
    while last + 1 < len(sentences) and announces(text[sentences[last]["start"] : sentences[last]["end"]], passage):
        last += 1
    for at in sorted(range(len(sentences)), key=lambda at: -sentences[at]["needed"]):
        wider = min(first, at), max(last, at)
        if sentences[at]["needed"] >= _NEEDED and sentences[wider[1]]["end"] - sentences[wider[0]]["start"] <= LONGEST:
            first, last = wider
    return text[sentences[first]["start"] : sentences[last]["end"]]


def _few_words(question: Question, passage: Passage, quote: str, models: Models) -> str:
    """Of a long sentence, as contracts have them, the run of clauses that answers most directly."""
    quote = " ".join(quote.split())
    if len(quote) <= LONGEST:
        return quote
    clauses = list(_CLAUSE.finditer(quote))
    (judged,) = models.sifter.read(question, [[each[0] for each in clauses]], [context_for(passage)])
    before = [0.0, *accumulate(judged.direct)]
    runs = [
        (first, last)
        for first in range(len(clauses))
        for last in range(first, len(clauses))
        if clauses[last].end() - clauses[first].start() <= LONGEST
    ]
    first, last = max(runs, key=lambda run: before[run[1] + 1] - before[run[0]])
    return "… " * bool(first) + quote[clauses[first].start() : clauses[last].end()] + " …" * (last + 1 < len(clauses))
