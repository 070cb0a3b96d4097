"""The little formatting that a written answer may have: lists and tables. All else in it stays text."""

import re
from collections.abc import Callable

from pipeline.ui import text

_ITEM = r"( *)(?:-|(\d{1,2})\.) (.*)"
_ROW = r"\| .* \|"
_BLOCK = re.compile(
    rf"(?m)\n{{0,2}}^(?:(?P<table>{_ROW}\n\|(?: --- \|)+(?:\n{_ROW})*)|(?P<list>{_ITEM}(?:\n{_ITEM})*))$\n{{0,2}}"
)

Inline = Callable[[str], str]


def formatted(answer: str, inline: Inline) -> str:
    """`inline` turns a piece of text into HTML, and must escape it."""
    pieces, at = [], 0
    for block in _BLOCK.finditer(answer):
        drawn = _table(block["table"], inline) if block["table"] else _list(block["list"], inline)
        pieces += [inline(answer[at : block.start()]), drawn]
        at = block.end()
    return "".join([*pieces, inline(answer[at:])])


def _list(block: str, inline: Inline) -> str:
    """An item keeps its own number, since a step may be named by it."""
    items = []
    for indentation, number, said in re.findall(_ITEM, block):
        kind = ("step" if number else "point") + " inner" * bool(indentation)
        items.append(f'<li class="{kind}" value="{number or 0}">{inline(said)}</li>')
    return f'<ol class="written-list">{"".join(items)}</ol>'


def _table(block: str, inline: Inline) -> str:
    header, _rule, *rows = (row[2:-2].split(" | ") for row in block.split("\n"))
    return f'<div class="written-table" tabindex="0">{text.table(header, rows, inline)}</div>'
