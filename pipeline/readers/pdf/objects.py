"""Opens a PDF, lists what its pages draw, and draws them."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.pdf.layout.geometry import Box, around_points
from pipeline.readers.pdf.layout.rules import Art, Greys
from pipeline.readers.source import Source

_MOST_SEGMENTS = 2_000
_THICK = 4  # points; a thinner path is one rule
_ICON = 24  # points
_ART_SCALE = 2  # pixels to a point
_ART_SIDE = 2_400  # pixels
_LONGEST_SIDE = 4_200  # pixels
_AS_IT_IS = pdfium.PdfMatrix()
_DRAWN = (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)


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
        return around_points([convert.to_bitmap(box.left, -box.top), convert.to_bitmap(box.right, -box.bottom)])

    return bitmap.to_pil().convert("RGB"), to_pixels


class Objects:
    """The bounds of a page's paths and pictures, and the handles of its text."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self.paths: list[Box] = []
        self.pictures: list[Box] = []
        self.text_objects: list[Any] = []
        self._large_pictures: list[Any] = []
        handle = page.raw
        self._collect(raw.FPDFPage_GetObject(handle, n) for n in range(raw.FPDFPage_CountObjects(handle)))

    def art(self, turn: int) -> Art:
        return Art(page_box(self._page).turned(turn), lambda: self._paint(turn))

    def draw(self, area: Box, turn: int, dpi: int, text: bool = True) -> Image.Image:
        """A part of the page, upright and in greys."""
        scale = min(dpi / 72, _LONGEST_SIDE / max(area.width, area.height))
        return self._render(area, turn, scale, [] if text else self.text_objects).to_pil().copy()

    def _paint(self, turn: int) -> Greys:
        """Text and large pictures are left out, which is most of the work of drawing a page."""
        page = page_box(self._page).turned(turn)
        scale = min(_ART_SCALE, _ART_SIDE / max(page.width, page.height))
        bitmap = self._render(page, turn, scale, self.text_objects + self._large_pictures)
        return Greys(memoryview(bitmap.buffer).cast("B"), bitmap.stride, bitmap.width / page.width)

    def _render(self, area: Box, turn: int, scale: float, left_out: list[Any]) -> pdfium.PdfBitmap:
        page = page_box(self._page).turned(turn)
        for each in left_out:
            raw.FPDFPageObj_SetIsActive(each, False)
        bitmap = self._page.render(
            scale=scale,
            rotation=-(self._page.get_rotation() + 90 * turn) % 360,
            crop=(area.left - page.left, page.bottom - area.bottom, page.right - area.right, area.top - page.top),
            grayscale=True,
            draw_annots=False,
            may_draw_forms=False,
        )
        for each in left_out:
            raw.FPDFPageObj_SetIsActive(each, True)
        return bitmap

    def _collect(self, objects: Iterator[Any], placement: pdfium.PdfMatrix = _AS_IT_IS, depth: int = 0) -> None:
        left, bottom, right, top = (ctypes.c_float() for _ in range(4))
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.text_objects.append(each)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < 8:
                matrix = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(each, matrix)
                inner = (raw.FPDFFormObj_GetObject(each, n) for n in range(raw.FPDFFormObj_CountObjects(each)))
                self._collect(inner, pdfium.PdfMatrix.from_raw(matrix).multiply(placement), depth + 1)
            elif kind in _DRAWN and raw.FPDFPageObj_GetBounds(each, left, bottom, right, top):
                bounds = left.value, bottom.value, right.value, top.value
                x0, y0, x1, y1 = placement.on_rect(*bounds) if depth else bounds
                box = Box(x0, -y1, x1, -y0)
                if kind == raw.FPDF_PAGEOBJ_PATH:
                    rules = _separate_rules(each, placement) if min(box.width, box.height) > _THICK else []
                    self.paths += rules or [box]
                else:
                    self.pictures.append(box)
                    if min(box.width, box.height) > _ICON:
                        self._large_pictures.append(each)


def _separate_rules(path: Any, placement: pdfium.PdfMatrix) -> list[Box]:
    """Some programs draw all of a table's rules as one path, lifting the pen between them."""
    count = raw.FPDFPath_CountSegments(path)
    if not 4 <= count <= _MOST_SEGMENTS or count == 5:  # a rectangle has five
        return []
    strokes: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for number in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if kind == raw.FPDF_SEGMENT_MOVETO or not strokes:
            strokes.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        strokes[-1].append((x.value, y.value))
    if len(strokes) < 2:
        return []
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(path, matrix)
    on_page = pdfium.PdfMatrix.from_raw(matrix).multiply(placement).on_point
    ends = ([on_page(*point) for point in stroke] for stroke in strokes)
    return [around_points((across, -up) for across, up in points) for points in ends]
