"""Keeps the passage ids that chats hold meaningful after their document has been read again."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from pipeline.language.sentences import sentence_spans
from pipeline.records import Passage

# How much of a former passage is left: nothing for certain, all its sentences, or the very same text.
CHANGED, RECUT, SAME = 0, 1, 2
_OPENING = 40  # characters; a long sentence may now be cut in two


def formers(connection: sqlite3.Connection, document_id: int) -> list[sqlite3.Row]:
    return connection.execute(
        "SELECT f.* FROM former_passages f JOIN passages p ON p.id = f.passage_id WHERE document_id = ?", [document_id]
    ).fetchall()


def link(
    connection: sqlite3.Connection, old: Sequence[Passage], new: Sequence[Passage], earlier: Iterable[sqlite3.Row]
) -> None:
    """`earlier` are the links that led to the old passages."""
    by_text = {each["text"]: each["id"] for each in new}
    by_place = {(each["location"], each["text"]): each["id"] for each in new}
    by_sentence = {sentence: each["id"] for each in new if not each["row"] for sentence in _sentences(each["text"])}

    def successor(passage: Passage) -> tuple[int, int]:
        if same := by_place.get((passage["location"], passage["text"])) or by_text.get(passage["text"]):
            return same, SAME
        holders = [by_sentence.get(sentence, 0) for sentence in _sentences(passage["text"])]
        return (holders[0], RECUT) if holders and all(holders) else (new[0]["id"], CHANGED)

    links = {passage["id"]: successor(passage) for passage in old}
    for each in earlier:
        passage_id, likeness = links[each["passage_id"]]
        links[each["id"]] = passage_id, min(likeness, each["likeness"])
    connection.executemany("INSERT INTO former_passages VALUES (?, ?, ?)", [(key, *to) for key, to in links.items()])


def of(connection: sqlite3.Connection, ids: Sequence[int], likeness: int) -> dict[int, int]:
    """The present ids for those former ones that have at least this likeness."""
    rows = connection.execute(
        "SELECT id, passage_id FROM former_passages WHERE id IN (SELECT value FROM json_each(?)) AND likeness >= ?",
        [json.dumps(ids), likeness],
    )
    return dict(map(tuple, rows))


def holding(connection: sqlite3.Connection, former_id: int, quote: str) -> int | None:
    """Of the passages that hold the quotation's first words, the nearest to where the former passage went."""
    found = connection.execute(
        """SELECT p.id FROM former_passages f JOIN passages near ON near.id = f.passage_id
           JOIN passages p ON p.document_id = near.document_id
           WHERE f.id = ? AND instr(p.text, ?) ORDER BY abs(p.id - near.id) LIMIT 1""",
        [former_id, next((quote[start:end][:_OPENING] for start, end in sentence_spans(quote)), quote)],
    ).fetchone()
    return found["id"] if found else None


def _sentences(text: str) -> list[str]:
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]
