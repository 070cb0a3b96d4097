"""Whose words each part of a message's body is: its sender's, or those of older mail that it quotes."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from pipeline.readers.dates import written_dates
from pipeline.readers.outline import Outline
from pipeline.readers.text import html
from pipeline.readers.text.plain_text import add_text
from pipeline.records import Block

# What mail programs write above a quotation: a line that ends in "wrote:", or the older message's header.
_WROTE = re.compile(r",? ?(?:wrote|writes|(?:님이 )?작성|schrieb|a écrit|escribió)(?=[^:]{0,80}:$)")
_RULE = re.compile(r"(?i)-{2,} ?(?:original|forwarded|원본|전달된) ?\w* ?-{2,}|Begin forwarded message:")
_FROM = re.compile(r"\*?(?:From|보낸 ?(?:사람|이)|Von|De) ?:\*? ?(.+)")
_SENT = re.compile(r"(?:Sent|Date|날짜|시간|Gesendet|Datum|Envoyé) ?: ?(.+)")
_SUBJECT = re.compile(r"(?:Subject|제목|Betreff|Objet) ?:")
_FIELD = re.compile(r"\*?[^\W\d][\w -]{0,14} ?:")
_MARKS = re.compile(r"(?:> ?)*")
_UP_TO_THE_TIME = re.compile(r".*\d(?::\d\d|\d{3}\b)(?: ?[AaPp]\.?[Mm]\.?)?(?: ?\(?(?:GMT|UTC)?[+-][\d:]+\)?)?,? ")
_HEADER_LINES = 8
_LONGEST_LINE = 250
_SECOND = datetime.timedelta(seconds=1)


@dataclass
class Quoted:
    """An older message. Where its date is not given, `sent` is a moment before the mail that quotes it."""

    depth: int
    sender: str
    sent: datetime.datetime | None
    is_dated: bool = False
    has_begun: bool = False


def add_plain_body(outline: Outline, text: str) -> None:
    for depth, lines in groupby(_unmarked(text), key=lambda each: each[0]):
        outline.quote_depth = depth
        outline.start_section()
        add_text(outline, "\n".join("\n" * bool(_RULE.search(line) or _FROM.match(line)) + line for _, line in lines))


def add_html_body(outline: Outline, markup: str) -> None:
    if (page := html.parse(markup)) is not None:
        for quotation in page.iter("blockquote"):
            if re.search(r"border: ?none(?!.*border-left)", quotation.get("style", "")):  # only indented
                quotation.tag = "div"
        html.add_element(outline, page)


def by_author(
    blocks: list[Block], depths: list[int], sent: datetime.datetime | None
) -> Iterator[tuple[Block, Quoted | None]]:
    """`depths` counts the quotations around each block."""
    marked = (each for block, depth in zip(blocks, depths, strict=True) for each in _cut_at_marks(block, depth))
    parts = [(part, depth) for block, depth in marked for part in _cut_at_openings(block)]
    own = Quoted(0, "", sent, has_begun=True)
    around, earlier = [own], dict[int, Quoted]()
    for index, (block, depth) in enumerate(parts):
        if depth > around[-1].depth and not around[-1].has_begun:  # its opening line stood outside the marks
            around[-1].depth = depth
        while around[-1].depth > depth:
            earlier[around[-1].depth] = around[-1]
            around.pop()
        ahead = parts[index : index + _HEADER_LINES + 1]
        follows_a_rule = index and _RULE.fullmatch(parts[index - 1][0].text)
        if not follows_a_rule and (opening := _opening(ahead)):
            around.append(_older(around[-1], depth, *opening))
            around[-1].has_begun = not all(map(_is_of_a_header, block.text.split("\n")))
        elif depth > around[-1].depth:  # a reply between the lines goes back to the same message
            around.append(earlier.get(depth) or _older(around[-1], depth, "", "", has_begun=True))
        elif not _FIELD.match(block.text):
            around[-1].has_begun = True
        yield block, None if around[-1] is own else around[-1]


def _is_of_a_header(line: str) -> bool:
    return bool(line.endswith(":") or _FIELD.match(line) or _RULE.search(line))


def _cut_at_marks(block: Block, depth: int) -> Iterator[tuple[Block, int]]:
    """Some programs quote with ">" in HTML too."""
    if block.row or not re.search(r"(?m)^> (?!\d)", block.text):
        yield block, depth
        return
    for more, lines in groupby(_unmarked(block.text), key=lambda each: each[0]):
        if text := "\n".join(line for _, line in lines if line.strip()):
            yield replace(block, text=text), depth + more


def _unmarked(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number of quotation marks, and the rest of it."""
    return ((found[0].count(">"), line[found.end() :]) for line in text.splitlines() if (found := _MARKS.match(line)))


def _cut_at_openings(block: Block) -> Iterator[Block]:
    """In HTML, a mere line break may be all that parts a reply from what it quotes."""
    lines = block.text.split("\n") if block.kind in ("text", "code") else [block.text]
    opening = (n for n, line in enumerate(lines) if _RULE.search(line) or _FROM.match(line) or _WROTE.search(line))
    if cut := next(opening, 0):
        yield replace(block, text="\n".join(lines[:cut]))
    yield replace(block, text="\n".join(lines[cut:]))


def _opening(ahead: list[tuple[Block, int]]) -> tuple[str, str] | None:
    """The sender and the date's words, if a quoted message starts with the first of these blocks."""
    lines = [line for block, _ in ahead for line in block.text.split("\n", _HEADER_LINES)][: _HEADER_LINES + 1]
    first, is_ruled = lines[0], bool(_RULE.search(lines[0]))
    if is_ruled or _FROM.match(first):
        header = "\n".join(takewhile(_FIELD.match, lines[is_ruled:]))
        sender, sent = _FROM.search(header), _SENT.search(header)
        if is_ruled or (sent and _SUBJECT.search(header)):  # a timetable has From and Date too
            return sender[1] if sender else "", sent[1] if sent else ""
    if len(first) > _LONGEST_LINE or not first.endswith(":"):
        return None
    is_marked, has_verb, has_date = ahead[1:] and ahead[1][1] > ahead[0][1], _WROTE.search(first), written_dates(first)
    if (is_marked and (has_verb or has_date)) or (has_verb and has_date and "@" in first):
        return _UP_TO_THE_TIME.sub("", _WROTE.sub("", re.sub(r"<[^<>]*>", "", first)), count=1), first
    return None


def _older(reply: Quoted, depth: int, sender: str, date: str, has_begun: bool = False) -> Quoted:
    """A quoted date is in the time zone of whoever quoted it, and may be meant either way round."""
    latest = reply.sent and reply.sent - _SECOND * max(1, depth - reply.depth)
    readings = [each.replace(tzinfo=latest.tzinfo if latest else None) for each in written_dates(date)]
    possible = [each for each in readings if not latest or each.date() <= latest.date()]
    sent = min(possible[-1], latest or possible[-1]) if possible else latest
    return Quoted(depth, name_in(sender), sent, bool(possible), has_begun)


def name_in(sender: str) -> str:
    """Without the address, unless that is all."""
    name = re.split(r" ?[<\[]| \(\S+@", sender)[0].strip(" \"':,")
    return (name or sender.strip(' "<>:'))[:80]
