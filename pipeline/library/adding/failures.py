"""The lasting list of files that could not be added."""

import os
import sqlite3
from pathlib import Path

from pipeline.library.contents import now
from pipeline.library.following.folders import addresses_below
from pipeline.library.records import Incoming, Result, dump_message


def is_listed(connection: sqlite3.Connection, offer: Incoming, result: Result) -> bool:
    select = "SELECT 1 FROM failures WHERE address = ? AND message = ?"
    return connection.execute(select, [offer.address, dump_message(result.message)]).fetchone() is not None


def record(connection: sqlite3.Connection, offer: Incoming, result: Result) -> None:
    """Lists a failure, or takes a file off the list once it has been added."""
    address = offer.address or offer.name.encode()
    if result.status == "failed":
        message = dump_message(result.message)
        connection.execute("REPLACE INTO failures VALUES (?, ?, ?, ?)", [address, offer.name, message, now()])
    else:
        connection.execute("DELETE FROM failures WHERE address = ?", [address])


def files_at(connection: sqlite3.Connection, place: Path) -> set[Path]:
    """The file itself, or those below the folder."""
    select = "SELECT address FROM failures WHERE address = ? OR address BETWEEN ? AND ?"
    return {
        Path(os.fsdecode(row[0])) for row in connection.execute(select, [os.fsencode(place), *addresses_below(place)])
    }


def forget_document(connection: sqlite3.Connection, document_id: int) -> None:
    delete = "DELETE FROM failures WHERE address IN (SELECT address FROM sources WHERE document_id = ?)"
    connection.execute(delete, [document_id])


def forget_deleted(connection: sqlite3.Connection, folder: Path) -> None:
    rows = connection.execute("SELECT address FROM failures WHERE address BETWEEN ? AND ?", addresses_below(folder))
    gone = [[row["address"]] for row in rows if not os.path.lexists(row["address"])]
    connection.executemany("DELETE FROM failures WHERE address = ?", gone)
