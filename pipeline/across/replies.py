"""The chat's replies that go over many documents. Each says how many it covers, and names every one."""

from collections.abc import Mapping, Sequence

from pipeline.across.cells import Cell
from pipeline.across.finding import Found, excerpt
from pipeline.answers.layout import name_of, shown
from pipeline.language.passages import cite
from pipeline.library.view import LibraryView
from pipeline.notes import Language, Note, counted, note, say
from pipeline.records import Answer, Citation

MOST_QUOTED = 20  # documents that mention something; the rest are only named
_UNSURE = note("(unsure: check the source)")
_REACH = 110  # characters on either side of a mention


def answer_of_each(cells: Mapping[str, Cell], language: Language) -> Answer:
    """`cells` are by their documents' names. Nothing has checked whether a cell says yes or no, so the reply warns."""
    silent = [name for name, cell in cells.items() if not cell["answer"]]
    opening = note(
        "Documents read: {read:,}. With something on the matter: {found:,}. With nothing found: {silent:,}. "
        "Below is what each says. Being listed does not mean “yes”.",
        read=len(cells),
        found=len(cells) - len(silent),
        silent=len(silent),
    )
    paragraphs, citations = [say(opening, language)], list[Citation]()
    for cell in cells.values():
        if cell["answer"]:
            marks = "".join(f"[{len(citations) + number}]" for number in range(1, len(cell["citations"]) + 1))
            doubt = f" {say(_UNSURE, language)}" if cell.get("is_unsure") else ""
            name = shown(name_of(cell["citations"][0]["passage"]))
            paragraphs.append(f"{name}\n{shown(cell['answer'])} {marks}{doubt}")
            citations += cell["citations"]
    if silent:
        paragraphs.append(say(note("I found no clear answer in: {names}", names=shown(", ".join(silent))), language))
    return Answer(response="\n\n".join(paragraphs), citations=citations)


def answer_of_mentions(
    subject: str, found: Sequence[Found], apart: Sequence[Found], total: int, library: LibraryView, language: Language
) -> Answer:
    """`apart` are further documents, which have the subject's words in one passage but not in a row."""
    counts = {"subject": shown(subject), "found": len(found), "total": total}
    paragraphs = [say(note("Documents that mention “{subject}”: {found:,} of {total:,}.", **counts), language)]
    citations: list[Citation] = []
    for each in found[:MOST_QUOTED]:
        for passage in library.passages([each.hits[0].passage_id]):
            span, text = each.hits[0].spans[0], passage["text"]
            start, end = excerpt(passage, span, _REACH)
            citations.append(cite(passage, text[start:end]) | {"direct": text[slice(*span)]})
            quote = "… " * bool(start) + shown(text[start:end]) + " …" * (end < len(text))
            paragraphs.append(f"{shown(name_of(passage))}\n{say(_times(each), language)}: {quote} [{len(citations)}]")
    paragraphs.append(
        "\n".join(f"{shown(each.document.name)}: {say(_times(each), language)}" for each in found[MOST_QUOTED:])
    )
    paragraphs.append(say(held_apart(apart), language) if apart else "")
    return Answer(response="\n\n".join(filter(None, paragraphs)), citations=citations)


def held_apart(found: Sequence[Found]) -> Note:
    names = shown(", ".join(each.document.name for each in found))
    return note("These have the words near each other, but not in a row: {names}", names=names)


def _times(found: Found) -> Note:
    times = counted("{count:,} hit", "{count:,} hits", found.count)
    return note("{name} (expired)", name=times) if found.document.expired else times
