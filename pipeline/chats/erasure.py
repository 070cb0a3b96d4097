"""Takes a removed document's text out of chats and traces.

Passages carry their document's id, so they can be blanked one by one. Prompts, drafts, histories and resolved questions
are free text, so in a turn where the document may have reached them, only the keys known to be safe stay.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pipeline.chats.records import Step, Turn, Values
from pipeline.chats.rows import end_turn, read_turn, write_turn
from pipeline.graph.steps import STEPS, type_of
from pipeline.notes import language_of, note, say
from pipeline.records import Passage, document_ids_in

ERASED = "[erased]"
ERASED_ANSWER = note("This answer was erased, because it quoted a document that has been removed.")
REMOVED_MEANWHILE = say(note("A document that this run had read was removed, so the run was stopped. Ask again."))

_TYPED_KEYS = frozenset({"query", "scope", "web_mode", "threshold", "tuning", "picked", "forced_flag"})
_PASSAGE_KEYS = frozenset({"documents", "passages", "candidates", "citations"})
_SAFE_KEYS = _TYPED_KEYS | _PASSAGE_KEYS | {"success_flag", "web_status", "route", "document_ids", "misses", "source"}
_SAFE_IN_OWN_NODES = _PASSAGE_KEYS | {"success_flag", "web_status", "route"}
_REPLY_KEYS = frozenset({"response", "proposal", "draft", "caveats", "misses", "web_problem", "citations", "value"})


def note_documents(connection: sqlite3.Connection, turn: Turn, first_step: int = 0) -> bool:
    """Records whose text the turn holds. False if one of those documents is gone: the turn must not be saved.

    The steps before `first_step` have been noted already.
    """
    quoted = _quoted(turn)
    seen = quoted | document_ids_in([[step.update for step in turn.steps[first_step:]], turn.edits])
    seen |= _read_by_own_code(turn.steps[first_step:])
    if _failed_in_own_graph(turn):
        seen |= {document_id for (document_id,) in connection.execute("SELECT id FROM documents")}
    if first_step:
        noted = connection.execute("SELECT document_id FROM turn_documents WHERE turn_id = ?", (turn.id,))
        seen |= {document_id for (document_id,) in noted}
    if any(not connection.execute("SELECT 1 FROM documents WHERE id = ?", (each,)).fetchone() for each in seen):
        return False
    connection.execute("DELETE FROM turn_documents WHERE turn_id = ?", (turn.id,))
    connection.executemany("INSERT INTO turn_documents VALUES (?, ?, ?)", [(turn.id, d, d in quoted) for d in seen])
    return True


def keep_quotations(connection: sqlite3.Connection, document_id: int) -> None:
    """The text stays, but the turns are marked, so that a rerun or a resumed pause starts afresh."""
    for turn_id in _affected(connection, document_id):
        connection.execute("UPDATE turns SET removal = coalesce(removal, 'kept') WHERE id = ?", (turn_id,))


def erase_quotations(connection: sqlite3.Connection, document_id: int) -> None:
    for turn_id, in_history in _affected(connection, document_id).items():
        if turn := read_turn(connection, turn_id):
            write_turn(connection, _erased(turn, document_id, in_history))


def _affected(connection: sqlite3.Connection, document_id: int) -> dict[int, bool]:
    """The turns that saw the document, and whether an earlier answer brought it in. Running ones are stopped."""
    saw = connection.execute("SELECT turn_id FROM turn_documents WHERE document_id = ?", (document_id,))
    affected = {turn_id: False for (turn_id,) in saw}
    followed = connection.execute(
        """SELECT later.id FROM turns AS later JOIN (
            SELECT chat_id, min(id) AS first FROM turns JOIN turn_documents ON turn_id = id
            WHERE document_id = ? AND quoted GROUP BY chat_id
        ) USING (chat_id) WHERE later.id > first""",
        (document_id,),
    )
    affected |= {turn_id: True for (turn_id,) in followed}
    affected |= dict.fromkeys(_doubtful_histories(connection, document_id), True)
    for (turn_id,) in connection.execute("SELECT id FROM turns WHERE status = 'running'").fetchall():
        if turn_id in affected:
            end_turn(connection, turn_id, "stopped", REMOVED_MEANWHILE)
    return affected


def _doubtful_histories(connection: sqlite3.Connection, document_id: int) -> Iterator[int]:
    """A program sends its own history. That is clear only if it repeats stored runs that did not quote the document."""
    runs = connection.execute(
        """SELECT turns.id, query, response, coalesce(json_extract(input, '$.history'), '[]'),
            EXISTS (SELECT 1 FROM turn_documents WHERE turn_id = turns.id AND document_id = ? AND quoted)
        FROM chats JOIN turns ON chat_id = chats.id WHERE client IS NOT NULL ORDER BY turns.id""",
        (document_id,),
    )
    clear: set[tuple[str, ...]] = {()}
    for turn_id, query, response, stored, quoted in runs:
        history = json.loads(stored)
        if document_id in document_ids_in(history) or any(
            tuple(each["content"].split()) not in clear for each in history
        ):
            yield turn_id
        elif not quoted:
            clear |= {tuple(query.split()), tuple(response.split())}


def _erased(turn: Turn, document_id: int, in_history: bool) -> Turn:
    quoted = document_id in _quoted(turn)
    kept = [[value for key, value in step.update.items() if key != "candidates"] for step in turn.steps]
    rewritten = any(_is_rewritten(turn.query, step.update) for step in turn.steps)
    read = document_ids_in([kept, turn.edits]) | _read_whole(turn) | _read_by_own_code(turn.steps)
    has_failed = _failed_in_own_graph(turn)
    if quoted or in_history or rewritten or has_failed or document_id in read:
        turn = replace(
            turn,
            input={key: value for key, value in turn.input.items() if key in _TYPED_KEYS},
            steps=[_without_free_text(step, quoted, rewritten) for step in turn.steps],
            error=ERASED if has_failed else turn.error,
            pause=turn.pause and replace(turn.pause, query=turn.pause.query and turn.query, reason=""),
        )
    turn = replace(turn, closest=[each for each in turn.closest if each["passage"]["document_id"] != document_id])
    if quoted or document_id in document_ids_in(turn.computed):
        turn = replace(turn, computed={})
    if quoted:
        turn = replace(turn, response=say(ERASED_ANSWER, language_of(turn.query)), citations=[])
    steps = [replace(step, update=_blanked(step.update, document_id)) for step in turn.steps]
    return replace(turn, steps=steps, edits=_blanked(turn.edits, document_id), removal="erased")


def _is_rewritten(query: str, update: Values) -> bool:
    """Whether more than the user's own message was searched for."""
    return (
        update.get("question", query) != query
        or "parts" in update
        or bool((update.get("request") or {}).get("earlier"))
    )


