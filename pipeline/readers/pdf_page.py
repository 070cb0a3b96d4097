"""What PDFium knows of a page: words, rules, pictures, form fields and comments."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from pipeline.errors import ReadError
from pipeline.readers.layout.geometry import Box, Style, Word, around
from pipeline.readers.source import Source

# PDFium gives a line-end hyphen as U+0002 or U+FFFE, with no line break after it.
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_WORD = re.compile(r"(\S+)\s*")
_CHARACTER = re.compile(r"(\S)\s*")
# What a font that does not name its letters gives. Single ones are bullets and mathematical signs.
_UNREADABLE = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ufffd\ue000-\uefff]+")
_GARBLED_WORDS = 5
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi\b|cmbx|sfbx")
_SPELT_OUT = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"})
_SYMBOL_BULLET = re.compile(r"^[\x7f\uf000-\uf8ff](?=\s|$)")
_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)


@contextmanager
def open_pdf(source: Source) -> Iterator[pdfium.PdfDocument]:
    try:
        document = pdfium.PdfDocument(source.path, password=source.password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise ReadError("The PDF is protected by rights management. Add an unprotected copy.") from error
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


class PageText:
    """`words` are by the quarter turns that bring them upright, each in the order in which the file draws them."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        if page.get_rotation() == 180 and raw.FPDFText_GetCharAngle(self._page.raw, 0) == 0:
            page.set_rotation(0)  # shown upside down, a table's cells would come from right to left
            self._page = page.get_textpage()
        self._handle = self._page.raw
        text = self._page.get_text_range()
        if len(text) != (count := self._page.count_chars()):
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self._handle, n), 0x10FFFF)) for n in range(count))
        self.words: dict[int, list[Word]] = defaultdict(list)
        self.length = len(text)
        wholly = _is_garbled(text)
        self.garbled = wholly or sum(len(run) > 2 for run in _UNREADABLE.findall(text)) >= _GARBLED_WORDS
        for line in () if wholly else _LINE.finditer(text):
            if not (self.garbled and _is_garbled(line[0])):
                self._add_words(text, *line.span())

    def all_words(self) -> list[Word]:
        """Every word, in the page's own coordinates."""
        return [word._replace(box=word.box.turned(-turn)) for turn, words in self.words.items() for word in words]

    def style_of(self, words: Sequence[Word]) -> Style:
        middle = words[len(words) // 2].number
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, middle, matrix)
        size = raw.FPDFText_GetFontSize(self._handle, middle) * math.hypot(matrix.c, matrix.d)
        return Style(round(size, 1), all(map(self._is_bold, (middle, words[0].number, words[-1].number))))

    def _is_bold(self, number: int) -> bool:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, number, name, len(name), None)
        return bool(_BOLD.search(name.value))

    def _add_words(self, text: str, start: int, end: int, pattern: re.Pattern[str] = _WORD) -> None:
        first, last = raw.FS_RECTF(), raw.FS_RECTF()
        handle, char_box, turn = self._handle, raw.FPDFText_GetLooseCharBox, None
        for found in pattern.finditer(text, start, end):
            start, end = found.span(1)
            if turn is None:
                turn = round(raw.FPDFText_GetCharAngle(handle, start) / (math.pi / 2)) % 4
            char_box(handle, start, first)
            char_box(handle, end - 1, last)
            left, top, right, bottom = first.left, -first.top, last.right, -first.bottom
            if turn or right < left:
                left, top, right, bottom = around((_box(first), _box(last))).turned(turn)
            if end - start > 1 and right - left > (bottom - top) * (end - start + 0.5):
                self._add_words(text, *found.span(), _CHARACTER)  # marks in neighbouring cells, with no space between
                continue
            word = found[0]
            word = word if word.isascii() and word.isprintable() else _spelt(word)
            self.words[turn].append(Word(word, Box(left, top, right, bottom), start))


def _is_garbled(text: str) -> bool:
    return sum(map(len, _UNREADABLE.findall(text))) > len(text) / 5


def _box(rectangle: Any) -> Box:
    return Box(rectangle.left, -rectangle.top, rectangle.right, -rectangle.bottom)


def _spelt(text: str) -> str:
    text = _SYMBOL_BULLET.sub("•", text)
    return text.translate(_SPELT_OUT).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
            if kind in found and raw.FPDFPageObj_GetBounds(each, left, bottom, right, top):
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


def _string(function: Any, *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
