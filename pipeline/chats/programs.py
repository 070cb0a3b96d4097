"""Questions from other programs. Each is a chat of one turn, which the page traces and continues as any other."""

import json
from collections.abc import Sequence

from pipeline.chats.store import HISTORY_TURNS, Chats
from pipeline.records import Message
from pipeline.storage.database import Database

RUNS_KEPT = 200


def make_room(database: Database) -> None:
    """Deletes the oldest, but none that is under way or that the user has continued or rerun on the page."""
    with database.writing() as connection:
        connection.execute(
            """DELETE FROM chats WHERE id IN (
                SELECT chats.id FROM chats LEFT JOIN turns ON chat_id = chats.id WHERE client IS NOT NULL
                GROUP BY chats.id HAVING count(*) = 1 ORDER BY chats.id DESC LIMIT -1 OFFSET ?
            ) AND NOT EXISTS (SELECT 1 FROM turns WHERE chat_id = chats.id AND status IN ('queued', 'running'))""",
            (RUNS_KEPT - 1,),
        )


def recalled(chats: Chats, database: Database, history: Sequence[Message]) -> list[Message]:
    """The latest turns. If the last reply is one of ours, it regains what its run resolved, cited and offered."""
    latest = list(history[-2 * HISTORY_TURNS :])
    if [each["role"] for each in latest[-2:]] != ["user", "assistant"]:
        return latest
    *earlier, asked, reply = latest
    with database.reading() as connection:
        runs = connection.execute(
            """SELECT chat_id, turns.id, response FROM chats JOIN turns ON chat_id = chats.id
            WHERE client IS NOT NULL AND query = ? AND status = 'done' AND removal IS NULL
            AND json_extract(input, '$.history') IS NOT NULL ORDER BY turns.id DESC""",
            (asked["content"].strip(),),
        ).fetchall()
        for chat_id, turn_id, response in runs:
            if response.split() != reply["content"].split():
                continue
            (given,) = connection.execute("SELECT input FROM turns WHERE id = ?", (turn_id,)).fetchone()
            # "Tell me more" can get the same reply in two conversations.
            if _last_questions(json.loads(given)["history"]) == _last_questions(earlier):
                return [*earlier, asked, *chats.history(chat_id, before=turn_id + 1)[-1:]]
    return latest


def _last_questions(history: Sequence[Message]) -> list[str]:
    return [each["content"] for each in history if each["role"] == "user"][-3:]
