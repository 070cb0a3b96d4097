"""The file that a reader is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.text.decoding import decode


class WrongFormat(ValueError):
    """Its note says what the file lacks, of that which its ending promises."""


class LockedError(ReadError):
    """The file would open with the right password."""


@dataclass(frozen=True)
class Source:
    """A reader calls `progress` as it goes, so that long work is not taken for a hang.

    `within` names the archives and messages around the file.
    """

    path: Path
    password: str | None = field(default=None, repr=False)
    progress: Callable[[], None] = lambda: None
    within: tuple[str, ...] = ()

    def data(self) -> bytes:
        limits.refuse_over_size(limits.MAX_TEXT_FILE_BYTES, self.path.stat().st_size, note("MB for a text file"))
        return self.path.read_bytes()

    def text(self) -> str:
        return decode(self.data())

    def starts_with(self, signature: bytes) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(signature)) == signature

    def locked(self) -> LockedError:
        if self.password:
            return LockedError(note("The password is wrong for this file. Add it again with the right one."))
        return LockedError(note("The file is protected by a password. Add it again with its password."))
