"""The file that a reader is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.text.decoding import decode, known_encoding


class WrongFormat(ValueError):
    """Its note says what the file lacks, of that which its ending promises."""


class LockedError(ReadError):
    """The file would open with the right password."""


@dataclass(frozen=True)
class Source:
    """A reader calls `progress` as it goes, so that long work is not taken for a hang.

    `within` names the archives and messages around the file. `encoding` is the user's choice for text that is not
    Unicode, and `encodings` gathers those that were used for such text.
    """

    path: Path
    password: str | None = field(default=None, repr=False)
    progress: Callable[[], None] = lambda: None
    within: tuple[str, ...] = ()
    encoding: str = ""
    encodings: dict[str, None] = field(default_factory=dict)

    def data(self) -> bytes:
        limits.refuse_over_size(limits.MAX_TEXT_FILE_BYTES, self.path.stat().st_size, note("MB for a text file"))
        return self.path.read_bytes()

    def text(self) -> str:
        return self.decode(self.data(), self.encoding)

    def markup(self, data: bytes | None = None) -> str:
        """HTML and XML may name their own encoding."""
        from w3lib.encoding import html_body_declared_encoding

        data = self.data() if data is None else data
        return self.decode(data, self.encoding or declared_encoding(html_body_declared_encoding(data)))

    def decode(self, data: bytes, assumed: str, errors: str = "strict") -> str:
        text, encoding = decode(data, assumed, errors=errors)
        if encoding:
            self.encodings[encoding] = None
        return text

    def starts_with(self, signature: bytes) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(signature)) == signature

    def locked(self) -> LockedError:
        if self.password:
            return LockedError(note("The password is wrong for this file. Add it again with the right one."))
        return LockedError(note("The file is protected by a password. Add it again with its password."))


def declared_encoding(name: str | None) -> str:
    """Unicode shows by itself, so a file's claim to be that counts for nothing. Nor does a claim to be ASCII."""
    try:
        encoding = known_encoding(name or "")
    except ReadError:
        return ""
    return "" if encoding.startswith("utf") or "ascii" in (name or "").lower() else encoding
