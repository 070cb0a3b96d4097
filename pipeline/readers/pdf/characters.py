"""A PDF page's text layer, character by character."""

import ctypes
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pipeline.readers.pdf.layout.geometry import Box
from pipeline.readers.symbols import signs_of

_BOLD = re.compile(r"(?i)bold|black|heavy|demi(?!light)|-medi\b|-bd|cmbx|sfbx")
_FIXED_WIDTH = re.compile(r"(?i)courier|consolas|mono(?!type)|menlo|monaco|console|cmtt|sftt")
_FIXED_PITCH = 1  # among a font's flags
_PRIVATE = re.compile("[\uf020-\uf0ff]")
# Acrobat Distiller numbers the signs of Wingdings anew, unless it moves them to the private range.
_DISTILLED = str.maketrans("89:;\x85\x86\x87\x88\x83\x84\x8aÆ", "✗✓☒☑☐☐☐☐•••→")


class Characters:
    """A character goes by its position in `text`."""

    def __init__(self, page: pdfium.PdfPage, text_objects: Sequence[Any] = ()) -> None:
        self._page = page.get_textpage()
        if page.get_rotation() == 180 and raw.FPDFText_GetCharAngle(self._page.raw, 0) == 0:
            page.set_rotation(0)  # shown upside down, a table's cells would come from right to left
            self._page = page.get_textpage()
        self.handle = self._page.raw
        self._name, self._flags, self._matrix = ctypes.create_string_buffer(128), ctypes.c_int(), raw.FS_MATRIX()
        text = self._page.get_text_range()
        if len(text) != (count := self._page.count_chars()):
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self.handle, n), 0x10FFFF)) for n in range(count))
        self.text = self._with_signs(text, text_objects)

    def box(self, number: int, turn: int = 0) -> Box:
        rectangle = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self.handle, number, rectangle)
        return box_of(rectangle).turned(turn)

    def ink(self, number: int) -> Box:
        left, bottom, right, top = self._page.get_charbox(number)
        return Box(left, -top, right, -bottom)

    def size(self, number: int) -> float:
        raw.FPDFText_GetMatrix(self.handle, number, self._matrix)
        return round(raw.FPDFText_GetFontSize(self.handle, number) * math.hypot(self._matrix.c, self._matrix.d), 1)

    def quarter_turns(self, number: int) -> float:
        raw.FPDFText_GetMatrix(self.handle, number, self._matrix)
        return math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2)

    def baseline(self, number: int, turn: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self.handle, number, x, y)
        return Box(x.value, -y.value, x.value, -y.value).turned(turn).top

    def font(self, number: int) -> str:
        self._name.value = b""
        raw.FPDFText_GetFontInfo(self.handle, number, self._name, len(self._name), self._flags)
        return self._name.value.decode("latin-1").rpartition("+")[2]

    def face(self, number: int) -> tuple[bool, bool]:
        """Whether it is bold, and whether it is set as code is."""
        bold, fixed = _face(self.font(number))
        return bold, fixed or bool(self._flags.value & _FIXED_PITCH and self.text[number].isascii())

    def is_thickened(self, number: int) -> bool:
        """Where a font has no bold, as many Korean ones have not, its letters are drawn with an outline."""
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self.handle, number))
        return bool(mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE)

    def are_drawn_apart(self, number: int, other: int) -> bool:
        """By two text objects. Within one, PDFium finds the spaces well."""
        find = raw.FPDFText_GetTextObject
        return bytes(find(self.handle, number)) != bytes(find(self.handle, other))

    def content_id(self, number: int) -> int:
        """By which the file's tags refer to it."""
        return int(raw.FPDFPageObj_GetMarkedContentID(raw.FPDFText_GetTextObject(self.handle, number)))

    def shade(self, number: int) -> tuple[float, float]:
        """Its darkness and its opacity, from 0 to 1."""
        red, green, blue, opacity = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)
        raw.FPDFText_GetFillColor(self.handle, number, red, green, blue, opacity)
        return 1 - min(red.value, green.value, blue.value) / 255, opacity.value / 255

    def is_unmapped(self, number: int) -> bool:
        return bool(raw.FPDFText_HasUnicodeMapError(self.handle, number) == 1)

    def _with_signs(self, text: str, text_objects: Sequence[Any]) -> str:
        """Only the characters that some symbol font on the page draws are looked up."""
        suspects = set(_PRIVATE.findall(text))
        symbolic: dict[bytes, bool] = {}
        buffer = (ctypes.c_ushort * 512)()
        for each in text_objects:
            font = raw.FPDFTextObj_GetFont(each)
            if (address := bytes(font)) not in symbolic:
                raw.FPDFFont_GetBaseFontName(font, self._name, len(self._name))
                symbolic[address] = bool(signs_of(self._name.value.decode("latin-1").rpartition("+")[2]))
            if symbolic[address]:
                length = raw.FPDFTextObj_GetText(each, self.handle, buffer, ctypes.sizeof(buffer)) // 2
                suspects.update(chr(code) for code in buffer[:length] if 0x20 < code < 0x100)
        if not suspects:
            return text
        return re.sub(f"[{re.escape(''.join(suspects))}]", lambda found: self._sign(found[0], found.start()), text)

    def _sign(self, character: str, number: int) -> str:
        font = self.font(number)
        signs = signs_of(font)
        if signs is signs_of("Symbol") and character in "°±×÷¬µ®©¼½¾" and not self.is_unmapped(number):
            return character  # the file has named it already
        if signs is signs_of("Wingdings"):
            character = character.translate(_DISTILLED)
        return character.translate(signs)


def box_of(rectangle: Any) -> Box:
    return Box(rectangle.left, -rectangle.top, rectangle.right, -rectangle.bottom)


@lru_cache(256)
def _face(font: str) -> tuple[bool, bool]:
    return bool(_BOLD.search(font)), bool(_FIXED_WIDTH.search(font))
