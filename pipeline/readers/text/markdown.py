"""Markdown, as it reads once rendered."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pipeline.readers import limits, remarks
from pipeline.readers.outline import BULLET, HIDDEN_TEXT, STRUCK_OUT, Outline, check_box
from pipeline.readers.runs import SHIFTS, Run, joined
from pipeline.readers.source import Source
from pipeline.readers.tables.rows import add_table
from pipeline.readers.text.front_matter import take_front_matter
from pipeline.readers.text.wrapping import FIELD, is_prose, join_lines
from pipeline.records import Extraction

_TASK = re.compile(r"\[([ xX])\]\s")
_ENTRY = re.compile(  # a link to a heading of the same document, and at most a number beside it
    r"[\d\s.*_•-]*+(?:\[(?:[^\[\]]|\[[^\[\]]*\])++\]\(<?#(?:[^()]|\([^()]*\))++\)|\[\[#[^\]]+\]\])"
    r"[\d\s.*_\\]*+(?:<br ?/?>)?"
)
_COMMENT = re.compile(r"(?<![\w%])%%.*?%%", re.DOTALL)
_ANCHOR = re.compile(r"""(?i)<a\s[^>]*?href=["']?([^"'\s>]+)""")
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
        return not url or any(mark in url for mark in "/#") or bool(re.search(r"[a-z][.:][a-z]", url))


@cache
def _parser(inline: bool) -> MarkdownIt:
    """Inline parsing is slow, so it is kept for text that has marks."""
    parser = _Parser("commonmark", {"maxNesting": limits.MAX_NESTING}).enable(["table", "strikethrough"])
    return parser if inline else parser.disable("inline")


def read(source: Source) -> Extraction:
    outline = Outline(source)
    markup = re.sub(r"\r\n?", "\n", source.text()).replace("\xa0", " ").replace("\0", "")
    aliases, markup = take_front_matter(outline, markup)
    add_markdown(outline, markup)
    title = remarks.bare(outline.title)
    if others := ", ".join(each for each in aliases if each != title):  # the title is in every passage's context
        outline.title = f"{title} ({others})" if title else others
    return outline.finish()


def add_markdown(outline: Outline, markup: str) -> None:
    defined: dict[str, Any] = {}  # the parser keeps link definitions here
    tokens = _uncommented(outline, _parser(inline=False).parse(markup, defined))
    mark = ""
    numbers: list[int] = []
    for token in tokens:
        if token.level + 2 > limits.MAX_NESTING:  # the parser drops what lies deeper
            raise RecursionError
        if token.type == "heading_open":
            text = _shown(outline, next(tokens).content, defined)
            outline.add_heading(text if mark in ("", BULLET) else f"{mark} {text}", int(token.tag[1]))
            mark = ""
            outline.title = outline.title or (text if token.tag == "h1" else "")
        elif token.tag in ("ol", "ul"):
            outline.depth += token.nesting
            numbers = [*numbers, 0] if token.nesting > 0 else numbers[:-1]
        elif token.type == "list_item_open":  # a list may number every item 1
            numbers[-1] = max(numbers[-1] + 1, int(token.info)) if numbers[-1] and token.info else int(token.info or 0)
            mark = f"{numbers[-1]}{token.markup}" if token.info else BULLET
        elif token.type == "inline":
            _add_paragraph(outline, token.content, mark, defined)
            mark = ""
        elif token.type == "code_block" and is_prose(token.content):  # indented by habit
            add_markdown(outline, "\n".join(map(str.lstrip, token.content.split("\n"))))
        elif token.type in ("fence", "code_block"):
            outline.add_code(token.content)
        elif token.type == "table_open":
            rows = list(_rows(outline, tokens, defined))
            add_table(outline, rows, header=any(rows[0]))
        elif token.type == "html_block":
            _add_html(outline, token.content)
    for label, definition in defined.get("references", {}).items():
        if label.startswith("^"):  # a footnote that is only an address
            outline.add_lines(_shown(outline, f"[{label.lower()}]: {definition['href']} {definition['title']}", {}))


def _uncommented(outline: Outline, tokens: list[Token]) -> Iterator[Token]:
    """Obsidian hides what stands between two %%, in one paragraph or from the start of one to the end of another."""
    opened = None
    for index, token in enumerate(tokens):
        if token.type != "inline" or "%%" not in token.content:
            continue
        before = token.content
        if opened is not None and before.endswith("%%"):
            for hidden in tokens[opened : index + 1]:
                hidden.content = ""
            opened = None
        elif "`" not in before:
            token.content = _COMMENT.sub("", before)
            opened = index if opened is None and token.content.startswith("%%") else opened
        if token.content != before:
            outline.leave_out(HIDDEN_TEXT)
    return iter(tokens)


def _add_paragraph(outline: Outline, content: str, mark: str, defined: dict[str, Any]) -> None:
    if mark and (task := _TASK.match(content)):
        mark, content = f"{mark.strip(BULLET)}{check_box(task[1] != ' ')}".strip(), content[task.end() :]
    if all(map(_ENTRY.fullmatch, lines := content.split("\n"))):
        outline.add_entry("\n".join(_shown(outline, line, defined) for line in lines), mark)
        return
    for part in _parts(content):
        outline.add_lines(_shown(outline, part, defined), mark)
        mark = ""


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


def _rows(outline: Outline, tokens: Iterator[Token], defined: dict[str, Any]) -> Iterator[list[str]]:
    row: list[str] = []
    for token in tokens:
        if token.type == "inline":
            row.append(_shown(outline, token.content, defined))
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


def _shown(outline: Outline, content: str, defined: dict[str, Any]) -> str:
    if not _INLINE_MARK.search(content) and "  \n" not in content:
        return join_lines(content.split("\n"))
    runs: list[Run] = []
    style = ""
    [parsed] = _parser(inline=True).parseInline(_NOTE_MARK.sub(r"<sup>\1</sup>", content), defined)
    for piece in _pieces(list(_with_addresses(parsed.children or []))):
        if isinstance(piece, re.Match):
            style = "" if piece[1] else piece[2].lower()
        elif not style or style in SHIFTS:
            runs.append(Run(remarks.bare(piece) if style else piece, SHIFTS.get(style, "")))
        elif piece.strip():
            outline.leave_out(STRUCK_OUT)
    return "\n".join(join_lines(line.split("\r")) for line in joined(runs).split("\n"))


def _with_addresses(tokens: list[Token]) -> Iterator[Token]:
    """After each link that has words. A picture that is a link, such as a badge, has none."""
    address, worded = "", False
    for token in tokens:
        markup = token.content if token.type == "html_inline" else ""
        if (anchor := _ANCHOR.match(markup)) or token.type == "link_open":
            address, worded = anchor[1] if anchor else str(token.attrs["href"]), False
        elif token.type == "link_close" or markup.lower() == "</a>":
            token = Token("text", "", 0, content=remarks.link(address) if worded else "")
            address = ""
        worded = worded or (token.type in ("text", "code_inline") and bool(token.content.strip()))
        yield token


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
