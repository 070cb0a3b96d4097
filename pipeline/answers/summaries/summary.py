"""The summary itself: quoted, and also written where a language model is set."""

from collections import Counter

from pipeline.answers import packing, prompts
from pipeline.answers.direct import numbered
from pipeline.answers.layout import shown
from pipeline.answers.summaries.selection import key_sentences, spread
from pipeline.language.passages import heading_of
from pipeline.library.records import Document
from pipeline.llm.client import Draft, LanguageModel, OnText, prompt_cost
from pipeline.notes import Language, Note, language_of, note, say
from pipeline.records import Answer, Citation, Passage

_LONGEST_SUMMARY = 3000  # characters
_MOST_HEADINGS = 40
_MOST_TABLES = 5
_MOST_CHOICES = 10


def why_no_summary(documents: list[Document], language: Language) -> str | None:
    """`documents` are those that may be meant."""
    if len(documents) > 1:
        asking = say(note("Which document shall I summarise?"), language)
        return f"{asking}\n{numbered(documents, _MOST_CHOICES, language)}"
    if not documents or not documents[0].passages:
        return say(note("There is no such document to summarise. Upload it first."), language)
    if (document := documents[0]).expired:
        expired = note(
            "{name} expired on {day}, so I do not answer from it.", name=document.name, day=document.valid_until
        )
        return say(expired, language)
    return None


def propose_summary(
    query: str, passages: list[Passage], llm: LanguageModel | None, on_text: OnText, prompt: str
) -> tuple[Answer, Draft | None]:
    """`passages` are all of one document's. Gives the quoted summary, and any written one, which is not yet checked."""
    quotes, language = key_sentences(passages), language_of(query)
    lines = [f"• {' '.join(shown(quote['quote']).split())} [{number}]" for number, quote in enumerate(quotes, 1)]
    told: list[Note | str] = [_opening(passages[0]), *_tables(passages), *lines, *_sections(passages)]
    prose = [quote for quote in quotes if not quote["passage"]["row"]]
    draft = _draft(query, prose, llm, on_text, prompt) if llm and prose else None
    return Answer(response="\n".join(say(each, language) for each in told), citations=quotes), draft


def written_summary(checked: Answer, draft: Draft, language: Language) -> Answer | None:
    """None if it leaves out a third of the document."""
    if not _covers(checked, draft["passages"]):
        return None
    response = f"{say(_opening(draft['passages'][0]), language)}\n{checked['response']}"
    return Answer(response=response, citations=checked["citations"])


def _opening(passage: Passage) -> Note:
    return note("Summary of {name}:", name=passage["source"])


def _draft(query: str, quotes: list[Citation], llm: LanguageModel, on_text: OnText, prompt: str) -> Draft | None:
    """Offers whole passages if they fit, else their key sentences, else fewer of those, still from first to last."""
    sentences: list[Passage] = [{**quote["passage"], "text": quote["quote"]} for quote in quotes]
    whole = [quote["passage"] for quote in quotes]
    for offered in (whole, *(spread(sentences, count) for count in range(len(quotes), 2, -1))):
        messages = prompts.asking(query, prompt, packing.shown(offered))
        if prompt_cost(messages) <= llm.prompt_limit:
            call = llm.complete("summarise the document", messages, _LONGEST_SUMMARY, on_text, quoting=offered)
            by_id = {passage["id"]: passage for passage in whole}
            passages = [by_id[passage["id"]] for passage in offered]  # numbered as the model saw them
            return Draft(text=call["reply"], declined=False, problem=call["problem"], passages=passages, call=call)
    return None


def _covers(answer: Answer, offered: list[Passage]) -> bool:
    third = {passage["id"]: 3 * index // len(offered) for index, passage in enumerate(offered)}
    return {third[citation["passage"]["id"]] for citation in answer["citations"]} == set(third.values())


def _tables(passages: list[Passage]) -> list[Note]:
    """A table is told by its size and columns, since no few rows stand for it."""
    sizes = Counter((row["table"], ", ".join(row["columns"])) for each in passages if (row := each["row"]))
    return [
        note("It has a table of {size:,} rows: {columns}.", size=size, columns=columns)
        for (_, columns), size in sizes.most_common(_MOST_TABLES)
        if 2 * sizes.total() > len(passages)
    ]


def _sections(passages: list[Passage]) -> list[Note]:
    headings = list(dict.fromkeys(filter(None, map(heading_of, passages))))
    listed = "; ".join(spread(headings, _MOST_HEADINGS))
    if len(headings) > _MOST_HEADINGS:
        return [note("Among its {count:,} sections: {listed}.", count=len(headings), listed=listed)]
    return [note("Sections: {listed}.", listed=listed)] if len(headings) > 2 else []
