"""Rich Text Format."""

import re
from collections.abc import Iterator
from html import escape

import anydoc

from pipeline.notes import note
from pipeline.readers import remarks
from pipeline.readers.dates import first_date
from pipeline.readers.office.rtf_fields import COMMENT_BY, with_fields_as_text
from pipeline.readers.office.rtf_symbols import with_symbols_as_text
from pipeline.readers.outline import Outline, check_box
from pipeline.readers.source import Source, WrongFormat
from pipeline.readers.text.html import add_html
from pipeline.records import Extraction

SIGNATURE = b"{\\rtf"

# The library reports italics and strike-outs, but not raised or hidden text. So italics, which mean nothing here, are
# made to stand for raised text, and hidden or deleted text is struck out.
_STYLE_WORD = re.compile(rb"\\\\|\\(i|super|up|nosupersub|v|deleted)(\d*)(?![a-zA-Z])")
_STANDS_FOR = {b"super": rb"\i", b"up": rb"\i", b"v": rb"\strike", b"deleted": rb"\strike"}
_CHANGED = re.compile(rb"\\(?:revtim|creatim)\\yr(\d{4})\\mo(\d+)\\dy(\d+)")
LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_LONGEST_BOLD_HEADING = 80


def read(source: Source) -> Extraction:
    outline, data = Outline(source), source.path.read_bytes()
    if SIGNATURE not in data[:20]:
        raise WrongFormat(note("it has no RTF header"))
    outline.date = max(
        filter(None, (first_date(b"-".join(day).decode()) for day in _CHANGED.findall(data))), default=None
    )
    add_rtf(outline, data)
    return outline.finish()


def add_rtf(outline: Outline, data: bytes) -> None:
    data = with_fields_as_text(with_symbols_as_text(data[data.index(SIGNATURE) :]))
    document = anydoc.to_document(_STYLE_WORD.sub(_restyled, data), "rtf")
    markup = _Markup(document.notes)
    add_html(outline, "".join(markup.blocks(document.blocks, may_head=True)))
    outline.start_section()
    outline.place = "footnotes"
    for number, footnote in enumerate(markup.footnotes, 1):
        add_html(outline, f"<ol start={number}><li>{''.join(markup.blocks(footnote.blocks))}</ol>")


def _restyled(found: re.Match[bytes]) -> bytes:
    if not found[1]:
        return found[0]
    if found[1] in _STANDS_FOR:
        return _STANDS_FOR[found[1]] + (b"0" if found[2] == b"0" else b"")
    return rb"\i0" if found[1] == b"nosupersub" else rb"\ulnone"


class _Markup:
    def __init__(self, notes: list[anydoc.Note]) -> None:
        texts = {each.id: " ".join(plain(block.content) for block in each.blocks) for each in notes}
        parts = {name: text.split(COMMENT_BY) for name, text in texts.items() if text.count(COMMENT_BY) == 2}
        self._comments = {name: remarks.comment(text, author) for name, (_, author, text) in parts.items()}
        self.footnotes = [each for each in notes if each.id not in self._comments]
        self._notes = {each.id: number for number, each in enumerate(self.footnotes, 1)}

    def blocks(self, blocks: list[anydoc.Block], may_head: bool = False) -> Iterator[str]:
        for block in blocks:
            if block.list:
                name = "ul" if block.list.marker == "bullet" else "ol"
                items = "".join(self._item(item) for item in block.list.items)
                style = LIST_TYPES.get(block.list.marker, "1")
                yield f"<{name} start={block.list.start} type={style}>{items}</{name}>"
            elif block.table:
                rows = ("".join(self._cell(slot.cell) for slot in row if slot.cell) for row in block.table.grid)
                yield f"<table><tr>{'<tr>'.join(rows)}</table>"
            elif block.content is not None:
                name = f"h{block.level}" if block.level else "h6" if may_head and _is_bold_title(block.content) else "p"
                yield f"<{name}>{self._inline(block.content)}</{name}>"
            else:
                yield from self.blocks(block.blocks or [])
                yield f"<pre>{escape(block.text or '')}</pre>"

    def _item(self, item: anydoc.ListItem) -> str:
        inner = "".join(self.blocks(item.blocks))
        return inner.replace("<p>", f"<p>{escape(item.marker_label)} ", 1) if item.marker_label else f"<li>{inner}</li>"

    def _cell(self, cell: anydoc.Cell) -> str:
        return f"<td colspan={cell.col_span} rowspan={cell.row_span}>{''.join(self.blocks(cell.blocks))}</td>"

    def _inline(self, parts: list[anydoc.Inline]) -> str:
        pieces = []
        for part in parts:
            text = "<br>" if part.kind == "line_break" else escape(part.text or "") + self._inline(part.content or [])
            if part.kind == "checkbox":
                text = check_box(bool(part.checked))
            elif part.target:
                text = f'<a href="{"#" * (part.target.kind == "anchor")}{escape(part.target.value)}">{text}</a>'
            elif part.note_id in self._comments:
                text = escape(self._comments[part.note_id])
            elif part.note_id or (part.style and part.style.italic):
                text = f"<sup>{self._notes.get(part.note_id or '', text)}</sup>"
            pieces.append(f"<del>{text}</del>" if part.style and part.style.strike else text)
        return "".join(pieces)


def plain(parts: list[anydoc.Inline] | None) -> str:
    return "".join((part.text or "") + plain(part.content) for part in parts or ())


def _is_bold_title(parts: list[anydoc.Inline]) -> bool:
    worded = [part for part in parts if (part.text or "").strip()]
    text = "".join(part.text or "" for part in worded).strip()
    return len(text) < _LONGEST_BOLD_HEADING and text[-1:].isalpha() and all(p.style and p.style.bold for p in worded)
