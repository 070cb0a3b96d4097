"""The values that go into and come out of the library."""

import datetime
import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal, TypedDict

from pipeline.notes import Note, Worded
from pipeline.records import Figure, Trust, WebPage

Status = Literal["added", "updated", "unchanged", "removed", "failed"]
Stage = Literal["", "embedding", "indexing"]
Clash = Literal["ask", "replace", "keep both"]
OnRemoval = Callable[[sqlite3.Connection, int], None]  # given the id of a document that is about to go

NO_MESSAGE = Worded()


class Labels(TypedDict, total=False):
    """What a user says about a document. A key that is left out stays as it is; None clears it. Dates are ISO."""

    trust: Trust
    date: str | None
    valid_until: str | None
    collection: str | None


@dataclass(frozen=True)
class Document:
    """`source` is the path or URL that it came from, and empty for an upload. `date` may end in a clock time.

    `outdated` says why its text is still as an earlier version's readers made it. `encoding` is that in which it
    was read, unless it is Unicode. One that `is_shared` is the owner's, and this person can only read it.
    """

    id: int
    name: str
    title: str
    trust: Trust
    date: str | None
    date_from: Literal["user", "document", "file"] | None
    valid_until: str | None
    collection: str | None
    size: int
    passages: int
    warnings: list[Worded]
    source: str
    stored_at: str
    outdated: Worded = NO_MESSAGE
    encoding: str = ""
    is_shared: bool = False

    @property
    def expired(self) -> bool:
        return self.valid_until is not None and self.valid_until < datetime.date.today().isoformat()


@dataclass(frozen=True)
class Table:
    id: int
    document_id: int
    document: str
    key: str
    columns: list[str]
    row_count: int


@dataclass(frozen=True)
class StoredFigure:
    document_id: int
    document: str
    figure: Figure


@dataclass(frozen=True)
class Collection:
    """`is_binding` where `never_web` comes from the owner who shares it, or from the shared one behind it."""

    name: str
    documents: int
    never_web: bool
    is_binding: bool = False


@dataclass(frozen=True)
class Failure:
    name: str
    message: Worded
    failed_at: str


@dataclass(frozen=True)
class Result:
    """What became of one file. `needs` names what the user could supply to make a failed one succeed.

    `expired` tells that its new text is stored under a valid-until that has passed. `may_pass` tells of a failure
    that was not the file's fault, such as a full disk.
    """

    name: str
    status: Status
    message: Worded = NO_MESSAGE
    needs: Literal["password", "choice", "encoding"] | None = None
    expired: bool = False
    may_pass: bool = False


@dataclass(frozen=True)
class IndexProgress:
    """`stage` is empty when there is nothing to do. `problem` says why work that is due has stopped."""

    stage: Stage
    done: int
    total: int
    seconds_left: float | None
    problem: Note | str | None


@dataclass(frozen=True)
class Incoming:
    """A file, upload or web page on its way in. `address` identifies it again later; an upload has none."""

    kind: Literal["file", "upload", "page"]
    name: str
    content: Path | bytes | WebPage = field(repr=False)
    address: bytes | None = None
    labels: Labels = field(default_factory=Labels)
    password: str | None = field(default=None, repr=False)
    clash: Clash = "keep both"
    by_sync: bool = False
    problem: Note | str = ""  # why it fails, where that is known beforehand
    encoding: str | None = None  # for text that is not Unicode. None keeps an earlier choice, and "" drops it.
    folder_labels: Labels = field(default_factory=Labels)  # for a new document, where `labels` says nothing
    by_watcher: bool = False
    stamp: str | None = None  # a file's size and times before it was read

    @property
    def suffix(self) -> str:
        return ".txt" if isinstance(self.content, WebPage) else PurePosixPath(self.name).suffix.lower()


def dump_message(message: Worded) -> str:
    """A warning or failure as the record holds it: one line of JSON, and empty for none."""
    return json.dumps(message.message) if message else ""


def load_message(stored: str) -> Worded:
    """One that an earlier version stored is a string of English."""
    return Worded(json.loads(stored) if stored else "")