def _without_free_text(step: Step, quoted: bool, rewritten: bool) -> Step:
    safe = set(_SAFE_KEYS if step.node in STEPS else _SAFE_IN_OWN_NODES) | {"documents_read"}
    if quoted:
        safe -= {"citations"}
    else:
        safe |= {"response"}
    if not rewritten:
        safe |= set(type_of(step.node).textless)
    update = {key: value for key, value in step.update.items() if key in safe}
    if "disclosures" in step.update and "disclosures" not in safe:
        update["disclosures"] = [each | {"sent": ERASED} for each in step.update["disclosures"]]
    branch = step.branch and step.branch.copy()
    if branch:
        branch["read"] = {
            key: value if key in _SAFE_KEYS or not value else ERASED for key, value in branch["read"].items()
        }
    return replace(step, update=update, branch=branch, error=step.error and ERASED)


def _blanked(value: Any, document_id: int) -> Any:
    if isinstance(value, list):
        return [_blanked(each, document_id) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("document_id") == document_id:
        emptied = {key: "" for key in ("title", "heading", "location", "subject", "lead_in", "url") if key in value}
        if "origin" in value:  # a node of the user's own may have added to a passage
            value = {key: each for key, each in value.items() if key in Passage.__annotations__}
        return value | emptied | {"text": ERASED, "row": None}
    return {key: _blanked(each, document_id) for key, each in value.items()}


def _quoted(turn: Turn) -> set[int]:
    """A direct answer may use a document without citing it, as when it names a table's columns."""
    cited = document_ids_in([turn.citations, [step.update.get("citations") for step in turn.steps]])
    replying = [step for step in turn.steps if _REPLY_KEYS & step.update.keys()]
    return cited | _read_whole(turn) | _read_by_own_code(replying)


def _failed_in_own_graph(turn: Turn) -> bool:
    """The error may quote any document, and the step could not tell which it had read."""
    return turn.status == "failed" and bool(turn.settings.get("graph"))


def _read_by_own_code(steps: list[Step]) -> set[int]:
    return {document_id for step in steps for document_id in step.update.get("documents_read", [])}


def _read_whole(turn: Turn) -> set[int]:
    return {document_id for step in turn.steps for document_id in step.update.get("document_ids", [])}
