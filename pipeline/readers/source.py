"""The file that a reader is given."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import ReadError
from pipeline.readers import limits

# Left to choose among every code page, the detector takes short Western text for one that nobody saves in.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp850", "cp866"),
    *("mac-roman", "koi8-r", "cp949", "iso-2022-kr", "cp932", "euc-jp", "iso-2022-jp", "gb18030", "big5"),
)
IN_DOUBT = "The text's encoding is in doubt"
_SURE = 0.05  # the detector's confidence, which is low even where it is right
_MISREAD = re.compile("[\xa1-\xff]{4}|[ÃÂ][\xa0-\xbf]|â€")  # other scripts' bytes, shown as Western letters


class LockedError(ReadError):
    """The file would open with the right password."""


@dataclass(frozen=True)
class Source:
    """A reader calls `progress` as it goes, so that long work is not taken for a hang.

    `doubts` gathers warnings about the text's encoding. `within` names the archives and messages around the file.
    """

    path: Path
    password: str | None = field(default=None, repr=False)
    progress: Callable[[], None] = lambda: None
    doubts: list[str] = field(default_factory=list)
    within: tuple[str, ...] = ()

    def data(self) -> bytes:
        limits.refuse_over_size(limits.MAX_TEXT_FILE_BYTES, self.path.stat().st_size, "for a text file")
        return self.path.read_bytes()

    def text(self) -> str:
        return decode(self.data(), self.doubts)

    def starts_with(self, signature: bytes) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(signature)) == signature

    def locked(self) -> LockedError:
        if self.password:
            return LockedError("The password is wrong for this file. Add it again with the right one.")
        return LockedError("The file is protected by a password. Add it again with its password (--password).")


def decode(data: bytes, doubts: list[str] | None = None) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise ReadError(
            "The file holds binary data, such as zero bytes, and not only text. "
            "Check that its ending matches its format, or save it again as text."
        )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise ReadError(f"The text's encoding is damaged at byte {error.start:,}. Save it again as UTF-8.") from error
    limits.refuse_over(limits.MAX_CHARACTERS, len(text), "characters of text")
    if doubts is not None and not encoding.startswith("utf") and (found["confidence"] < _SURE or _MISREAD.search(text)):
        doubts.append(
            f"{IN_DOUBT}: it was read as {encoding}. "
            "If any letters look wrong, save the file as UTF-8 and add it again."
        )
    return text
