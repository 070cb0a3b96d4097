"""The record of chats and turns."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pipeline.answers.direct import is_small_talk
from pipeline.chats import liveness
from pipeline.chats.erasure import REMOVED_MEANWHILE, note_documents
from pipeline.chats.records import Chat, Client, Turn
from pipeline.chats.rows import end_turn, read_turn, write_turn
from pipeline.errors import QuestionError
from pipeline.notes import note, say
from pipeline.records import Message, Scope
from pipeline.storage.database import Database

NEW_CHAT = "New chat"
TITLE_CHARS = 80
HISTORY_TURNS = 50  # the most that a question is given; the graph trims them further, to a budget
CRASHED = say(note("Glassrag was closed or crashed before this run ended."))
STOPPED = say(note("This run was stopped."))


class Chats:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._presence = liveness.Presence(database.home)
        self.drafts: dict[int, str] = {}  # unchecked text is shown while it streams, and never stored

    def create(self, scope: Scope | None = None, client: Client | None = None) -> Chat:
        with self._database.writing() as connection:
            values = (NEW_CHAT, json.dumps(scope or {}), now(), now(), client)
            row = connection.execute("INSERT INTO chats VALUES (NULL, ?, ?, ?, ?, ?) RETURNING *", values).fetchone()
            return _chat(row)

    def get(self, chat_id: int) -> Chat | None:
        with self._database.reading() as connection:
            row = connection.execute("SELECT * FROM chats WHERE id = ?", (chat_id,)).fetchone()
            return row and _chat(row)

    def recent(self, limit: int = -1, *, of_programs: bool = False) -> list[Chat]:
        """The chats, last used first."""
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT * FROM chats WHERE (client IS NOT NULL) = ? ORDER BY updated_at DESC, id DESC LIMIT ?",
                (of_programs, limit),
            )
            return list(map(_chat, rows))

    def rename(self, chat_id: int, title: str) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE chats SET title = ? WHERE id = ?", (_title(title), chat_id))

    def set_scope(self, chat_id: int, scope: Scope) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE chats SET scope = ? WHERE id = ?", (json.dumps(scope), chat_id))

    def delete(self, chat_id: int) -> None:
        """A turn that is running in it ends at its next step."""
        with self._database.writing() as connection:
            connection.execute("DELETE FROM chats WHERE id = ?", (chat_id,))
        self._database.empty_log()

    def delete_turns(self, turn_ids: Iterable[int]) -> None:
        """For turns that belong to no chat."""
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM turns WHERE id = ? AND chat_id IS NULL", zip(turn_ids))

    def turn(self, turn_id: int, *, trace: bool = True) -> Turn | None:
        """As it stands now. Without `trace` it is cheap enough to poll: its steps have names and times only."""
        self._notice_crashes()
        with self._database.reading() as connection:
            turn = read_turn(connection, turn_id, trace=trace)
        return turn and self._with_draft(turn)

    def turns(self, chat_id: int, last: int = -1, *, trace: bool = False) -> list[Turn]:
        """The chat's last turns, oldest first. The cost does not grow with the turns left out."""
        self._notice_crashes()
        with self._database.reading() as connection:
            rows = connection.execute(
                "SELECT id FROM turns WHERE chat_id = ? ORDER BY id DESC LIMIT ?", (chat_id, last)
            )
            turns = [read_turn(connection, turn_id, trace=trace) for (turn_id,) in rows.fetchall()]
        return [self._with_draft(turn) for turn in reversed(turns) if turn]

    def turn_count(self, chat_id: int, from_turn: int = 0) -> int:
        with self._database.reading() as connection:
            counting = "SELECT count(*) FROM turns WHERE chat_id = ? AND id >= ?"
            return connection.execute(counting, (chat_id, from_turn)).fetchone()[0]

    def reruns(self, turn_id: int) -> list[int]:
        with self._database.reading() as connection:
            return [row["id"] for row in connection.execute("SELECT id FROM turns WHERE rerun_of = ?", (turn_id,))]

    def family(self, turn_id: int) -> list[int]:
        """The turn that this one goes back to, and then all its reruns and theirs, oldest first."""
        with self._database.reading() as connection:
            rows = connection.execute(
                """WITH RECURSIVE
                    up (id) AS (SELECT ? UNION SELECT rerun_of FROM turns JOIN up USING (id)),
                    down (id) AS (SELECT min(id) FROM up UNION SELECT t.id FROM turns t JOIN down ON rerun_of = down.id)
                SELECT id FROM down ORDER BY id""",
                (turn_id,),
            )
            return [row["id"] for row in rows]

    def history(self, chat_id: int, before: int) -> list[Message]:
        """The latest turns before turn `before` that were answered, or wait at the web pause after a decline.

        An answer that quoted a removed document is left blank.
        """
        with self._database.reading() as connection:
            rows = connection.execute(
                """SELECT id, query, response, EXISTS (
                       SELECT 1 FROM turn_documents
                       WHERE turn_id = turns.id AND quoted AND document_id NOT IN (SELECT id FROM documents)
                   ) AS is_blank
                FROM turns WHERE chat_id = ? AND id < ? AND (status = 'done' OR json_extract(pause, '$.kind') = 'web')
                ORDER BY id DESC LIMIT ?""",
                (chat_id, before, HISTORY_TURNS),
            ).fetchall()
            last = next((row for row in rows if not is_small_talk(row["response"])), None)
            told: Any = _told_by(read_turn(connection, last["id"])) if last and not last["is_blank"] else {}
        messages: list[Message] = []
        for row in reversed(rows):
            reply = Message(role="assistant", content="" if row["is_blank"] else row["response"])
            if row is last:
                reply |= told
            messages += [Message(role="user", content=row["query"]), reply]
        return messages

    def add(self, turn: Turn) -> Turn:
        """Stores a new turn, which this process is about to run."""
        with self._database.writing() as connection:
            if turn.chat_id is not None:
                touched = connection.execute(
                    "UPDATE chats SET updated_at = ?, title = iif(title = ?, ?, title) WHERE id = ?",
                    (now(), NEW_CHAT, _title(turn.query), turn.chat_id),
                )
                if not touched.rowcount:
                    raise QuestionError(note("This chat has been deleted. Start a new one."))
            turn = replace(turn, id=write_turn(connection, turn))
            if not note_documents(connection, turn):
                raise QuestionError(REMOVED_MEANWHILE)
            connection.execute("UPDATE turns SET runner = ? WHERE id = ?", (self._presence.token, turn.id))
        return turn

    def claim(self, turn_id: int, kind: str, *, step_through: bool) -> Turn | None:
        """Queues a turn that is in this kind of pause, for this process to run on."""
        with self._database.writing() as connection:
            claimed = connection.execute(
                """UPDATE turns SET status = 'queued', pause = NULL, runner = ?, step_through = step_through AND ?
                WHERE id = ? AND status = 'paused' AND json_extract(pause, '$.kind') = ?""",
                (self._presence.token, step_through, turn_id, kind),
            )
            return read_turn(connection, turn_id, trace=False) if claimed.rowcount else None

    def begin(self, turn_id: int) -> Turn | None:
        """A queued turn, now marked as running: from here on, removing a document that it saw stops it."""
        with self._database.writing() as connection:
            begun = connection.execute(
                "UPDATE turns SET status = 'running' WHERE id = ? AND status = 'queued'", (turn_id,)
            )
            return read_turn(connection, turn_id) if begun.rowcount else None

    def save(self, turn: Turn, first_step: int = 0) -> bool:
        """False if the run must end: it was stopped, or its chat or a document has gone."""
        with self._database.writing() as connection:
            row = connection.execute("SELECT status FROM turns WHERE id = ?", (turn.id,)).fetchone()
            if row is None or row["status"] not in ("queued", "running"):
                return False
            if not note_documents(connection, turn, first_step):
                end_turn(connection, turn.id, "stopped", REMOVED_MEANWHILE)
                return False
            write_turn(connection, turn, first_step)
            return True

    def stop(self, turn_id: int, why: str = STOPPED) -> None:
        with self._database.writing() as connection:
            end_turn(connection, turn_id, "stopped", why)

    def close(self) -> None:
        self._presence.close()

    def _with_draft(self, turn: Turn) -> Turn:
        return replace(turn, draft=self.drafts.get(turn.id, "")) if turn.active else turn

    def _notice_crashes(self) -> None:
        with self._database.reading() as connection:
            rows = connection.execute("SELECT id, runner FROM turns WHERE status IN ('queued', 'running')").fetchall()
        for turn_id, runner in rows:
            if not self._presence.is_alive(runner):
                with self._database.writing() as connection:
                    end_turn(connection, turn_id, "crashed", CRASHED)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _told_by(turn: Turn | None) -> Any:
    """What a stored reply tells the next question besides its text."""
    if turn is None or turn.removal or turn.outdated:
        return {}
    request = turn.state.get("request", {})
    if not (turn.graded or turn.citations or turn.computed or request.get("rejected")):
        return {}
    plans = turn.computed.get("plans") or [each["plan"] for each in turn.computed.get("readings", [])[:1]]
    return {
        "plan": plans[-1] if plans and not turn.graded else None,
        "question": turn.state["question"],
        "earlier": request.get("earlier", []),
        "citations": turn.citations,
        "closest": [each["passage"]["id"] for each in turn.closest if not turn.citations],
        "rejected": request.get("rejected", []),
    }


def _title(text: str) -> str:
    line = " ".join(text.split()) or NEW_CHAT
    return line if len(line) <= TITLE_CHARS else f"{line[: TITLE_CHARS - 1]}…"


def _chat(row: sqlite3.Row) -> Chat:
    return Chat(**{**row, "scope": json.loads(row["scope"])})
