"""Word and PowerPoint files in the formats of before 2007, by way of HTML."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import anydoc
import office_oxide

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.dates import first_date
from pipeline.readers.office import docx, pptx, rtf
from pipeline.readers.office.archive import OLE_SIGNATURE, Element, decrypted, is_encrypted
from pipeline.readers.office.numbering import STYLE_BY_FIRST, spelt
from pipeline.readers.outline import BULLET, HIDDEN_SLIDES, Outline
from pipeline.readers.source import Source, WrongFormat
from pipeline.readers.text import html
from pipeline.records import Extraction


def read(source: Source) -> Extraction:
    kind: Literal["doc", "ppt"] = "ppt" if source.path.suffix.lower() == ".ppt" else "doc"
    # Many systems give these endings to a newer file, to RTF or to a web page.
    if source.starts_with(b"PK"):
        return (pptx if kind == "ppt" else docx).read(source)
    if source.starts_with(rtf.SIGNATURE):
        return rtf.read(source)
    if not source.starts_with(OLE_SIGNATURE):
        if not source.text().lstrip().startswith("<"):
            raise WrongFormat(note("it is no Office file"))
        return html.read(source)
    data = decrypted(source).getvalue() if is_encrypted(source) else source.path.read_bytes()
    document = office_oxide.Document.from_bytes(data, kind)
    outline, content = Outline(source), json.loads(document.to_ir_json())
    outline.title = content["metadata"].get("title") or ""
    outline.date = first_date(*map(content["metadata"].get, ("modified", "created")))
    if kind == "ppt":
        _add_slides(outline, content["sections"], document.to_html().split("<hr />"))
    elif (page := html.parse(document.to_html())) is not None:
        _mark_items(page, data)
        html.add_element(outline, page)
    return outline.finish()


def _add_slides(outline: Outline, slides: list[dict[str, object]], pages: list[str]) -> None:
    if len(slides) != len(pages):
        raise ReadError(note("The slides cannot be told apart. Save the file as PPTX and add that."))
    for number, (slide, page) in enumerate(zip(slides, pages, strict=True), 1):
        if slide.get("hidden"):
            outline.leave_out(HIDDEN_SLIDES, str(number))
            continue
        shown, _, notes = page.partition('<aside class="speaker-notes">')
        outline.start_section()
        for outline.place, markup in ((f"slide {number}", shown), (f"slide {number}, notes", notes)):
            html.add_html(outline, markup)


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
                yield "".join(_text(each.content) for each in item.blocks[:1]), mark
                yield from _items(item.blocks)


def _text(parts: list[anydoc.Inline] | None) -> str:
    return "".join((part.text or "") + _text(part.content) for part in parts or ())


def _opening(text: str) -> str:
    return "".join(filter(str.isalpha, text))[:40]
