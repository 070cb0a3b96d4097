"""The text of Word's paragraphs, as their formatting shows it."""

from collections.abc import Iterator
from itertools import groupby

from pipeline.readers import remarks
from pipeline.readers.office import parts
from pipeline.readers.office.archive import Element, attribute, tag, word_value
from pipeline.readers.office.docx_fields import Fields, control_value, field_link, is_on
from pipeline.readers.outline import HIDDEN_TEXT, STRUCK_OUT, Outline
from pipeline.readers.runs import SHIFTS, Run, Shift, joined
from pipeline.readers.symbols import signs_of

_NOT_SHOWN = {"Fallback", "del", "moveFrom", "pPr", "rPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_MARKS = ("footnoteReference", "endnoteReference", "footnoteRef", "endnoteRef")
_FIELD_PARTS = ("fldChar", "instrText")
_PARTS = ("t", "sym", "txbxContent", "commentReference", *_CHARACTERS, *_NOTE_MARKS, *_FIELD_PARTS)
_LEFT_OUT = {"strike": STRUCK_OUT, "dstrike": STRUCK_OUT, "vanish": HIDDEN_TEXT}
_FIXED_WIDTH = ("courier", "consolas", "mono", "menlo", "monaco", "console", "coding")

Properties = dict[str, Element]


class Formatting:
    """`addresses` are those of the part that is being read, and `comments` are remarks by their id."""

    def __init__(self, outline: Outline, styles: list[Element]) -> None:
        self.addresses: dict[str, str] = {}
        self.comments: dict[str | None, str] = {}
        self._outline = outline
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._inherited: dict[str | None, Properties] = {}
        self._notes: dict[str, dict[str | None, int]] = {"foot": {}, "end": {}}

    def styles(self, name: str | None) -> list[Element]:
        """The style, then those on which it is based."""
        styles: list[Element] = []
        while name and (style := self._styles.get(name)) is not None and style not in styles:
            styles.append(style)
            name = word_value(style, "basedOn")
        return styles

    def text(self, paragraph: Element) -> str:
        runs: list[Run] = []
        fields = Fields()
        for around, group in groupby(self._runs(paragraph), key=lambda each: _around(each[0])):
            own = list(group)
            shown = [part for run, properties in own for part in self._shown(run, properties, fields)]
            runs += self._wrapped(around, shown, any(self._is_prompt(properties) for _, properties in own))
        return joined(runs)

    def _shown(self, run: Element, properties: Properties, fields: Fields) -> Iterator[Run]:
        shift = SHIFTS.get(attribute(properties.get("vertAlign"), "val"), "")
        font = attribute(properties.get("rFonts"), "ascii") or ""
        reasons = [reason for name, reason in _LEFT_OUT.items() if is_on(properties.get(name))]
        for part in within(run, *_PARTS):
            if (name := tag(part)) == "commentReference":
                yield Run(self.comments.get(attribute(part, "id"), ""))
                continue
            found = Run(fields.step(part)) if name in _FIELD_PARTS else self._part(part, shift, font)
            if not reasons:
                fields.add_text("" if name in _FIELD_PARTS else found.text)
                yield found
            elif found.text.strip():
                self._outline.leave_out(reasons[0])

    def _wrapped(self, around: Element | None, runs: list[Run], is_prompt: bool) -> list[Run]:
        if around is None or not any(run.text.strip() for run in runs):
            return runs
        if tag(around) == "sdt":
            value = control_value(around, is_prompt)
            return runs if value is None else [Run(value), *(Run(remarks.alone(run.text)) for run in runs)]
        link = parts.link(self.addresses, around, attribute(around, "anchor"))
        return [*runs, Run(link or field_link(attribute(around, "instr") or ""))]

    def _is_prompt(self, properties: Properties) -> bool:
        styles = self.styles(name := attribute(properties.get("rStyle"), "val"))
        return name == "PlaceholderText" or any(word_value(each, "name") == "Placeholder Text" for each in styles)

    def is_code(self, paragraph: Element) -> bool:
        fonts = (attribute(each.get("rFonts"), "ascii") or "" for run, each in self._runs(paragraph) if _has_text(run))
        fixed = [any(name in font.lower() for name in _FIXED_WIDTH) for font in fonts]
        return bool(fixed) and all(fixed)

    def _runs(self, paragraph: Element) -> Iterator[tuple[Element, Properties]]:
        common = self._of_style(word_value(paragraph, "pPr/{*}pStyle"))
        for run in within(paragraph, "r"):
            own = _properties(run)
            yield run, common | self._of_style(attribute(own.get("rStyle"), "val")) | own

    def _of_style(self, name: str | None) -> Properties:
        if name not in self._inherited:
            self._inherited[name] = {
                key: v for style in self.styles(name)[::-1] for key, v in _properties(style).items()
            }
        return self._inherited[name]

    def _part(self, part: Element, shift: Shift, font: str) -> Run:
        name = tag(part)
        if name == "sym":
            sign = chr(int(attribute(part, "char") or "20", 16))
            return Run(sign.translate(signs_of(attribute(part, "font") or font)), shift)
        if name not in _NOTE_MARKS:
            return Run((part.text or "").translate(signs_of(font)) if name == "t" else _CHARACTERS.get(name, ""), shift)
        note = part if name.endswith("Reference") else next(part.iterancestors("{*}footnote", "{*}endnote"), None)
        numbers = self._notes[name.partition("note")[0]]
        return Run(f"{numbers.setdefault(attribute(note, 'id'), len(numbers) + 1)}", "raised")


def within(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost such elements, through content controls, tracked insertions and other wrappers."""
    for child in element:
        if (name := tag(child)) in tags:
            yield child
        elif name not in _NOT_SHOWN and len(child) and not (name == "sdt" and _is_watermark(child)):
            yield from within(child, *tags)


def is_bold(element: Element) -> bool:
    marks = [run.find("{*}rPr/{*}b") for run in element.iter("{*}r") if _has_text(run)]
    return bool(marks) and all(map(is_on, marks))


def _around(run: Element) -> Element | None:
    """The nearest link or content control."""
    return next(run.iterancestors("{*}hyperlink", "{*}fldSimple", "{*}sdt"), None)


def _is_watermark(control: Element) -> bool:
    return word_value(control, "sdtPr/{*}docPartObj/{*}docPartGallery") == "Watermarks"


def _has_text(run: Element) -> bool:
    return bool((run.findtext("{*}t") or "").strip())


def _properties(element: Element) -> Properties:
    return {tag(each): each for properties in element.iterchildren("{*}rPr") for each in properties}
