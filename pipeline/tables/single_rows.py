"""The last guard: a question that was searched for, but that only all of a table's rows could answer."""

import re
from collections.abc import Sequence

from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.notes import Note, note
from pipeline.records import Passage, Row
from pipeline.tables.mentions import operations_in

_LONGEST_VALUE = 8  # words; a longer cell is prose, which may well state a figure
_OF_ALL = re.compile(r"(?i)\b(?:are there|do (?:i|we) have)\b|모두|전체|전부")


def why_not_from_rows(question: str, passages: Sequence[Passage], answering: Passage) -> Note | None:
    """A line that declines, where `answering` is one row among others and the question asks about them all."""
    row, operations = answering["row"], operations_in(question)
    if not row or not operations or any(len(cell.split()) > _LONGEST_VALUE for cell in row["cells"]):
        return None
    asked = {each.label for each in operations}
    stated = {each.label for each in operations_in(" | ".join(row["cells"]))}
    in_columns = {each.label for each in operations_in(" | ".join(row["columns"]))}
    if asked - {"count"} and asked - {"count"} <= stated:  # the table's own "Total" row
        return None
    in_translation = is_korean(question) != is_korean(answering["text"])  # so no word can show which row is meant
    if in_translation and asked <= {"count"} | in_columns and not _OF_ALL.search(question):
        return None
    rivals = [
        each["row"]
        for each in passages
        if each["row"] and each["id"] != answering["id"] and each["document_id"] == answering["document_id"]
    ]
    subject = content_stems(question) - content_stems(" ".join(question[each.start : each.end] for each in operations))
    named = subject & _words_in(row)
    if not rivals or (named and not any(named <= _words_in(rival) for rival in rivals)):
        return None
    return note("That takes every row of a table, and I do not guess from a few. Try naming the column to use.")


def _words_in(row: Row) -> set[str]:
    return content_stems(" ".join(row["cells"]))
