"""Replies to "Are you sure?", "Tell me more" and "the second one", from what the last turn cited or offered."""

from collections.abc import Iterable

from pipeline.answers.layout import laid_out
from pipeline.answers.quoting import section_around
from pipeline.language.passages import cite
from pipeline.notes import Language, note, say
from pipeline.planning.last_turn import LastTurn
from pipeline.planning.plans import Request
from pipeline.records import Answer, Citation, Passage, passage_key

_LONGEST = 1500  # characters
_MOST_SOURCES = 3


def revisit_answer(request: Request, last: LastTurn, language: Language) -> Answer:
    """It has no citations where there is nothing to go back to."""
    cited = last.citations()
    passages = _distinct(each["passage"] for each in cited)
    if request["kind"] == "pick":
        chosen = (last.closest() or passages)[request["position"] :][:1]
        return laid_out(
            [cite(each) for each in chosen] or say(note("The last reply offered no such choice."), language)
        )
    if not cited:
        return laid_out(say(note("There is no cited answer to go back to. Ask a question first."), language))
    if request["kind"] == "sure":
        opening = note("I cannot be certain, so here is the source in full, for you to check:")
        return laid_out(say(opening, language), [cite(each) for each in passages[:_MOST_SOURCES]])
    more = _more(cited, last)
    return laid_out(more or say(note("The document has nothing more at that place."), language))


def _more(cited: list[Citation], last: LastTurn) -> list[Citation]:
    """The rest of the section, or else what follows it."""
    first = cited[0]["passage"]
    said = " ".join(" ".join(each["content"] for each in last.history if each["role"] == "assistant").split())
    section = section_around(first, last.library)
    following = last.library.neighbours(section[-1]["id"])[1] if first["origin"] == "local" else None
    onwards = sorted(section, key=lambda each: each["id"] < first["id"])
    chosen: list[Passage] = []
    for passage in [each for each in onwards if not _was_said(each, said)] or filter(None, [following]):
        if not chosen or sum(len(each["text"]) for each in [*chosen, passage]) <= _LONGEST:
            chosen.append(passage)
    return [cite(each) for each in sorted(chosen, key=lambda each: each["id"])]


def _was_said(passage: Passage, said: str) -> bool:
    return " ".join(passage["text"].split()) in said


def _distinct(passages: Iterable[Passage]) -> list[Passage]:
    return list({passage_key(each): each for each in passages}.values())
