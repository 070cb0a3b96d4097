"""What PDFium knows of a page: rules, pictures, form fields and comments."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.pdf.layout.geometry import Box, around
from pipeline.readers.source import Source

_MOST_SEGMENTS = 1_000
_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)


@contextmanager
def open_pdf(source: Source) -> Iterator[pdfium.PdfDocument]:
    try:
        document = pdfium.PdfDocument(source.path, password=source.password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise ReadError(note("The PDF is protected by rights management. Add an unprotected copy.")) from error
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            raise
        if not source.password:
            raise source.locked() from error
        try:  # one password is given for many files, and this one may open without any
            document = pdfium.PdfDocument(source.path)
        except pdfium.PdfiumError:
            raise source.locked() from error
    with closing(document):
        document.init_forms()
        yield document


def page_box(page: pdfium.PdfPage) -> Box:
    left, bottom, right, top = page.get_bbox()
    return Box(left, -top, right, -bottom)


def draw(page: pdfium.PdfPage, dpi: int, longest_side: int) -> tuple[Image.Image, Callable[[Box], Box]]:
    """The page as a reader sees it, and a function from the page's coordinates to the picture's."""
    bitmap = page.render(scale=min(dpi / 72, longest_side / max(page.get_size())))
    convert = bitmap.get_posconv(page)

    def to_pixels(box: Box) -> Box:
        corners = (convert.to_bitmap(box.left, -box.top), convert.to_bitmap(box.right, -box.bottom))
        return around(Box(x, y, x, y) for x, y in corners)

    return bitmap.to_pil().convert("RGB"), to_pixels


def drawings(page: pdfium.PdfPage) -> tuple[list[Box], list[Box]]:
    """The bounds of the page's paths, and of its pictures."""
    found: dict[int, list[Box]] = {raw.FPDF_PAGEOBJ_PATH: [], raw.FPDF_PAGEOBJ_IMAGE: []}
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))

    def collect(objects: Iterator[Any], placement: pdfium.PdfMatrix, depth: int) -> None:
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_PATH and (rules := _separate_rules(each, placement)):
                found[kind] += rules
            elif kind in found and raw.FPDFPageObj_GetBounds(each, left, bottom, right, top):
                x0, y0, x1, y1 = placement.on_rect(left.value, bottom.value, right.value, top.value)
                found[kind].append(Box(x0, -y1, x1, -y0))
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < 8:
                matrix = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(each, matrix)
                inner = (raw.FPDFFormObj_GetObject(each, n) for n in range(raw.FPDFFormObj_CountObjects(each)))
                collect(inner, pdfium.PdfMatrix.from_raw(matrix).multiply(placement), depth + 1)

    handle = page.raw
    collect(
        (raw.FPDFPage_GetObject(handle, n) for n in range(raw.FPDFPage_CountObjects(handle))), pdfium.PdfMatrix(), 0
    )
    return found[raw.FPDF_PAGEOBJ_PATH], found[raw.FPDF_PAGEOBJ_IMAGE]


def _separate_rules(path: Any, placement: pdfium.PdfMatrix) -> list[Box]:
    """Some programs draw all of a table's rules as one path, lifting the pen between them."""
    count = raw.FPDFPath_CountSegments(path)
    if count < 4 or count % 2 or count > _MOST_SEGMENTS:
        return []
    points, x, y = [], ctypes.c_float(), ctypes.c_float()
    for number in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        if raw.FPDFPathSegment_GetType(segment) != (raw.FPDF_SEGMENT_LINETO if number % 2 else raw.FPDF_SEGMENT_MOVETO):
            return []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((x.value, y.value))
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(path, matrix)
    on_page = pdfium.PdfMatrix.from_raw(matrix).multiply(placement).on_point
    ends = [Box(across, -up, across, -up) for across, up in (on_page(*point) for point in points)]
    return [around(ends[number : number + 2]) for number in range(0, count, 2)]


def annotations(page: pdfium.PdfPage) -> Iterator[str]:
    """Filled-in form fields and comments, which are not among a page's words."""
    form = page.formenv
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(note)
        if kind in _COMMENTS:
            yield _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
            label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
            if value not in ("", "Off"):
                yield f"{label or _string(raw.FPDFAnnot_GetFormFieldName, form, note)}: {value}"
        raw.FPDFPage_CloseAnnot(note)


def strike_outs(page: pdfium.PdfPage) -> Iterator[Box]:
    """The lines that a reviewer drew through words."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note, area = raw.FPDFPage_GetAnnot(page, number), raw.FS_QUADPOINTSF()
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, index, area)
                xs, middle = (area.x1, area.x2, area.x3, area.x4), -(area.y1 + area.y2 + area.y3 + area.y4) / 4
                yield Box(min(xs), middle, max(xs), middle)
        raw.FPDFPage_CloseAnnot(note)


def _string(function: Any, *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
