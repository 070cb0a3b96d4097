"""The summary itself: written by the language model where that passes review, and quoted otherwise."""

from collections import Counter
from typing import TYPE_CHECKING

from pipeline.answers import prompts
from pipeline.answers.review import review_draft
from pipeline.answers.summaries.selection import key_sentences, spread
from pipeline.answers.writing import Draft
from pipeline.language.scripts import in_language_of
from pipeline.models.llm import LanguageModel, ModelCall, OnText, PromptMessage, prompt_cost
from pipeline.records import Answer, Citation, Passage

if TYPE_CHECKING:
    from pipeline.models.local import Models

_LONGEST_SUMMARY = 3000  # characters
_MOST_HEADINGS = 40
_MOST_TABLES = 5


def summarise(
    query: str, passages: list[Passage], models: "Models", llm: LanguageModel | None, on_text: OnText | None = None
) -> tuple[Answer, str, list[ModelCall]]:
    """`passages` are all of one document's. Returns the summary, how it came about, and any model call."""
    quotes = key_sentences(passages)
    name = passages[0]["source"]
    opening = in_language_of(query, f"Summary of {name}:", f"{name} 요약:")
    lines = [f"• {' '.join(quote['quote'].split())} [{number}]" for number, quote in enumerate(quotes, 1)]
    reason = f"Quoted {len(quotes)} sentences, chosen from the first to the last of {len(passages):,} passages."
    prose = [quote for quote in quotes if not quote["passage"]["row"]]
    draft = _draft(query, prose, llm, on_text) if llm and prose else None
    if draft:
        verdict = review_draft(query, draft, models, summarising=True)
        if verdict["answer"] and _covers(verdict["answer"], draft["passages"]):
            lines, quotes = [verdict["answer"]["response"]], verdict["answer"]["citations"]
            reason = f"The language model summarised passages from start to end. {verdict['reason']}"
        else:
            left_out = "The written summary left out the start, the middle or the end."
            reason += f" {left_out if verdict['answer'] else verdict['reason']}"
            lines += filter(None, [verdict["note"]])
    response = "\n".join([opening, *_tables(query, passages), *lines, *_sections(query, passages)])
    return Answer(response=response, citations=quotes), reason, [draft["call"]] if draft and draft["call"] else []


def _draft(query: str, quotes: list[Citation], llm: LanguageModel, on_text: OnText | None) -> Draft | None:
    """Offers whole passages if they fit, else their key sentences, else fewer of those, still from first to last."""
    sentences: list[Passage] = [{**quote["passage"], "text": quote["quote"]} for quote in quotes]
    whole = [quote["passage"] for quote in quotes]
    system = prompts.SUMMARISE_DOCUMENT.format(language=prompts.language_of(query))
    for offered in (whole, *(spread(sentences, count) for count in range(len(quotes), 2, -1))):
        shown = "".join(prompts.show_passage(number, passage) for number, passage in enumerate(offered, 1))
        messages: list[PromptMessage] = [
            {"role": "system", "content": system},
            {"role": "user", "content": f"{shown}\nQuestion: {prompts.as_data(query)}"},
        ]
        if prompt_cost(messages) <= llm.prompt_limit:
            call = llm.complete("summarise the document", messages, _LONGEST_SUMMARY, on_text)
            kept = {passage["id"] for passage in offered}
            passages = [passage for passage in whole if passage["id"] in kept]
            return Draft(text=call["reply"], declined=False, problem=call["problem"], passages=passages, call=call)
    return None


def _covers(answer: Answer, offered: list[Passage]) -> bool:
    third = {passage["id"]: 3 * index // len(offered) for index, passage in enumerate(offered)}
    return {third[citation["passage"]["id"]] for citation in answer["citations"]} == set(third.values())


def _tables(query: str, passages: list[Passage]) -> list[str]:
    """A table is told by its size and columns, since no few rows stand for it."""
    sizes = Counter((row["table"], ", ".join(row["columns"])) for each in passages if (row := each["row"]))
    return [
        in_language_of(
            query, f"It has a table of {size:,} rows: {columns}.", f"{size:,}행짜리 표가 있습니다: {columns}."
        )
        for (_, columns), size in sizes.most_common(_MOST_TABLES)
        if 2 * sizes.total() > len(passages)
    ]


def _sections(query: str, passages: list[Passage]) -> list[str]:
    headings = list(dict.fromkeys(passage["heading"].split(" › ")[-1] for passage in passages if passage["heading"]))
    listed = "; ".join(spread(headings, _MOST_HEADINGS))
    if len(headings) > _MOST_HEADINGS:
        return [in_language_of(query, f"Among its {len(headings):,} sections: {listed}.", f"주요 목차: {listed}.")]
    return [in_language_of(query, f"Sections: {listed}.", f"목차: {listed}.")] if len(headings) > 2 else []
