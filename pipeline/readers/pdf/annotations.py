"""What lies on top of a PDF's page: form fields, comments, links and a reviewer's strokes."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pipeline.readers import remarks
from pipeline.readers.pdf.characters import box_of
from pipeline.readers.pdf.layout.fields import Field
from pipeline.readers.pdf.layout.geometry import Box, around_points

_COMMENTS = {
    *(raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY),
    *(raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_CARET, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE),
}
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_MOST_ANNOTATIONS = 2_000


@dataclass
class Annotations:
    """`remarks` are comments and addresses. `inner_links` counts the links to other places in the file."""

    fields: list[Field] = field(default_factory=list)
    remarks: list[tuple[Box, str]] = field(default_factory=list)
    strokes: list[Box] = field(default_factory=list)
    inner_links: int = 0


def annotations(page: pdfium.PdfPage, turn: int) -> Annotations:
    found, rectangle = Annotations(), raw.FS_RECTF()
    for number in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if raw.FPDFAnnot_GetRect(annotation, rectangle) and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            left, top, right, bottom = box_of(rectangle)
            box = around_points([(left, top), (right, bottom)])  # any two corners may be given
            _add(found, page, annotation, box.turned(turn), turn)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, page: pdfium.PdfPage, annotation: Any, box: Box, turn: int) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_LINK:
        address = _address(page, annotation)
        if not address:
            found.inner_links += 1
        elif link := remarks.link(address):
            found.remarks.append((box, link))
    elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
        found.fields += _field(page.formenv, annotation, box)
    elif kind == raw.FPDF_ANNOT_FREETEXT and (text := _entry(annotation, b"Contents").strip()):
        found.fields.append(Field(box, text, typed_on=True))
    elif kind in _COMMENTS:
        marked = [each.turned(turn) for each in _marked_lines(annotation)]
        if comment := remarks.comment(_entry(annotation, b"Contents"), _entry(annotation, b"T")):
            found.remarks.append((marked[-1] if marked else box, comment))
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            found.strokes += [each._replace(top=each.centre[1], bottom=each.centre[1]) for each in marked]


def _field(form: Any, widget: Any, box: Box) -> list[Field]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    if kind in _BOXES:
        return [Field(box, "", name, ticked=bool(raw.FPDFAnnot_IsChecked(form, widget)))]
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, *_CHOICES):
        return []
    options = range(raw.FPDFAnnot_GetOptionCount(form, widget)) if kind in _CHOICES else ()
    chosen = [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, widget, n)]  # a list shows names, not values
    value = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
    return [Field(box, (value or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)).strip(), name)]


def _address(page: pdfium.PdfPage, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0) or 1)
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return buffer.value.decode("utf-8", "replace")


def _marked_lines(annotation: Any) -> list[Box]:
    lines, area = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, area)
        corners = (area.x1, area.y1), (area.x2, area.y2), (area.x3, area.y3), (area.x4, area.y4)
        lines.append(around_points((x, -y) for x, y in corners))
    return lines


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(function: Any, *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
