"""OpenDocument texts, spreadsheets and presentations."""

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits, remarks
from pipeline.readers.dates import first_date
from pipeline.readers.office import odf_fields
from pipeline.readers.office.archive import Archive, Element, attribute, open_archive, tag
from pipeline.readers.office.odf_text import Converter, Styles
from pipeline.readers.outline import HIDDEN_SHEETS, HIDDEN_SLIDES, Outline
from pipeline.readers.pdf.pictures import add_pictures
from pipeline.readers.source import Source
from pipeline.readers.tables.merging import retyped, span
from pipeline.readers.tables.sheets import Sheet, add_sheet, with_exact
from pipeline.readers.text.html import add_element
from pipeline.readers.text.html_text import flat, keep_what_is_shown
from pipeline.records import Extraction

_LAST_ROW = 1_048_576


def read(source: Source) -> Extraction:
    outline = Outline(source)
    with open_archive(source) as archive:
        if archive.has_encrypted_parts():
            raise ReadError(
                note("The document is protected by a password, which cannot be opened here. Add an unprotected copy.")
            )
        _add_properties(outline, archive)
        content, shared = archive.xml("content.xml"), [archive.xml("styles.xml")] if "styles.xml" in archive else []
        styles, body = Styles([*shared, content]), content.find("{*}body")[0]
        converter = Converter(styles, archive, body)
        if tag(body) == "spreadsheet":
            _add_sheets(outline, archive, body, styles, converter)
        elif tag(body) == "presentation":
            _add_slides(outline, body, styles, converter)
        else:
            add_element(outline, converter.html(body))
            for margin in (each for part in shared for each in part.iterfind(".//{*}master-page/*")):
                outline.place = tag(margin)
                outline.start_section()
                add_element(outline, converter.html(margin))
        outline.place = "notes"
        outline.start_section()
        add_element(outline, converter.notes)
        if (embedded := sum(1 for _ in body.iter("{*}object", "{*}object-ole")) - converter.charts) > 0:
            outline.warnings.append(note("Embedded charts and files ({count}) were not read.", count=embedded))
        if tag(body) == "text":
            outline.place = "pictures"
            names = (attribute(image, "href") or "" for image in body.iter("{*}image"))
            add_pictures(outline, (archive.read(name) for name in names if name in archive))
    return outline.finish()


def _add_properties(outline: Outline, archive: Archive) -> None:
    if "meta.xml" in archive:
        meta = archive.xml("meta.xml")
        outline.title = meta.findtext(".//{*}title") or ""
        outline.date = first_date(meta.findtext(".//{*}date"), meta.findtext(".//{*}creation-date"))


def _add_slides(outline: Outline, body: Element, styles: Styles, converter: Converter) -> None:
    slides = body.findall("{*}page")
    limits.refuse_over(limits.MAX_PAGES, len(slides), limits.SLIDES)
    for number, slide in enumerate(slides, 1):
        if styles.of(attribute(slide, "style-name")).get("visibility") == "hidden":
            outline.leave_out(HIDDEN_SLIDES, str(number))
            continue
        outline.place = f"slide {number}"
        outline.start_section()
        for shape in sorted(slide, key=lambda shape: attribute(shape, "class") != "title"):
            add_element(outline, converter.html(shape))
        outline.place = f"slide {number}, notes"
        for shape in slide.iterfind("{*}notes/*"):
            add_element(outline, converter.html(shape))
        outline.progress()


def _add_sheets(outline: Outline, archive: Archive, body: Element, styles: Styles, converter: Converter) -> None:
    for table in body.iterfind("{*}table"):
        sheet = Sheet(attribute(table, "name") or "")
        if styles.of(attribute(table, "style-name")).get("display") == "false":
            outline.leave_out(HIDDEN_SHEETS, sheet.name)
            continue
        outline.place = sheet.name
        outline.start_section()
        columns = [
            each for each in table.iter("{*}table-column") for _ in range(_repeats(each, "columns", limits.MAX_COLUMNS))
        ]
        sheet.hidden_columns = {n for n, column in enumerate(columns) if _is_hidden(column)}
        number = 0
        for row in table.iter("{*}table-row"):
            repeats = _repeats(row, "rows", _LAST_ROW)
            if cells := _cells(outline, sheet, row, number, columns, converter):
                limits.refuse_over(limits.MAX_BLOCKS, number + repeats, limits.BLOCKS)
                sheet.grid += [[] for _ in range(number - len(sheet.grid))] + [cells.copy() for _ in range(repeats)]
                sheet.hidden_rows.update(range(number, number + repeats) if _is_hidden(row) else ())
            number += repeats
            if number % 5_000 == 0:
                outline.progress()
        add_sheet(outline, sheet)
        for shapes in table.iterfind("{*}shapes"):  # those that belong to no cell
            add_element(outline, converter.html(shapes))
        for frame in table.iter("{*}object"):
            if (chart := odf_fields.embedded_chart(archive, frame)) is not None:
                outline.add_paragraph(odf_fields.chart_caption(chart))


def _cells(
    outline: Outline, sheet: Sheet, row: Element, top: int, columns: list[Element], converter: Converter
) -> list[str]:
    cells: list[str] = []
    left = 0
    for cell in row:
        repeats = _repeats(cell, "columns", _LAST_ROW)
        style = attribute(columns[left], "default-cell-style-name") if left < len(columns) else None
        if len(cell) and (text := _text(outline, cell, converter, style)):
            limits.refuse_over(limits.MAX_COLUMNS, left + repeats, limits.COLUMNS)
            cells += [""] * (left - len(cells)) + [text] * repeats
            down, across = (span(attribute(cell, f"number-{way}-spanned")) for way in ("rows", "columns"))
            if down * across > 1:
                sheet.merged.append((top, top + down, left, left + across))
        left += repeats
    return cells


def _text(outline: Outline, cell: Element, converter: Converter, style: str | None) -> str:
    made = converter.html(cell, style)
    keep_what_is_shown(outline, made)
    whole, value, day = flat(made), attribute(cell, "value"), attribute(cell, "date-value")
    text = remarks.bare(whole)
    if text and day and not any(map(str.isalpha, text)):  # year first, as from other workbooks
        text = day.removesuffix("T00:00:00").replace("T", " ")
    elif text and value:
        text = with_exact(text, float(value))
    return retyped(text, text + remarks.alone(whole))


def _repeats(element: Element, way: str, most: int) -> int:
    return min(int(attribute(element, f"number-{way}-repeated") or 1), most)


def _is_hidden(element: Element) -> bool:
    return attribute(element, "visibility") in ("collapse", "filter")
