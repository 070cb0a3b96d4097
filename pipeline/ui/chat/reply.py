"""A reply's plain text as HTML: its headings, its most direct sentences, and numbers that open its citations."""

import re
from collections.abc import Iterator

from pipeline.answers.layout import heading_of, shown
from pipeline.chats.records import Turn
from pipeline.ui import text
from pipeline.ui.formatting import formatted

_MARKER = re.compile(r"(?<![\w\]])\[(\d{1,3})\]")  # not the index in argv[1]


def reply_html(turn: Turn) -> str:
    def marker(found: re.Match[str]) -> str:
        if not 1 <= int(found[1]) <= len(turn.citations):  # a footnote of the quoted text's own
            return found[0]
        return f'<span class="marker" data-opens="source_{turn.id}_{int(found[1])}">{found[0]}</span>'

    if turn.citations and not any("direct" in each for each in turn.citations):  # a quotation keeps its own look
        return formatted(turn.response, lambda said: _MARKER.sub(marker, text.html(said)))
    pieces, at = [], 0
    for start, end, element in sorted(_emphases(turn)):
        if start >= at:
            before, within = text.html(turn.response[at:start]), text.html(turn.response[start:end])
            pieces.append(f"{before}<{element}>{within}</{element}>")
            at = end
    return _MARKER.sub(marker, "".join([*pieces, text.html(turn.response[at:])]))


def _emphases(turn: Turn) -> Iterator[tuple[int, int, str]]:
    for citation in turn.citations:
        direct, heading = shown(citation.get("direct", "")), shown(heading_of(citation["passage"]))
        is_all = len(turn.citations) == 1 and direct == shown(citation["quote"])
        if direct and not is_all and (start := turn.response.find(direct)) >= 0:
            yield start, start + len(direct), "mark"
        for line in re.finditer(rf"(?m)^{re.escape(heading)}$", turn.response) if heading else ():
            yield line.start(), line.end(), "b"
