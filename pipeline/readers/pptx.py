"""PowerPoint presentations, with their speaker notes."""

from collections.abc import Iterator

from pipeline.readers import limits, ocr, office
from pipeline.readers.archive import Archive, Element, attribute, open_archive, tag
from pipeline.readers.merging import Spanning, span, spread
from pipeline.readers.outline import Outline
from pipeline.readers.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables import add_table
from pipeline.records import Extraction

_TITLES = ("title", "ctrTitle")
_TRUE = ("1", "true")


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner("slide")
    with open_archive(source) as archive:
        name, presentation = office.main_part(archive, "presentation")
        office.add_properties(outline, archive)
        links = archive.links(name)
        slides = [links[attribute(each, "id") or ""][1] for each in presentation.iterfind("{*}sldIdLst/{*}sldId")]
        limits.refuse_over(limits.MAX_PAGES, len(slides), "slides")
        for number, slide in enumerate(slides, 1):
            _add_slide(outline, archive, slide, number, scanner)
            source.progress()
    outline.warnings += scanner.warnings()
    return outline.finish()


def _add_slide(outline: Outline, archive: Archive, part: str, number: int, scanner: ocr.Scanner) -> None:
    outline.place, outline.heading, before = f"slide {number}", "", outline.characters
    for shape in sorted(_shapes(archive.xml(part)), key=lambda shape: _role(shape) not in _TITLES):
        _add_shape(outline, shape)
    if number == 1:
        outline.title = outline.title or outline.heading
    office.add_graphics(outline, archive, part)
    # A slide has little text at the best of times, so a picture must be nearly alone to count as its content.
    add_pictures(
        outline, scanner, map(archive.read, archive.linked(part, "image")), (outline.characters - before) * 4, number
    )
    outline.place = f"slide {number}, notes"
    for name in archive.linked(part, "notesSlide", "comments"):
        notes = archive.xml(name)
        for text in notes.iterfind("{*}cm/{*}text"):
            outline.add_paragraph(text.text or "")
        for shape in [*_shapes(notes), *notes.iterfind("{*}cm")]:
            _add_shape(outline, shape)


def _shapes(element: Element) -> Iterator[Element]:
    for child in element:
        if tag(child) in ("sp", "tbl"):
            yield child
        elif tag(child) != "Fallback":
            yield from _shapes(child)


def _role(shape: Element) -> str | None:
    placeholder = shape.find(".//{*}ph")
    return None if placeholder is None else placeholder.get("type")


def _add_shape(outline: Outline, shape: Element) -> None:
    if tag(shape) == "tbl":
        rows = [
            [_cell(cell) for cell in row.iterfind("{*}tc") if not _is_covered(cell)] for row in shape.iterfind("{*}tr")
        ]
        add_table(outline, spread(rows))
    elif _role(shape) in _TITLES:
        outline.add_heading(_text(shape))
    elif _role(shape) != "sldNum":
        for paragraph in shape.iter("{*}p"):
            outline.add_paragraph(office.drawn_text(paragraph))


def _is_covered(cell: Element) -> bool:
    return cell.get("hMerge") in _TRUE or cell.get("vMerge") in _TRUE


def _cell(cell: Element) -> Spanning:
    return Spanning(_text(cell), span(cell.get("rowSpan")), span(cell.get("gridSpan")))


def _text(element: Element) -> str:
    return " ".join(map(office.drawn_text, element.iter("{*}p")))
