"""Which writing system a text uses."""

import re

HANGUL = "가-힣"
HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
CJK = HANGUL + HAN_AND_KANA  # scripts in which a space does not tell where a word ends

_HANGUL_WORD = re.compile(f"[{HANGUL}]+")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
_NAME = re.compile(r"(?<!\S)\S*(?:\w[.@][A-Za-z]|://)[!-~]*")  # of a file or a page, up to a Korean ending


def is_korean(text: str) -> bool:
    """Korean prose borrows Latin names freely, so only lower-case words count against it.

    A file's name or an address says nothing of the language around it.
    """
    if any(map(str.isalpha, prose := _NAME.sub(" ", text))):
        text = prose
    korean = len(_HANGUL_WORD.findall(text))
    return korean > 0 and korean >= len(_LOWER_CASE_WORD.findall(text))
