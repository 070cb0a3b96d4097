"""Markdown, as it reads once rendered."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pipeline.readers import limits
from pipeline.readers.dates import first_date
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.readers.wrapping import join_lines
from pipeline.records import Extraction

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.{0,10000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_FIELD = re.compile(r"^(\w+): *(.*)$", re.MULTILINE)
_INLINE_MARK = re.compile(r"[*_`\[<&\\]")
_HTML_TAG = re.compile(
    r"<!--|</?(?:a|b|i|u|p|br|hr|em|strong|su[bp]|span|div|img|kbd|code|mark|small|font|center|details|summary"
    r"|table|t[rdh]|[uo]l|li|h[1-6]|pre|blockquote|figure|picture|script|style)[\s/>]",
    re.IGNORECASE,
)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """In prose, "[4](KNA)" is a footnote mark and an aside, not a link."""
        return any(mark in url for mark in "/#") or bool(re.search(r"[a-z][.:][a-z]", url))


@cache
def _parser(inline: bool) -> MarkdownIt:
    """Inline parsing is slow, so it is kept for text that has marks. Link definitions and indented text stay text."""
    parser = _Parser("commonmark", {"maxNesting": limits.MAX_NESTING}).enable("table").disable(["reference", "code"])
    return parser if inline else parser.disable("inline")


def read(source: Source) -> Extraction:
    outline = Outline(source)
    markup = re.sub(r"\r\n?", "\n", source.text()).replace("\xa0", " ").replace("\0", "")
    tokens = iter(_parser(inline=False).parse(_after_front_matter(outline, markup)))
    number = ""
    for token in tokens:
        if token.level + 2 > limits.MAX_NESTING:  # the parser drops what lies deeper
            raise RecursionError
        if token.type == "heading_open":
            outline.add_heading(text := _shown(next(tokens).content))
            outline.title = outline.title or (text if token.tag == "h1" else "")
        elif token.type == "list_item_open":
            number = f"{token.info}{token.markup} " if token.info else ""
        elif token.type == "inline":
            outline.add_lines(number + _shown(token.content))
            number = ""
        elif token.type == "fence":
            outline.add_lines(token.content)
        elif token.type == "table_open":
            rows = list(_rows(tokens))
            add_table(outline, rows, header=any(rows[0]))
        elif token.type == "html_block":
            _add_html(outline, token.content)
    return outline.finish()


def _after_front_matter(outline: Outline, text: str) -> str:
    found = _FRONT_MATTER.match(text)
    if not found:
        return text
    fields = {name.lower(): value.strip().strip("\"'") for name, value in _FRONT_FIELD.findall(found[1])}
    outline.title = fields.get("title", "")
    outline.date = first_date(*map(fields.get, ("updated", "lastmod", "modified", "date", "created")))
    outline.add_lines(re.sub(r"(?m)^(?:title|date):.*", "", found[1]))
    outline.add_heading(outline.title)
    return text[found.end() :]


def _rows(tokens: Iterator[Token]) -> Iterator[list[str]]:
    row: list[str] = []
    for token in tokens:
        if token.type == "inline":
            row.append(_shown(token.content))
        elif token.type == "tr_close":
            yield row
            row = []
        elif token.type == "table_close":
            return


def _add_html(outline: Outline, markup: str) -> None:
    if _HTML_TAG.match(markup.lstrip()):
        from pipeline.readers.html import add_html

        add_html(outline, markup)
    else:
        outline.add_lines(markup)


def _shown(content: str) -> str:
    if not _INLINE_MARK.search(content) and "  \n" not in content:
        return join_lines(content.split("\n"))
    tokens = _parser(inline=True).parseInline(content)[0].children or []
    pieces = [""]
    literal: list[bool] = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            literal.append(_is_part_of_a_word(token.markup, pieces[-1], tokens[index + 1].content))
            pieces.append(token.markup if literal[-1] else "")
        elif token.type in ("em_close", "strong_close"):
            pieces.append(token.markup if literal.pop() else "")
        elif token.type == "softbreak":
            pieces.append("\r")
        elif token.type == "hardbreak" or (token.type == "html_inline" and token.content.lower().startswith("<br")):
            pieces.append("\n")
        elif token.type != "html_inline" or not _HTML_TAG.match(token.content):
            pieces.append(token.content)
    return "\n".join(join_lines(line.split("\r")) for line in "".join(pieces).split("\n"))


def _is_part_of_a_word(mark: str, before: str, inside: str) -> bool:
    """As in 2*3*4 and __init__, which Markdown would take for emphasis."""
    return (before[-1:].isalnum() and before[-1].isascii()) or (
        mark == "__" and inside.isidentifier() and inside.islower()
    )
