"""Replies to "Are you sure?", "Tell me more", "the second one" and "shorter", from the last turn."""

from pipeline.answers.direct import NEEDS_A_MODEL
from pipeline.answers.layout import laid_out, shown
from pipeline.answers.quoting import YOUR_CHOICE, section_around, whole_of
from pipeline.answers.rewriting import rewritten
from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, question_of, uncited
from pipeline.language.passages import cite, sentences_of
from pipeline.language.question import Question
from pipeline.notes import language_of, note, say
from pipeline.planning.last_turn import LastTurn
from pipeline.records import Answer, Passage, passage_key
from pipeline.search.library import search_library
from pipeline.search.ranking import NEAR

_LONGEST = 1500  # characters
_MOST_SOURCES = 3
_SEARCHED = 10  # passages
_NO_ANSWER_YET = note("There is no cited answer to go back to. Ask a question first.")


def revisit(state: State, context: Context) -> Update:
    """Goes back to the last answer: its source, more of it, a choice that it offered, or other words for it."""
    last = LastTurn.of(state.get("history") or [], context.library, state.get("scope"))
    if state["request"]["kind"] == "rewrite":
        return _rewrite(state["query"], last, context)
    given = _from_the_sources(state, last, context)
    return {**given, "route": given["citations"][0]["passage"]["origin"] if given["citations"] else "none"}


def _from_the_sources(state: State, last: LastTurn, context: Context) -> Answer:
    """It has no citations where there is nothing to go back to."""
    request, language = state["request"], language_of(state["query"])
    cited = list({passage_key(each["passage"]): each["passage"] for each in last.citations()}.values())
    if request["kind"] == "pick":
        if chosen := last.closest()[request["position"] :][:1]:
            return laid_out(whole_of(chosen[0], last.library), say(YOUR_CHOICE, language))
        chosen = cited[request["position"] :][:1]
        return laid_out(list(map(cite, chosen)) or say(note("The last reply offered no such choice."), language))
    if not cited and last.closest():
        opening = note("I found no clear answer, but I may have missed one. These passages came closest:")
        return laid_out(say(opening, language), list(map(cite, last.closest())))
    if not cited:
        return laid_out(say(_NO_ANSWER_YET, language))
    if request["kind"] == "sure":
        opening = note("I cannot be certain, so here is the source in full, for you to check:")
        return laid_out(say(opening, language), list(map(cite, cited[:_MOST_SOURCES])))
    more = _more(question_of(state), cited[0], last, context)
    return laid_out(list(map(cite, more)) or say(note("I found nothing more on that subject."), language))


def _rewrite(wish: str, last: LastTurn, context: Context) -> Update:
    """A draft for the review, or the reason why there can be none."""
    citations, llm = last.citations(), context.llm
    is_whole = citations and len(citations) == len(last.reply.get("citations", citations))  # no source has gone
    if not (llm and is_whole):
        why = _NO_ANSWER_YET if llm else NEEDS_A_MODEL
        return uncited(say(why, language_of(wish)))
    # Of a bare history, the citations were found again, and its numbers may not be theirs.
    answer = Answer(response=last.reply["content"], citations=citations)
    answer = answer if "citations" in last.reply else laid_out(citations)
    draft = rewritten(wish, answer, llm, context.show_draft, context.prompt("rewrite_prompt"))
    return {"proposal": answer, "draft": draft, "web_status": "not allowed"}


def _more(question: Question, cited: Passage, last: LastTurn, context: Context) -> list[Passage]:
    """The rest of the section, or else the best other passage on the subject."""
    said = " ".join(" ".join(each["content"] for each in last.history if each["role"] == "assistant").split())
    onwards = sorted(section_around(cited, last.library), key=lambda each: each["id"] < cited["id"])
    chosen: list[Passage] = []
    for passage in (each for each in onwards if not _was_said(each, said)):
        if not chosen or sum(len(each["text"]) for each in [*chosen, passage]) <= _LONGEST:
            chosen.append(passage)
    if chosen or cited["origin"] == "web":
        return sorted(chosen, key=lambda each: each["id"])
    found = search_library(
        question, last.library, context.models, last.scope, _SEARCHED, options=context.search_options
    )
    return [each for each in found.kept if each["score"] >= NEAR and not _was_said(each, said)][:1]


def _was_said(passage: Passage, said: str) -> bool:
    """A reply shows a heading apart, and puts citation numbers between sentences."""
    return all(" ".join(shown(each).split()) in said for each in sentences_of(passage))
