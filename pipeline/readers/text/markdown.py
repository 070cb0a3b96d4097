"""Markdown, as it reads once rendered."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pipeline.readers import limits
from pipeline.readers.dates import first_date
from pipeline.readers.outline import BULLET, STRUCK_OUT, Outline
from pipeline.readers.runs import SHIFTS, Run, joined
from pipeline.readers.source import Source
from pipeline.readers.tables.rows import add_table
from pipeline.readers.text.wrapping import FIELD, is_prose, join_lines
from pipeline.records import Extraction

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.{0,10000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_FIELD = re.compile(r"^(\w+): *(.*)$", re.MULTILINE)
_INLINE_MARK = re.compile(r"[*_`\[<&\\~]")
_NOTE_MARK = re.compile(r"\[\^(\w{1,12})\]:?")
_LETTERED = re.compile(r"(\(?(?:[a-z]|[ivx]{2,4}|[가나다라마바사])[.)]|\d+(?:\.\d+)+\.?|[①-⑳•])\s")
_STYLE_TAG = re.compile(r"(?i)<(/?)(su[bp]|del|s|strike)[\s>]")
_HTML_TAG = re.compile(
    r"<!--|</?(?:a|b|i|u|p|br|hr|em|strong|su[bp]|s|del|ins|span|div|img|kbd|code|mark|small|font|center|details|summary"
    r"|table|t[rdh]|[uo]l|li|h[1-6]|pre|blockquote|figure|picture|script|style)[\s/>]",
    re.IGNORECASE,
)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """In prose, "[4](KNA)" is a footnote mark and an aside, not a link."""
        return any(mark in url for mark in "/#") or bool(re.search(r"[a-z][.:][a-z]", url))


@cache
def _parser(inline: bool) -> MarkdownIt:
    """Inline parsing is slow, so it is kept for text that has marks. Link definitions stay text."""
    parser = _Parser("commonmark", {"maxNesting": limits.MAX_NESTING}).enable(["table", "strikethrough"])
    parser.disable("reference")
    return parser if inline else parser.disable("inline")


def read(source: Source) -> Extraction:
    outline = Outline(source)
    markup = re.sub(r"\r\n?", "\n", source.text()).replace("\xa0", " ").replace("\0", "")
    add_markdown(outline, _after_front_matter(outline, markup))
    return outline.finish()


def add_markdown(outline: Outline, markup: str) -> None:
    tokens = iter(_parser(inline=False).parse(markup))
    mark = ""
    numbers: list[int] = []
    for token in tokens:
        if token.level + 2 > limits.MAX_NESTING:  # the parser drops what lies deeper
            raise RecursionError
        if token.type == "heading_open":
            outline.add_heading(text := _shown(outline, next(tokens).content), int(token.tag[1]))
            outline.title = outline.title or (text if token.tag == "h1" else "")
        elif token.tag in ("ol", "ul"):
            outline.depth += token.nesting
            numbers = [*numbers, 0] if token.nesting > 0 else numbers[:-1]
        elif token.type == "list_item_open":  # a list may number every item 1
            numbers[-1] = max(numbers[-1] + 1, int(token.info)) if numbers[-1] and token.info else int(token.info or 0)
            mark = f"{numbers[-1]}{token.markup}" if token.info else BULLET
        elif token.type == "inline":
            for part in _parts(token.content):
                outline.add_lines(_shown(outline, part), mark)
                mark = ""
        elif token.type == "code_block" and is_prose(token.content):  # indented by habit
            add_markdown(outline, "\n".join(map(str.lstrip, token.content.split("\n"))))
        elif token.type in ("fence", "code_block"):
            outline.add_code(token.content)
        elif token.type == "table_open":
            rows = list(_rows(outline, tokens))
            add_table(outline, rows, header=any(rows[0]))
        elif token.type == "html_block":
            _add_html(outline, token.content)


def _parts(paragraph: str) -> list[str]:
    """Markdown runs together the lines that people mean apart: lettered items, fields, and turns of speech."""
    if "\n" not in paragraph:
        return [paragraph]
    lines = paragraph.split("\n")
    bare = [line.replace("**", "").lstrip() for line in lines]
    starts = [n for n, line in enumerate(bare) if _LETTERED.match(line)]
    starts = starts if len(starts) > 1 else []
    if FIELD.match(bare[0]):
        starts += [n for n, line in enumerate(bare) if FIELD.match(line) and not line[0].islower()]
    return ["\n".join(lines[start:end]) for start, end in pairwise(sorted({0, *starts, len(lines)}))]


def _after_front_matter(outline: Outline, text: str) -> str:
    found = _FRONT_MATTER.match(text)
    if not found:
        return text
    fields = {name.lower(): value.strip().strip("\"'") for name, value in _FRONT_FIELD.findall(found[1])}
    outline.title = fields.get("title", "")
    outline.date = first_date(*map(fields.get, ("updated", "lastmod", "modified", "date", "created")))
    outline.add_lines(re.sub(r"(?m)^(?:title|date):.*", "", found[1]))
    outline.add_heading(outline.title, 0)
    return text[found.end() :]


def _rows(outline: Outline, tokens: Iterator[Token]) -> Iterator[list[str]]:
    row: list[str] = []
    for token in tokens:
        if token.type == "inline":
            row.append(_shown(outline, token.content))
        elif token.type == "tr_close":
            yield row
            row = []
        elif token.type == "table_close":
            return


def _add_html(outline: Outline, markup: str) -> None:
    if _HTML_TAG.match(markup.lstrip()):
        from pipeline.readers.text.html import add_html

        add_html(outline, markup)
    else:
        outline.add_lines(markup)


def _shown(outline: Outline, content: str) -> str:
    if not _INLINE_MARK.search(content) and "  \n" not in content:
        return join_lines(content.split("\n"))
    runs: list[Run] = []
    style = ""
    for piece in _pieces(_parser(inline=True).parseInline(_NOTE_MARK.sub(r"<sup>\1</sup>", content))[0].children or []):
        if isinstance(piece, re.Match):
            style = "" if piece[1] else piece[2].lower()
        elif not style or style in SHIFTS:
            runs.append(Run(piece, SHIFTS.get(style, "")))
        elif piece.strip():
            outline.leave_out(STRUCK_OUT)
    return "\n".join(join_lines(line.split("\r")) for line in joined(runs).split("\n"))


def _pieces(tokens: list[Token]) -> Iterator[str | re.Match[str]]:
    """Text, with a carriage return where a line was only wrapped, and the tags that change what text means."""
    literal: list[bool] = []
    for index, token in enumerate(tokens):
        markup = (
            token.content if token.type == "html_inline" else {"s_open": "<s>", "s_close": "</s>"}.get(token.type, "")
        )
        if token.type in ("em_open", "strong_open"):
            before = tokens[index - 1].content if index else ""
            literal.append(_is_part_of_a_word(token.markup, before, tokens[index + 1].content))
            yield token.markup if literal[-1] else ""
        elif token.type in ("em_close", "strong_close"):
            yield token.markup if literal.pop() else ""
        elif token.type == "softbreak":
            yield "\r"
        elif token.type == "hardbreak" or markup.lower().startswith("<br"):
            yield "\n"
        elif tag := _STYLE_TAG.match(markup):
            yield tag
        elif not _HTML_TAG.match(markup):
            yield token.content


def _is_part_of_a_word(mark: str, before: str, inside: str) -> bool:
    """As in 2*3*4 and __init__, which Markdown would take for emphasis."""
    return (before[-1:].isalnum() and before[-1].isascii()) or (
        mark == "__" and inside.isidentifier() and inside.islower()
    )
