"""What stays the same in a name however it is typed: its letters, its words and its sound."""

import re
import unicodedata
from functools import lru_cache

_ACCENT = re.compile("[\u0300-\u036f]")
# "C++", "A-", "<5", "-5" and "1.5" keep their marks, and so does "1/11/2024", which is not "11/1/2024".
_DECORATION = re.compile(r"(?!(?<=\d)(?:\.\d|[-/]\d\d?(?!\d))|^-\d|-$)[^\w+#<>≤≥]|_")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)|_")

_FIRST_SOUNDS = ("k", "k", "n", "t", "t", "l", "m", "p", "p", "s", "s", "", "s", "s", "s", "k", "t", "p", "")
_LAST_SOUNDS = ("", *"kkknnntllllllllmpp", "t", "t", "n", "s", "s", "k", "t", "p", "")
_LATIN_SOUNDS = [
    (re.compile(written), sound)
    for written, sound in (
        (r"r(?![aeiouy])|gh(?=t)", ""),
        (r"ch|sh|c(?=[eiy])|g(?=e)|ti(?=on)|[zj]", "s"),
        (r"ng(?![aeiou])", "n"),
        ("x", "ks"),
        ("ph|[bfv]", "p"),
        ("[cgq]", "k"),
        ("d", "t"),
        ("r", "l"),
        ("[^kntlmps]", ""),
    )
]


def key_of(text: str) -> str:
    """Equal for "North", "north." and "Ｎｏｒｔｈ"."""
    return _DECORATION.sub("", plain(text).replace("&", "and")).replace("/", "-") or text


def plain(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def spaced(name: str) -> str:
    """ "unitPrice" and "unit_price" as people would write them."""
    return " ".join(_HUMP.sub(" ", name).split())


@lru_cache(maxsize=8192)
def sound_of(name: str) -> str:
    """Its consonants, coarsely, which are the same for "Netflix" and "넷플릭스"."""
    sounds = plain(name)
    for written, sound in _LATIN_SOUNDS if sounds.isascii() else ():
        sounds = written.sub(sound, sounds)
    if not sounds.isascii():
        syllables = [ord(letter) - ord("가") for letter in sounds if "가" <= letter <= "힣"]
        sounds = "".join(_FIRST_SOUNDS[each // 588] + _LAST_SOUNDS[each % 28] for each in syllables)
    return re.sub(r"(.)\1+", r"\1", sounds)
