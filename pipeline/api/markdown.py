"""A reply for a client that renders Markdown. Its text stays text there: no link, image, HTML or formula."""

import html
import re

from pipeline.api.outputs import Reply, place_of

_RULE = "\n\n---\n\n"  # no escaped text holds it

# Renderers make links of bare addresses after they have undone escapes, so an address goes into a code span.
_WORD = r"[^\s`<>\[\]\\]+"
_ADDRESS = re.compile(r"//|@\S|www\.|[^\s.]\.[^\W\d_가-힣]{2}", re.IGNORECASE)
_PIECE = re.compile(rf"(?P<mark>\[\d{{1,3}}\](?![(:\[]))|(?P<word>{_WORD})|\S")
_SYNTAX = re.compile(r"[\\*~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_OPENS_A_BLOCK = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[-#+=|:])")
_UNDONE = re.compile(r"`([^`]*)`|\\([!-~])|&#\d+;")


def as_markdown(reply: Reply, trace: str) -> str:
    """The response, any closest passages, and below a rule the sources and a link to the trace."""
    notes = [f"[{number}] {escaped(place_of(each))}" for number, each in enumerate(reply["citations"], 1)]
    for near in [] if reply["citations"] else reply.get("closest", []):
        notes.append(f"**{escaped(place_of(near))}**  \n{escaped(near['quote'])}")
    return escaped(reply["response"]) + _RULE + "\n\n".join([*notes, f"[Trace](<{trace}>)"])


def response_in(markdown: str) -> str:
    """The response again, from what `as_markdown` made of it."""
    text = markdown.partition(_RULE)[0].replace("  \n", "\n")
    return _UNDONE.sub(lambda found: found[1] or found[2] or html.unescape(found[0]), text)


def escaped(text: str) -> str:
    """Keeps line breaks, but not indentation."""
    lines = (_OPENS_A_BLOCK.sub(r"\1\\\2", _PIECE.sub(_piece, line.strip())) for line in text.splitlines())
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", "\n".join(lines))


def _piece(found: re.Match[str]) -> str:
    if found["mark"]:
        return found[0]
    if not found["word"]:  # as a number, since many clients take \[ for the start of a formula
        return f"&#{ord(found[0])};"
    if _ADDRESS.search(found[0]):
        address = found[0].rstrip(".,;:!?")
        return f"`{address}`{found[0].removeprefix(address)}"
    return _SYNTAX.sub(r"\\\g<0>", found[0])
