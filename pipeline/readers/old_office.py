"""Word and PowerPoint files in the formats of before 2007, by way of HTML."""

import json
from typing import Literal

import office_oxide

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import docx, html, pptx, rtf
from pipeline.readers.archive import OLE_SIGNATURE, decrypted, is_encrypted
from pipeline.readers.dates import first_date
from pipeline.readers.outline import HIDDEN_SLIDES, Outline
from pipeline.readers.source import Source, WrongFormat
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
    else:
        html.add_html(outline, document.to_html())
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
