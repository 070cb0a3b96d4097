"""A number in square brackets marks a citation or a footnote, unless it is an index, as in argv[1]."""

import re
from collections.abc import Callable

INDEX = r"(?<=[A-Za-z_])\d*(?:\[\d[\d, ]{0,20}\])+"
_INDEX_OR_MARK = re.compile(rf"{INDEX}|\[(\d[\d,– -]{{0,20}})\]")


def replace_marks(text: str, new: Callable[[str], str]) -> str:
    """`new` is given what stands between the brackets. A footnote's mark may hold several numbers."""
    return _INDEX_OR_MARK.sub(lambda found: new(found[1]) if found[1] else found[0], text)


def replace_citations(text: str, new: Callable[[int], str]) -> str:
    """A citation's mark holds one number, and none as large as a year."""
    return replace_marks(text, lambda mark: new(int(mark)) if re.fullmatch(r"\d{1,3}", mark) else f"[{mark}]")
