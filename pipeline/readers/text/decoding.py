"""Bytes to text. chardet tells Unicode, and otherwise picks among the few encodings that most such files are in."""

import codecs
import re

from pipeline.errors import ReadError
from pipeline.notes import Note, note
from pipeline.readers import limits

# Those that the page offers. Elsewhere, any that Python knows can be named.
ENCODINGS = {
    "cp1252": note("Windows-1252 (Western European)"),
    "cp949": note("CP949 (Korean)"),
    "cp932": note("Shift JIS (Japanese)"),
    "euc_jp": note("EUC-JP (Japanese)"),
    "gb18030": note("GB18030 (Simplified Chinese)"),
    "big5hkscs": note("Big5 (Traditional Chinese)"),
    "cp1250": note("Windows-1250 (Central European)"),
    "cp1251": note("Windows-1251 (Cyrillic)"),
    "koi8-r": note("KOI8-R (Russian)"),
    "cp1253": note("Windows-1253 (Greek)"),
    "cp1254": note("Windows-1254 (Turkish)"),
    "cp1255": note("Windows-1255 (Hebrew)"),
    "cp1256": note("Windows-1256 (Arabic)"),
    "cp1257": note("Windows-1257 (Baltic)"),
    "cp874": note("Windows-874 (Thai)"),
    "mac-roman": note("Mac Roman (Western European)"),
    "cp850": note("DOS 850 (Western European)"),
}
_CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso2022_jp_2", "iso2022_kr")
_LIKELY = ("cp1252", "cp949", "cp932")  # the Western one first
# Western text has no such run of bytes. Where there is one, English around it would outweigh it, and is cut short.
_ASIAN_WORD = re.compile(rb"[\x80-\xff]{4}")
_ENGLISH = re.compile(rb"([\s!-~]{8})[\s!-~]+([\s!-~]{8})")
# UTF-8 but for a stray byte, which must not turn each £ into Â£.
_UTF8 = re.compile(rb"[\xc2\xc3][\xa1-\xbf]|\xe2\x80|\xef\xbb\xbf")


class EncodingError(ReadError):
    """The file may open in another encoding."""


def decode(
    data: bytes, assumed: str = "", likely: tuple[str, ...] = _LIKELY, errors: str = "strict"
) -> tuple[str, str]:
    """The text, and its encoding unless that is Unicode. `assumed` is for text that is not, in place of a guess."""
    import chardet

    sample, likely = (_ENGLISH.sub(rb"\1 \2", data), likely) if _ASIAN_WORD.search(data) else (data, likely[:1])
    found = chardet.detect(sample, include_encodings=_CERTAIN + likely, compat_names=False, no_match_encoding=None)
    encoding = found["encoding"] or "utf-8"
    if found["encoding"] not in _CERTAIN:
        encoding = assumed or ("utf-8" if encoding == "cp1252" and _UTF8.search(sample) else encoding)
    text = data.decode(encoding, "replace")
    limits.refuse_over(limits.MAX_CHARACTERS, len(text), limits.CHARACTERS)
    if errors == "strict":
        _refuse_garbled(data, text, encoding)
    return text, "" if encoding.startswith("utf") or text.isascii() else encoding


def name_of(encoding: str) -> Note | str:
    return ENCODINGS.get(encoding, encoding.upper())


def known_encoding(typed: str) -> str:
    """Python's name for it, or "" for "auto". A name stands for Windows' wider set, as it does in a browser."""
    from w3lib.encoding import resolve_encoding

    try:
        encoding = "" if typed.strip().lower() in ("", "auto") else resolve_encoding(typed.strip()) or typed
        b"abcd".decode(encoding or "ascii", "replace")  # Python's other codecs, such as zlib, refuse this
    except (LookupError, ValueError) as error:
        unknown = note("{typed!r} is not an encoding. Give one such as cp1252, cp949 or utf-8.", typed=typed)
        raise ReadError(unknown) from error
    return encoding and codecs.lookup(encoding).name


def _refuse_garbled(data: bytes, text: str, encoding: str) -> None:
    if text.count("\0") > 1 + len(text) / 100:
        raise ReadError(
            note(
                "The file holds binary data, such as zero bytes, and not only text. "
                "Check that its ending matches its format, or save it again as UTF-8 text."
            )
        )
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        raise EncodingError(
            note(
                "Line {line:,} holds a character that is not {encoding}. Retype it, or choose the file's encoding.",
                line=error.object[: error.start].decode(encoding, "replace").count("\n") + 1,
                encoding=name_of(encoding.removesuffix("-sig")),
            )
        ) from error
