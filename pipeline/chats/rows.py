"""Turns to and from their tables, inside the caller's transaction."""

import json
import sqlite3
from dataclasses import asdict, fields
from typing import Any

from pipeline.chats.records import Pause, Status, Step, Turn
from pipeline.notes import Worded, is_note
from pipeline.records import Citation

_TRACE = ("edits", "input")
# A turn's other fields are the columns of `turns`. Its draft is never stored.
_BRIEF_TURN = [each.name for each in fields(Turn) if each.name not in (*_TRACE, "steps", "citations", "draft")]
_BRIEF_STEP = "node, status, started_at, seconds, error"
_JSON_OF_TURN = ("closest", "computed", "settings", *_TRACE)
_JSON_COLUMNS = (*_JSON_OF_TURN, "pause", "branch", "update", "passage")


def read_turn(connection: sqlite3.Connection, turn_id: int, *, trace: bool = True) -> Turn | None:
    """Without `trace` the bulky values are left out: the input, the edits, and each step's update and branch."""
    columns = ", ".join([*_BRIEF_TURN, *_TRACE] if trace else _BRIEF_TURN)
    row = connection.execute(f"SELECT {columns} FROM turns WHERE id = ?", (turn_id,)).fetchone()
    if row is None:
        return None
    columns = f'{_BRIEF_STEP}, branch, state_update AS "update"' if trace else _BRIEF_STEP
    steps = connection.execute(f"SELECT {columns} FROM steps WHERE turn_id = ? ORDER BY position", (turn_id,))
    citations = connection.execute(
        "SELECT source, location, quote, passage, direct FROM citations WHERE turn_id = ? ORDER BY number", (turn_id,)
    )
    values = _decoded(row)
    values["pause"] = values["pause"] and Pause(**values["pause"])
    values |= {name: bool(values[name]) for name in ("step_through", "outdated")}
    values["citations"] = [{k: v for k, v in _decoded(each).items() if v is not None} for each in citations]
    return Turn(**values, steps=[Step(**_decoded(step)) for step in steps])


def write_turn(connection: sqlite3.Connection, turn: Turn, first_step: int = 0) -> int:
    """Returns the turn's id, a new one if it was 0. Steps before `first_step` are stored already."""
    values = {name: getattr(turn, name) for name in (*_BRIEF_TURN, *_TRACE)}
    values |= {name: _encoded(values[name]) for name in _JSON_OF_TURN}
    pause = turn.pause and _encoded(asdict(turn.pause))
    values |= {"id": turn.id or None, "error": _stored_error(turn.error), "pause": pause}
    (turn_id,) = connection.execute(
        f"""INSERT INTO turns ({", ".join(values)}) VALUES ({", ".join(f":{name}" for name in values)})
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in values if name != "id")}
        RETURNING id""",
        values,
    ).fetchone()
    _write_steps(connection, turn_id, turn.steps, first_step)
    _write_citations(connection, turn_id, turn.citations)
    return turn_id


def end_turn(connection: sqlite3.Connection, turn_id: int, status: Status, why: str) -> None:
    """Cuts short a turn that has not ended yet. Its runner finds out at its next save."""
    ended = connection.execute(
        """UPDATE turns SET status = ?, error = ?, pause = NULL
        WHERE id = ? AND status IN ('queued', 'running', 'paused')""",
        (status, _stored_error(why), turn_id),
    )
    if ended.rowcount:
        connection.execute(
            "UPDATE steps SET status = ? WHERE turn_id = ? AND status IN ('running', 'paused')", (status, turn_id)
        )


def _write_steps(connection: sqlite3.Connection, turn_id: int, steps: list[Step], first: int) -> None:
    connection.execute("DELETE FROM steps WHERE turn_id = ? AND position >= ?", (turn_id, first))
    for position, step in enumerate(steps[first:], first):
        brief = (step.node, step.status, step.started_at, step.seconds, _stored_error(step.error))
        connection.execute(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (turn_id, position, *brief, step.branch and _encoded(step.branch), _encoded(step.update)),
        )


def _write_citations(connection: sqlite3.Connection, turn_id: int, citations: list[Citation]) -> None:
    connection.execute("DELETE FROM citations WHERE turn_id = ?", (turn_id,))
    for number, cited in enumerate(citations, 1):
        values = cited["source"], cited["location"], cited["quote"], _encoded(cited["passage"]), cited.get("direct")
        connection.execute("INSERT INTO citations VALUES (?, ?, ?, ?, ?, ?, ?)", (turn_id, number, *values))


def _encoded(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _stored_error(error: str | None) -> str | None:
    """A note is kept as one, so that the page can still put it into Korean."""
    return json.dumps(error.message, default=str) if isinstance(error, Worded) and is_note(error.message) else error


def _decoded(row: sqlite3.Row) -> dict[str, Any]:
    values = {name: json.loads(held) if held and name in _JSON_COLUMNS else held for name, held in dict(row).items()}
    if (values.get("error") or "").startswith('{"key": '):
        values["error"] = Worded(json.loads(values["error"]))
    return values
