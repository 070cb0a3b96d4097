"""Hangul documents. python-hwpx converts HWP 5 to HWPX, whose XML is walked because its exporters leave out notes."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import remarks
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import OLE_SIGNATURE, Archive, Element, open_archive, tag
from pipeline.readers.office.charts import add_chart
from pipeline.readers.office.hwp_text import Formatting
from pipeline.readers.outline import Outline
from pipeline.readers.pdf.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables.merging import Spanning, span, spread
from pipeline.readers.tables.rows import add_table
from pipeline.records import Extraction

_LOCKED = note(
    "The document is protected by a password, by encryption or for distribution only. Add an unprotected copy."
)
_LONGEST_HEADING = 60  # outline styles are used for numbered body text too
# The first repeats its siblings for older programs. The others hold comments, which are read with their sentences.
_NOT_BODY = ("default", "fieldBegin", "hiddenComment", "memogroup")


def read(source: Source) -> Extraction:
    outline = Outline(source)
    with _open(source) as archive:
        if archive.has_encrypted_parts():
            raise ReadError(_LOCKED)
        package = archive.xml("Contents/content.hpf")
        stamps = {meta.get("name"): meta.text for meta in package.iter("{*}meta")}
        outline.title = package.findtext(".//{*}title") or ""
        outline.date = first_date(*map(stamps.get, ("ModifiedDate", "CreatedDate", "date")))
        formatting = Formatting(outline, archive.xml("Contents/header.xml"))
        parts = [item.get("href") for item in package.iter("{*}item") if item.get("href") in archive]
        for part in parts:
            if re.search(r"(?i)(?:section|masterpage)\d+\.xml$", part):
                _add(outline, archive.xml(part), formatting, archive)
        pictures = (archive.read(part) for part in parts if part.startswith("BinData/"))
        add_pictures(outline, pictures)
    return outline.finish()


@contextmanager
def _open(source: Source) -> Iterator[Archive]:
    if source.starts_with(b"HWP Document File V"):
        raise ReadError(note("The document is in the Hangul 97 format, which cannot be read. Save it as HWPX."))
    if not source.starts_with(OLE_SIGNATURE):
        with open_archive(source) as archive:
            yield archive
        return
    from hwpx import HwpxDocument
    from hwpx.errors import Hwp5Error

    try:
        package = HwpxDocument.open(source.path).package
    except Hwp5Error as error:
        if re.search("password|distribution|drm", error.code):
            raise ReadError(_LOCKED) from error
        raise
    with zipfile.ZipFile(io.BytesIO(), "w") as converted:
        for name in package.part_names():
            converted.writestr(name, package.read(name))
        yield Archive(converted)


def _add(outline: Outline, container: Element, formatting: Formatting, archive: Archive) -> None:
    for element in _within(container):
        if tag(element) == "tbl":
            _add_table(outline, element, formatting, archive)
            continue
        if tag(element) == "chart":
            if element.get("chartIDRef", "") in archive:
                add_chart(outline, archive.xml(element.get("chartIDRef")))
            continue
        was_in_contents = formatting.in_contents
        text, mark, level = formatting.text(element), formatting.mark(element), formatting.heading_level(element)
        shown = remarks.bare(text)
        if formatting.in_contents or (was_in_contents and shown[-1:].isdigit()):
            outline.add_entry(text, mark)
        elif level is not None and len(shown) <= _LONGEST_HEADING and not shown.endswith("."):
            outline.add_heading(text, level)
        else:
            outline.add_lines(text, mark)
        _add(outline, element, formatting, archive)  # the tables, notes, headers and text boxes that it anchors


def _within(element: Element) -> Iterator[Element]:
    for child in element:
        if tag(child) in ("p", "tbl", "chart"):
            yield child
        elif tag(child) not in _NOT_BODY:
            yield from _within(child)


def _add_table(outline: Outline, table: Element, formatting: Formatting, archive: Archive) -> None:
    rows = [row.findall("{*}tc") for row in table.iterfind("{*}tr")]
    if len(rows) < 2 or max(map(len, rows)) < 2 or table.find(".//{*}tbl") is not None:
        _add(outline, table, formatting, archive)  # a frame or a page layout, not data
        return
    for caption in table.iterfind("{*}caption"):
        _add(outline, caption, formatting, archive)
    add_table(outline, spread([[_cell(cell, formatting) for cell in row] for row in rows]))


def _paragraphs(element: Element) -> Iterator[Element]:
    for each in _within(element):
        yield each
        yield from _paragraphs(each)


def _cell(cell: Element, formatting: Formatting) -> Spanning:
    spans: dict[str, str] = next((dict(each.attrib) for each in cell.iterfind("{*}cellSpan")), {})
    text = " ".join(map(formatting.text, _paragraphs(cell)))
    return Spanning(text, span(spans.get("rowSpan")), span(spans.get("colSpan")))
