"""Makes a library again from its stored originals, after its record was lost or damaged."""

import re
import time
from contextlib import closing
from pathlib import Path

from pipeline.library import originals
from pipeline.library.names import stand_in_name
from pipeline.library.records import Incoming
from pipeline.notes import note
from pipeline.storage.database import FILE_NAME, Database, RecordUnusable

LOST_LABELS = note(
    "Their labels and chats were in the lost record, and so was any “never use the web”. "
    "Each is named after its title until you add or sync its file again."
)
SET_ASIDE = "damaged-"


def make_usable(home: Path) -> None:
    """Starts an empty record in place of one that is missing or damaged. A damaged one is kept under another name."""
    try:
        with closing(Database(home)) as database:
            check(database)
        return
    except RecordUnusable as error:
        if error.is_damaged:
            _set_aside(home)
    Database(home, afresh=True).close()


def check(database: Database) -> None:
    """Reads the whole record, and raises RecordUnusable if any of it is damaged."""
    with database.reading() as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise RecordUnusable(database.home, note("it fails SQLite's check"))


def damaged_records(home: Path) -> list[Path]:
    return sorted(home.glob(f"{SET_ASIDE}*"))


def strays(database: Database) -> list[Path]:
    """The stored originals that belong to no document."""
    stored = sorted(path for path in originals.folder(database).glob("*") if re.fullmatch(originals.NAME, path.name))
    with database.reading() as connection:
        known = {row[0] for row in connection.execute(f"{originals.IN_USE} UNION SELECT name FROM released_originals")}
    return [path for path in stored if path.name not in known and "*" not in known]


def offers(database: Database, password: str | None = None) -> list[Incoming]:
    """Of the strays. One that cannot be read stays where it is."""
    return [
        Incoming("upload", stand_in_name(path.stem, path.suffix), path, password=password) for path in strays(database)
    ]


def _set_aside(home: Path) -> None:
    prefix = f"{SET_ASIDE}{time.time_ns()}-"
    for path in sorted(home.glob(f"{FILE_NAME}*"), reverse=True):  # its log first, which no new record must meet
        path.rename(path.with_name(prefix + path.name))
