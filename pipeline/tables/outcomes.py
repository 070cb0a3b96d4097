"""What a table question ends in: an answer, or a decline that names its cause."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.library.library import Library
from pipeline.notes import Language, Note, note, say
from pipeline.records import PATH_SEPARATOR, Citation
from pipeline.tables.computing import Result
from pipeline.tables.loading import hidden_rows
from pipeline.tables.sheet import Sheet
from pipeline.tables.wording import Reply, reading_of


@dataclass(frozen=True)
class Outcome:
    """Without citations it declines or asks back. `question` stands alone, for the next follow-up."""

    response: str
    citations: list[Citation]
    reading: Note
    question: str
    document_ids: list[int]


def answered(
    results: Sequence[Result], question: str, library: Library, language: Language, remarks: Sequence[Note] = ()
) -> Outcome:
    reply = Reply(language)
    for result in results:
        reply.add(result)
        for warning in hidden_rows(library, result.sheet.table):
            reply.remark(warning.message)
    for remark in remarks:
        reply.remark(remark)
    documents = sorted({each.sheet.table.document_id for each in results})
    return Outcome(reply.response, reply.citations, reading_of(results[0]), question, documents)


def declined(sheets: Sequence[Sheet], why: Note, question: str, language: Language) -> Outcome:
    titles = "; ".join(map(_as_known_to_its_reader, sheets))
    reading = note("{why} I do not guess, so nothing was computed from {tables}.", why=why, tables=titles)
    return Outcome(say(reading, language), [], reading, question, sorted({each.table.document_id for each in sheets}))


def _as_known_to_its_reader(sheet: Sheet) -> str:
    """Nobody counts the tables of a printed document, so one is told by its page and what it stands under."""
    first = sheet.passages[0]
    if not first["page"]:
        return sheet.title
    return ", ".join(filter(None, (first["source"], first["location"], first["heading"].rpartition(PATH_SEPARATOR)[2])))
