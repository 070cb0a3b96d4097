"""The file that a reader is given."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import ReadError
from pipeline.readers import limits

# Left to choose among every code page, the detector takes short Western text for Baltic, Polish or Hebrew.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp949", "iso-2022-kr", "cp932", "euc-jp", "iso-2022-jp", "gb18030", "big5"),
)
# The detector goes by the bulk of a text, so long English beside CP949 Hangul would make the whole file cp1252.
_ENGLISH_BESIDE_HANGUL = re.compile(
    rb"(?<=[\xb0-\xc8][\xa1-\xfe])[\t-~]{40,}+|(?<![\t-~])([\t-~])[\t-~]{40,}+(?=[\xb0-\xc8][\xa1-\xfe])"
)
_TERMINAL_COLOUR = re.compile(rb"\x1b\[[\d;]*[mK]")  # in saved logs


class LockedError(ReadError):
    """The file would open with the right password."""


@dataclass(frozen=True)
class Source:
    """A reader calls `progress` as it goes, so that long work is not taken for a hang."""

    path: Path
    password: str | None = field(default=None, repr=False)
    progress: Callable[[], None] = lambda: None

    def text(self) -> str:
        limits.refuse_over_size(limits.MAX_TEXT_FILE_BYTES, self.path.stat().st_size, "for a text file")
        return decode(self.path.read_bytes())

    def starts_with(self, signature: bytes) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(signature)) == signature

    def locked(self) -> LockedError:
        if self.password:
            return LockedError("The password is wrong for this file. Add it again with the right one.")
        return LockedError("The file is protected by a password. Add it again with its password (--password).")


def decode(data: bytes) -> str:
    import chardet

    data = _TERMINAL_COLOUR.sub(b"", data)
    sample = _ENGLISH_BESIDE_HANGUL.sub(rb"\1 ", data)
    encoding = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)[
        "encoding"
    ]
    if encoding is None:
        raise ReadError("The file holds binary data, not text. Check that its ending matches its format.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise ReadError(f"The text's encoding is damaged at byte {error.start:,}. Save it again as UTF-8.") from error
    limits.refuse_over(limits.MAX_CHARACTERS, len(text), "characters of text")
    return text
