"""Bytes to text. Text that came out garbled is refused, since it would be searched and quoted as it is."""

import re

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits

# Bytes seldom fit these by chance. EUC-KR is the part of CP949 that Windows' Western text is not mistaken for.
_SELF_EVIDENT = ("utf-8", "euc-kr")
_ASCII = bytes(range(128))
_FEW_BYTES = 20
# Statistics cannot tell these from Windows-1252 in English text, and far more files are in that.
_LOOK_ALIKES = (
    *("ISO-8859-1", "iso8859-3", "iso8859-4", "iso8859-10", "ISO-8859-13", "iso8859-14", "iso8859-15", "iso8859-16"),
    *("MacRoman", "MacIceland", "MacLatin2", "MacTurkish", "hp-roman8", "cp1258", "Johab"),
    *(f"cp{number}" for number in (437, 720, 737, 775, 850, 852, 856, 857, 858, 860, 861, 862, 863, 864, 865, 869)),
)
# How text in another encoding looks when it is read as one of these.
_GARBLED = {
    # An escape that was not followed.
    "utf-8": r"\x1b\$[B@()]",
    # A run of signs and accents, or a sign or capital where a word has a small letter.
    "windows-1252": r"([\xa1-\xff])(?!\1)[\xa1-\xff]{3}|[a-z][‚ƒ„ŠŒŽŸÀ-ÖØ-Þ]|[A-Za-z][‚ƒ„†‡ˆ‰‹ŽŸ][a-z]",
    # Hanja within a Latin word, by turns with Hangul, or before a lone letter.
    "euc-kr": "[a-z][一-龥][a-z]|[가-힣][一-龥]+[가-힣]+[一-龥]|[一-龥][ㄱ-ㅣㅥ-ㆌ]",
}


def decode(data: bytes) -> str:
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=_before_statistics(data), exclude_encodings=_LOOK_ALIKES)
    text, encoding = found.unicode_markup or "", found.original_encoding or ""
    limits.refuse_over(limits.MAX_CHARACTERS, len(text), limits.CHARACTERS)
    if text.count("\0") > 1 + len(text) / 100:
        raise ReadError(
            note(
                "The file holds binary data, such as zero bytes, and not only text. "
                "Check that its ending matches its format, or save it again as UTF-8 text."
            )
        )
    if found.contains_replacement_characters or not encoding.startswith(("utf", "euc-kr")):
        _refuse_damaged_utf8(data)
    signs = "\ufffd" if found.contains_replacement_characters else _GARBLED.get(encoding)
    if signs and (garbled := re.search(signs, text)):
        raise ReadError(
            note(
                "The text's encoding cannot be told: line {line:,} would be garbled. "
                "Save the file as UTF-8 and add it again.",
                line=text.count("\n", 0, garbled.start()) + 1,
            )
        )
    return text


def decode_names(names: list[bytes]) -> list[str]:
    """Of the files in a zip. These are often in a DOS code page, and a misspelt one is no reason to refuse its file."""
    from bs4 import UnicodeDammit

    return (UnicodeDammit(b"\n".join(names), user_encodings=_SELF_EVIDENT).unicode_markup or "").split("\n")


def _before_statistics(data: bytes) -> tuple[str, ...]:
    """Statistics follow the bulk of a text, and miss a few Korean words, alone or among English ones."""
    if data.isascii() and (b"\0" in data or b"\x1b$" in data):  # UTF-16 and ISO-2022 would pass for UTF-8
        return ()
    tells_little = len(data.translate(None, _ASCII)) < max(_FEW_BYTES, len(data) / 4)
    return _SELF_EVIDENT if tells_little else ("utf-8",)


def _refuse_damaged_utf8(data: bytes) -> None:
    """Where most of what is not ASCII is whole UTF-8, no other encoding can be right, and the rest is unknown."""
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    if 0 < 2 * damaged <= len(text) - len(text.encode("ascii", "ignore")):
        raise ReadError(
            note(
                "The file is UTF-8, but line {line:,} holds a character in another encoding, or a damaged one. "
                "Retype that character, and add the file again.",
                line=text.count("\n", 0, text.index("\ufffd")) + 1,
            )
        )
