"""The encoding that a user chose for a document. It outlasts every later reading, and changes to the file."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from pipeline.errors import ReadError
from pipeline.library.records import Incoming
from pipeline.readers.text.decoding import ENCODINGS
from pipeline.records import Extraction

_GUESSED_WIDELY_UNTIL = 4  # the last version of the readers that guessed among all encodings
_FEWEST_LETTERS = 5
_SAMPLE = 50_000  # characters


def remembered(connection: sqlite3.Connection, offer: Incoming, sha256: str) -> str:
    """For these bytes, or for the document that they are a new version of."""
    found = connection.execute(
        """SELECT chosen_encoding FROM own_documents
           WHERE sha256 = ?1 OR name = ?2 OR id = (SELECT document_id FROM sources WHERE address = ?3)
           ORDER BY sha256 = ?1 DESC""",
        [sha256, None if offer.address else offer.name, offer.address],
    ).fetchone()
    return found[0] if found else ""


def remember(connection: sqlite3.Connection, sha256: str, encoding: str) -> None:
    connection.execute(
        "UPDATE documents SET chosen_encoding = ?1 WHERE sha256 = ?2 AND chosen_encoding != ?1", [encoding, sha256]
    )


def earlier_words(connection: sqlite3.Connection, document_id: int) -> set[str]:
    """The words beyond ASCII in a text that an earlier version read, if they are too many to have been misread."""
    select = """SELECT substr(text, 1, ?) FROM document_texts JOIN documents ON id = document_id
                WHERE id = ? AND read_by <= ? AND chosen_encoding = ''"""
    found = connection.execute(select, [_SAMPLE, document_id, _GUESSED_WIDELY_UNTIL]).fetchone()
    words = {each for each in re.findall(r"\w+", found[0] if found else "") if not each.isascii()}
    return words if sum(not each.isascii() for each in set("".join(words))) >= _FEWEST_LETTERS else set()


def that_gives(words: set[str], read: Callable[[str], Extraction]) -> str:
    """So that a Russian or Chinese file that was read rightly is not garbled by today's narrower guess."""
    for encoding in ("", *ENCODINGS):
        with suppress(ReadError):
            if len(words & set(re.findall(r"\w+", read(encoding).text[: 4 * _SAMPLE]))) >= 0.8 * len(words):
                return encoding
    return ""
