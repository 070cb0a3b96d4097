"""Word and PowerPoint files in the formats of before 2007, by way of HTML."""

import json
import re
import struct
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any, Literal

import anydoc
import office_oxide

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import remarks
from pipeline.readers.dates import first_date
from pipeline.readers.mail import mime
from pipeline.readers.office import doc_fields, docx, pptx, rtf
from pipeline.readers.office.archive import OLE_SIGNATURE, Element, decrypted, is_encrypted
from pipeline.readers.office.numbering import STYLE_BY_FIRST, spelt
from pipeline.readers.outline import BULLET, FORM_CONTROLS, HIDDEN_SLIDES, Outline
from pipeline.readers.source import Source, WrongFormat
from pipeline.readers.text import html
from pipeline.records import Extraction

_MIME = re.compile(rb"(?im)^Content-Type: *multipart/related")
_SLIDE_COMMENT = re.compile(rb"(?s)\x0f\0\xe0\x2e..\0\0")  # the head of a comment's record
_LISTED_COMMENT = r"(?s)<p><strong>comment:</strong></p>(?:\s*<p>.*?</p>){0,%d}"


def read(source: Source) -> Extraction:
    kind: Literal["doc", "ppt"] = "ppt" if source.path.suffix.lower() == ".ppt" else "doc"
    # Many systems give these endings to a newer file, to RTF or to a web page.
    if source.starts_with(b"PK"):
        return (pptx if kind == "ppt" else docx).read(source)
    if source.starts_with(rtf.SIGNATURE):
        return rtf.read(source)
    if not source.starts_with(OLE_SIGNATURE):
        if _MIME.search(start := source.data()[:4000].replace(b"\0", b"")):  # as Confluence exports a page
            return html.read_markup(source, mime.parse(source, source.data().lstrip(b"\xef\xbb\xbf\r\n ")).html)
        if not start.lstrip(b"\xef\xbb\xbf\xfe\xff\t\r\n ").startswith(b"<"):
            raise WrongFormat(note("it is no Office file"))
        return html.read(source)
    data = decrypted(source).getvalue() if is_encrypted(source) else source.path.read_bytes()
    document = office_oxide.Document.from_bytes(data, kind)
    outline, content = Outline(source), json.loads(document.to_ir_json())
    outline.title = content["metadata"].get("title") or ""
    outline.date = first_date(*map(content["metadata"].get, ("modified", "created")))
    if kind == "ppt":
        _add_slides(outline, content["sections"], document.to_html().split("<hr />"))
        if _SLIDE_COMMENT.search(data):
            outline.leave_out(note("comments"))
    elif (page := html.parse(_word_markup(outline, data, document, content["sections"]))) is not None:
        _mark_items(page, data)
        for heading in page.xpath(".//h1[a[starts-with(@href, '#_Toc')]]"):  # a short first line is taken for a title
            heading.tag = "p"
        html.add_element(outline, page)
    return outline.finish()


def _word_markup(outline: Outline, data: bytes, document: office_oxide.Document, sections: list[Any]) -> str:
    """With its form fields, and with each comment at its anchor."""
    notes = [each for section in sections for each in section["elements"] if each.get("marker") == "comment"]
    try:
        marked = doc_fields.marked(data, document.plain_text(), len(notes))
    except (struct.error, LookupError, ValueError, OSError):  # the text itself could be read
        if b"FORMCHECKBOX" in data.replace(b"\0", b""):
            outline.leave_out(FORM_CONTROLS)
        marked = None
    if not marked:
        return document.to_html()
    markup = office_oxide.Document.from_bytes(marked.data, "doc").to_html()
    values, sign = marked.values, marked.field_sign
    markup = re.sub(rf"{sign}(\d+){sign} *", lambda found: escape(values[int(found[1])]), markup).replace(sign, "")
    body, anchored = markup, iter(notes)
    for each in notes:
        body = re.sub(_LISTED_COMMENT % len(_lines(each)), "", body, count=1)
    if body.count(marked.comment_sign) != len(notes):
        return markup.replace(marked.comment_sign, "")
    return re.sub(marked.comment_sign, lambda _: escape(_comment(next(anchored))), body)


def _comment(element: dict[str, Any]) -> str:
    return remarks.comment(" ".join(_lines(element)), element.get("author"))


def _lines(element: dict[str, Any]) -> list[str]:
    lines = ("".join(run.get("text", "") for run in line.get("content", ())) for line in element["content"])
    return list(filter(str.strip, lines))


def _add_slides(outline: Outline, slides: list[dict[str, object]], pages: list[str]) -> None:
    if len(slides) != len(pages):
        raise ReadError(note("The slides cannot be told apart. Save the file as PPTX and add that."))
    for number, (slide, page) in enumerate(zip(slides, pages, strict=True), 1):
        if slide.get("hidden"):
            outline.leave_out(HIDDEN_SLIDES, str(number))
            continue
        shown, _, notes = page.partition('<aside class="speaker-notes">')
        outline.start_section()
        outline.place = f"slide {number}"
        html.add_html(outline, shown)
        outline.place = f"slide {number}, notes"
        html.add_html(outline, notes)


def _mark_items(page: Element, data: bytes) -> None:
    """office_oxide numbers every list from 1, bullets too. anydoc knows the marks, but not raised or hidden text."""
    marks: dict[str, deque[str]] = defaultdict(deque)
    with suppress(anydoc.ConvertError):
        for text, mark in _items(anydoc.to_document(data, "doc").blocks):
            marks[_opening(text)].append(mark)
    for item in list(page.iter("li")):
        first = next(item.iter("p"), item)
        known = marks[_opening("".join(first.itertext()))]
        item.tag, first.text = "div", f"{known.popleft() if known else BULLET} {first.text or ''}"


def _items(blocks: list[anydoc.Block]) -> Iterator[tuple[str, str]]:
    """Each list item's first paragraph, and its mark."""
    for block in blocks:
        if block.list:
            style = STYLE_BY_FIRST.get(rtf.LIST_TYPES.get(block.list.marker, ""), "")
            for number, item in enumerate(block.list.items, block.list.start):
                mark = BULLET if block.list.marker == "bullet" else item.marker_label or f"{spelt(number, style)}."
                yield "".join(rtf.plain(each.content) for each in item.blocks[:1]), mark
                yield from _items(item.blocks)


def _opening(text: str) -> str:
    return "".join(filter(str.isalpha, text))[:40]
