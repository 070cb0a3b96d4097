"""The last guard: a question that was searched for, but that only all of a table's rows could answer."""

import re
from collections.abc import Sequence

from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.notes import Note, note
from pipeline.records import Passage, Row
from pipeline.tables import grammar
from pipeline.tables.columns import is_number
from pipeline.tables.spelling import spaced

_LONGEST_VALUE = 8  # words; a longer cell is prose, which may well state a figure
_OF_ALL = re.compile(r"(?i)\b(?:are there|do (?:i|we) have)\b|모두|전체|전부")


def why_not_from_rows(question: str, passages: Sequence[Passage], answering: Passage) -> Note | None:
    """Declines where `answering` is one row among others and the question asks about them all."""
    row, asked = answering["row"], _operations_in(question)
    if not row or not asked or any(len(cell.split()) > _LONGEST_VALUE and "://" not in cell for cell in row["cells"]):
        return None
    labels = set(asked.values())
    if "count" not in labels and not any(map(is_number, row["cells"])):
        return None  # "the best way", of a table with nothing to rank
    if labels - {"count"} and labels - {"count"} <= set(_operations_in(" | ".join(row["cells"])).values()):
        return None  # the table's own "Total" row
    in_columns = set(_operations_in(" | ".join(map(spaced, row["columns"]))).values())
    in_translation = is_korean(question) != is_korean(answering["text"])  # so no word can show which row is meant
    if in_translation and labels <= {"count"} | in_columns and not _OF_ALL.search(question):
        return None
    rivals = [
        each["row"]
        for each in passages
        if each["row"]
        and each["id"] != answering["id"]
        and (each["document_id"], each["row"]["table"]) == (answering["document_id"], row["table"])
    ]
    named = (content_stems(question) - content_stems(" ".join(asked))) & _words_in(row)
    if not rivals or (named and not any(named <= _words_in(rival) for rival in rivals)):
        return None
    return note("That takes every row of a table, and I do not guess from a few. Try naming the column to use.")


def _operations_in(text: str) -> dict[str, str]:
    """By their words. A comparative is about the rows that it names, not all of them."""
    found = {at[0]: term.label for term, at in grammar.terms_in(text) if term.kind in ("operation", "order")}
    found |= dict.fromkeys(grammar.OTHER_SUPERLATIVE.findall(text), "either") | found
    return {
        words: label for words, label in found.items() if not re.search(r"(?i)er$|^(?:more|less|how much|더)", words)
    }


def _words_in(row: Row) -> set[str]:
    return content_stems(" ".join(row["cells"]))
