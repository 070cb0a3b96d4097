"""The pieces of a reply, and the last check on its citations."""

from collections.abc import Sequence

from pipeline import notes
from pipeline.answers.grading import Grade, grade_passages
from pipeline.answers.quoting import disagreement, quote_answer, with_disagreement
from pipeline.answers.review import Verdict
from pipeline.graph.state import State
from pipeline.graph.wording import say
from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.records import Answer, Citation, Passage
from pipeline.tables import why_not_from_rows

_WOULD_ANSWER = 0.4  # a mention costs less than an answer, so it needs less confidence


def joined(*paragraphs: str) -> str:
    return "\n\n".join(paragraph.strip() for paragraph in paragraphs if paragraph)


def about_expired(expired: Sequence[Passage], state: State, models: Models) -> list[str]:
    """Only of the documents that would have answered."""
    matching = (each for each in expired if grade_passages(state["question"], [each], models, _WOULD_ANSWER)["success"])
    days = {passage["source"]: passage["valid_until"] for passage in matching}
    return [say("expired", state["query"], source=source, day=day) for source, day in days.items()]


def about_miss(state: State, evidence: Grade, library: Library) -> list[str]:
    """Why the latest search gave no answer. Empty where the web gave nothing, since `web_problem` says why."""
    if evidence["success"]:
        return [say("set aside", state["query"])]
    if "web_status" in state and state["web_status"] != "not tried":
        return [] if state.get("web_problem") else [say("not on the web", state["query"])]
    if not library.passage_count():
        return [say("empty library", state["query"])]
    is_scoped = any((state.get("scope") or {}).values())
    # A resolved follow-up may hold a document's words, and a refusal is kept when that document is erased.
    why = [evidence["reason"]] if state["question"] == state["query"] else []
    return [say("not in scope" if is_scoped else "not in documents", state["query"]), *why]


def about_table(state: State, evidence: Grade) -> str | None:
    """Why a row that seems to answer must not be quoted: the question is about all the rows."""
    if not evidence["success"]:
        return None
    passages, findings = state["passages"], evidence["findings"]
    why = why_not_from_rows(state["question"], passages, passages[findings[0]["passage"] if findings else 0])
    return notes.say(why, notes.language_of(state["query"])) if why else None


def to_write_from(state: State) -> list[Passage]:
    """The grade's winner first, and nothing from a source that contradicts it, which is quoted afterwards."""
    passages, evidence = state["passages"], state["evidence"]
    winner = passages[evidence["findings"][0]["passage"]] if evidence["findings"] else None
    other = disagreement(state["question"], passages, evidence)
    usable = (each for each in passages if not other or each["source"] != other[1]["source"])
    return sorted(usable, key=lambda each: each is not winner)


def from_verdict(verdict: Verdict, state: State, models: Models) -> tuple[Answer, str]:
    """The written answer if it passed its review, else quotations and a line that says why."""
    written, asked = verdict["answer"], (state["question"], state["passages"], state["evidence"])
    if written is None:
        return quote_answer(*asked, models), verdict["note"]
    return with_disagreement(written, disagreement(*asked)), ""


def unverified(citations: Sequence[Citation], library: Library, *, required: bool = False) -> str | None:
    """What is wrong with the citations, or None. A document can be removed or edited while a question is running."""
    if required and not citations:
        return "The answer cites nothing."
    local = [citation["passage"]["id"] for citation in citations if citation["passage"]["origin"] == "local"]
    stored = {passage["id"] for passage in library.passages(local)}
    for number, citation in enumerate(citations, 1):
        passage = citation["passage"]
        if not citation["quote"] or citation["quote"] not in passage["text"]:
            return f"Quotation {number} does not stand word for word in its passage."
        if passage["origin"] == "local" and passage["id"] not in stored:
            return f"The passage behind quotation {number} has just been removed from the library."
    return None
