"""What changed in the library lately, and what the changed documents said before."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pipeline.library import catalog, erasure
from pipeline.library.contents import now
from pipeline.library.records import Incoming, Result, Status, dump_message, load_message
from pipeline.notes import Worded
from pipeline.records import Passage
from pipeline.storage.database import Database

Cause = Literal["watcher", "sync", "file", "upload", "page", "removal"]

MOST_EVENTS = 1000
TEXTS_OF_A_DOCUMENT = 3
LONGEST_TEXT = 5_000_000  # characters of JSON, as is the next
ALL_TEXTS = 20_000_000


@dataclass(frozen=True)
class Event:
    """`name` is empty where the user removed the document. "unchanged" is one that stays though its file is gone."""

    id: int
    name: str
    status: Status
    message: Worded
    cause: Cause
    happened_at: str
    has_earlier_text: bool


class EarlierText(NamedTuple):
    sha256: str
    passages: str


def cause_of(offer: Incoming) -> Cause:
    return "watcher" if offer.by_watcher else "sync" if offer.by_sync else offer.kind


def text_of(connection: sqlite3.Connection, document_id: int) -> EarlierText | None:
    """Call it before the text is replaced. None if it is too long to keep."""
    select = """SELECT sha256 FROM documents JOIN document_texts ON document_id = id
                WHERE id = ? AND length(text) + 200 * passages <= ?"""
    if not (found := connection.execute(select, [document_id, LONGEST_TEXT]).fetchone()):
        return None
    passages = json.dumps(catalog.passages_of(connection, document_id), ensure_ascii=False)
    return EarlierText(found["sha256"], passages) if len(passages) <= LONGEST_TEXT else None


def record(
    connection: sqlite3.Connection,
    result: Result,
    cause: Cause,
    document_id: int | None = None,
    earlier: EarlierText | None = None,
) -> None:
    """`document_id` is needed only for a failure, whose name need not be its document's."""
    if result.status not in ("failed", "removed"):
        document_id = catalog.document_id(connection, result.name)
    event_id = connection.execute(
        "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        [document_id, result.name, result.status, dump_message(result.message), cause, now()],
    ).lastrowid
    connection.execute("DELETE FROM events WHERE id <= ? - ?", [event_id, MOST_EVENTS])
    if earlier and result.status == "updated":
        values = [event_id, earlier.sha256, len(earlier.passages), earlier.passages]
        connection.execute("INSERT INTO earlier_texts VALUES (?, ?, ?, ?)", values)
        connection.execute(
            """DELETE FROM earlier_texts WHERE event_id IN (SELECT id FROM (
                   SELECT id, sum(size) OVER (ORDER BY id DESC) AS total,
                          row_number() OVER (PARTITION BY document_id ORDER BY id DESC) AS number
                   FROM earlier_texts JOIN events ON id = event_id) WHERE total > ? OR number > ?)""",
            [ALL_TEXTS, TEXTS_OF_A_DOCUMENT],
        )


def forget_text(connection: sqlite3.Connection, document_id: int) -> None:
    """What a document says may also be what another one said before."""
    same = "DELETE FROM earlier_texts WHERE sha256 = (SELECT sha256 FROM documents WHERE id = ?)"
    connection.execute(same, [document_id])


def events(database: Database, limit: int = MOST_EVENTS) -> list[Event]:
    """The latest first, each under its document's present name."""
    with database.reading() as connection:
        rows = connection.execute(
            """SELECT e.id, coalesce(d.name, e.name) AS name, status, message, cause, happened_at,
                      e.id IN (SELECT event_id FROM earlier_texts) AS has_earlier_text
               FROM events e LEFT JOIN documents d ON d.id = e.document_id ORDER BY e.id DESC LIMIT ?""",
            [limit],
        )
        return [Event(**{**row, "message": load_message(row["message"])}) for row in rows]


def earlier_passages(database: Database, event_id: int) -> list[Passage]:
    """They belong to no document. Empty if they are no longer kept."""
    with database.reading() as connection:
        found = connection.execute("SELECT passages FROM earlier_texts WHERE event_id = ?", [event_id]).fetchone()
    return [each | {"document_id": None} for each in json.loads(found[0])] if found else []


def clear(database: Database) -> None:
    """Erases the earlier texts too."""
    with database.writing() as connection:
        connection.execute("DELETE FROM events")
        erasure.ask(connection)
    erasure.purge(database)
