"""PowerPoint presentations, with their speaker notes."""

from collections.abc import Iterator, Mapping

from pipeline.readers import limits, remarks
from pipeline.readers.office import parts
from pipeline.readers.office.archive import Archive, Element, attribute, open_archive, tag
from pipeline.readers.office.numbering import spelt
from pipeline.readers.outline import BOXES, BULLET, HIDDEN_SLIDES, HIDDEN_TEXT, Outline
from pipeline.readers.pdf import ocr
from pipeline.readers.pdf.pictures import add_pictures_on
from pipeline.readers.source import Source
from pipeline.readers.tables.merging import Spanning, span, spread
from pipeline.readers.tables.rows import add_table
from pipeline.records import Extraction

_TITLES = ("title", "ctrTitle")
_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_TRUE = ("1", "true")


def read(source: Source) -> Extraction:
    outline, scanner = Outline(source), ocr.Scanner("slide")
    with open_archive(source) as archive:
        name, presentation = parts.main_part(archive, "presentation")
        parts.add_properties(outline, archive)
        links = archive.links(name)
        slides = [links[attribute(each, "id") or ""][1] for each in presentation.iterfind("{*}sldIdLst/{*}sldId")]
        limits.refuse_over(limits.MAX_PAGES, len(slides), limits.SLIDES)
        people = (each for part in archive.linked(name, "commentAuthors", "authors") for each in archive.xml(part))
        authors = {each.get("id"): each.get("name") for each in people}
        for number, part in enumerate(slides, 1):
            if (slide := archive.xml(part)).get("show") in ("0", "false"):
                outline.leave_out(HIDDEN_SLIDES, str(number))
                continue
            _add_slide(outline, archive, part, slide, number, scanner)
            _add_comments(outline, archive, part, authors)
            source.progress()
    outline.warnings += scanner.warnings()
    return outline.finish()


def _add_slide(
    outline: Outline, archive: Archive, part: str, slide: Element, number: int, scanner: ocr.Scanner
) -> None:
    outline.place, before = f"slide {number}", outline.characters
    outline.start_section()
    addresses = archive.addresses(part)
    for shape in sorted(_shapes(slide), key=lambda shape: _role(shape) not in _TITLES):
        _add_shape(outline, shape, addresses)
    if number == 1:
        outline.title = outline.title or outline.heading
    for graphic in archive.linked(part, *parts.GRAPHICS):
        parts.add_graphic(outline, archive, graphic)
    parts.name_what_is_unread(outline, archive, part)
    # A slide has little text at the best of times, so a picture must be nearly alone to count as its content.
    pictures = map(archive.read, archive.linked(part, "image"))
    add_pictures_on(outline, scanner, pictures, (outline.characters - before) * 4, number)
    outline.place = f"slide {number}, notes"
    for name in archive.linked(part, "notesSlide"):
        for shape in _shapes(archive.xml(name)):
            _add_shape(outline, shape, archive.addresses(name))


def _add_comments(outline: Outline, archive: Archive, part: str, authors: Mapping[str, str]) -> None:
    for name in archive.linked(part, "comments"):
        for each in archive.xml(name).iter("{*}cm", "{*}reply"):
            text = each.findtext("{*}text") or " ".join(_text(outline, body, {}) for body in each.iterfind("{*}txBody"))
            outline.add_paragraph(
                remarks.comment(text, authors.get(each.get("authorId")), each.get("status") == "resolved")
            )


def _shapes(element: Element) -> Iterator[Element]:
    for child in element:
        if tag(child) in ("sp", "tbl"):
            yield child
        elif tag(child) != "Fallback":
            yield from _shapes(child)


def _role(shape: Element) -> str | None:
    placeholder = shape.find(".//{*}ph")
    return None if placeholder is None else placeholder.get("type")


def _add_shape(outline: Outline, shape: Element, addresses: Mapping[str, str]) -> None:
    if any(each.get("hidden") in _TRUE for each in shape.iterfind("{*}nvSpPr/{*}cNvPr")):
        outline.leave_out(HIDDEN_TEXT)
    elif tag(shape) == "tbl":
        rows = [
            [_cell(outline, cell, addresses) for cell in row.iterfind("{*}tc") if not _is_covered(cell)]
            for row in shape.iterfind("{*}tr")
        ]
        add_table(outline, spread(rows))
    elif _role(shape) in _TITLES:
        outline.add_heading(_text(outline, shape, addresses))
    elif _role(shape) != "sldNum":
        _add_paragraphs(outline, shape, addresses)


def _add_paragraphs(outline: Outline, shape: Element, addresses: Mapping[str, str]) -> None:
    """A content placeholder has bullets unless it says otherwise. Other shapes have none."""
    listed = _role(shape) is None and shape.find(".//{*}ph") is not None
    counts: list[int] = []
    for paragraph in shape.iter("{*}p"):
        if not (text := parts.drawn_text(outline, paragraph, addresses)).strip():
            continue
        marks = {tag(each): each for each in paragraph.iterfind("{*}pPr/*")}
        level = next((min(int(each.get("lvl", 0)), 8) for each in paragraph.iterfind("{*}pPr")), 0)
        counts = [*counts, *[0] * 9][: level + 1]
        if (number := marks.get("buAutoNum")) is not None:
            counts[level] = counts[level] + 1 if counts[level] else int(number.get("startAt", 1))
            style = next((name for kind, name in _NUMBER_STYLES.items() if number.get("type", "").startswith(kind)), "")
            outline.add_lines(text, f"{spelt(counts[level], style)}.")
        else:
            counts[level] = 0
            if "buChar" in marks:
                sign = marks["buChar"].get("char", "")
                outline.add_lines(text, sign if sign in BOXES else BULLET)
            else:
                outline.add_lines(text, BULLET if listed and "buNone" not in marks else "")


def _is_covered(cell: Element) -> bool:
    return cell.get("hMerge") in _TRUE or cell.get("vMerge") in _TRUE


def _cell(outline: Outline, cell: Element, addresses: Mapping[str, str]) -> Spanning:
    return Spanning(_text(outline, cell, addresses), span(cell.get("rowSpan")), span(cell.get("gridSpan")))


def _text(outline: Outline, element: Element, addresses: Mapping[str, str]) -> str:
    return " ".join(parts.drawn_text(outline, paragraph, addresses) for paragraph in element.iter("{*}p"))
