"""OpenDocument text as HTML, which has the same structure under other names."""

from lxml import etree

from pipeline.readers import remarks
from pipeline.readers.office import odf_fields
from pipeline.readers.office.archive import Archive, Element, attribute, tag
from pipeline.readers.office.numbering import STYLE_BY_FIRST, spelt
from pipeline.readers.outline import Outline
from pipeline.readers.runs import raised
from pipeline.readers.text.html_text import ENTRY, flat, keep_what_is_shown

_NAMES = {"p": "p", "list-item": "li", "list-header": "div", "table": "table", "table-row": "tr", "table-cell": "td"}
_NAMES |= {"a": "a", "line-break": "br", "list": "ul", "table-header-rows": "thead", "table-rows": "tbody"}
_CHARACTERS = {"s": " ", "tab": " "}
_NOT_SHOWN = {"tracked-changes", "covered-table-cell", "notes", "title", "desc", "binary-data", "forms", "page-number"}
_NOT_SHOWN |= {"number", "creator", "date", "creator-initials", "table-of-content-source", "note-citation"}
_NOT_SHOWN |= {"date-string", "sender-initials", "alphabetical-index-source", "illustration-index-source"}
_LISTINGS = ("table-of-content", "illustration-index", "table-index", "alphabetical-index")
_DEEPEST_STYLE = 20


class Styles:
    def __init__(self, parts: list[Element]) -> None:
        found = (style for part in parts for style in part.iter("{*}style", "{*}list-style"))
        self._styles = {(tag(style), attribute(style, "name")): style for style in found}
        self._known: dict[str | None, dict[str, str]] = {}
        self.outline = next((style for part in parts for style in part.iter("{*}outline-style")), None)

    def of(self, name: str | None) -> dict[str, str]:
        """Its properties, with those that it inherits, and under "names" the styles on which it is based."""
        if name not in self._known:
            properties, parent = {"names": ""}, name
            for _ in range(_DEEPEST_STYLE):
                if (style := self._styles.get(("style", parent))) is None:
                    break
                own = {key.rpartition("}")[2]: value for each in style for key, value in each.items()}
                properties = own | properties | {"names": f"{properties['names']} {parent}"}
                parent = attribute(style, "parent-style-name")
            self._known[name] = properties
        return self._known[name]

    def listing(self, name: str | None) -> Element | None:
        return self._styles.get(("list-style", name))


class Converter:
    """`notes` gathers footnotes, which stand inside the sentences that they are about. `charts` counts those read."""

    def __init__(self, styles: Styles, archive: Archive, body: Element) -> None:
        self.notes = etree.Element("div")
        self.charts = 0
        self._archive, self._in_a_workbook = archive, tag(body) == "spreadsheet"
        self._controls = odf_fields.controls(body)
        self._ranges = {attribute(end, "name"): "" for end in body.iter("{*}annotation-end")}
        self._styles = styles
        self._counts: dict[Element, list[int]] = {}

    def html(self, element: Element, style: str | None = None) -> Element:
        """`style` stands in for one that the element does not name."""
        root = etree.Element("div")
        self._add(root, element, style)
        return root

    def _add(self, parent: Element, element: Element, style: str | None = None) -> None:
        name = tag(element)
        if (text := self._stand_in(element)) is not None:
            etree.SubElement(parent, "span").text = text
            return
        if name == "object" and (chart := odf_fields.embedded_chart(self._archive, element)) is not None:
            self._add_chart(parent, chart)
            return
        if name == "note":
            mark = element.findtext("{*}note-citation") or ""
            etree.SubElement(parent, "sup").text = mark
            parent = self.notes
            for paragraph in element.iterfind("{*}note-body/*[1]"):
                paragraph.text = f"{raised('', mark) if mark else ''} {paragraph.text or ''}"
        elif name in _NOT_SHOWN:
            return
        properties = self._styles.of(attribute(element, "style-name") or style)
        made = etree.SubElement(parent, self._name(element, properties), _attributes(element, properties))
        made.text = self._label(element) + _CHARACTERS.get(name, element.text or "")
        for child in element:
            self._add(made, child)
            etree.SubElement(made, "span").text = child.tail
        if name in _LISTINGS:  # its lines lead to the document's parts, whether or not they are links
            for line in made.iter("p"):
                line.set(ENTRY, "")

    def _stand_in(self, element: Element) -> str | None:
        """The text for a control, a field or a comment. One on a range of text goes to the range's end."""
        name = tag(element)
        if name == "control":
            return self._controls.get(attribute(element, "control"), "")
        if name == "annotation-end":
            return self._ranges.get(attribute(element, "name"), "")
        if name != "annotation":
            return odf_fields.field_value(element)
        text = etree.Element("div")
        for child in element:
            self._add(text, child)
        keep_what_is_shown(Outline(), text)
        remark = remarks.comment(flat(text), element.findtext("{*}creator"), attribute(element, "resolved") == "true")
        if (key := attribute(element, "name")) not in self._ranges:
            return remark
        self._ranges[key] = remark
        return ""

    def _add_chart(self, parent: Element, chart: Element) -> None:
        """A workbook's chart draws figures that its sheets hold already."""
        self.charts += 1
        if not self._in_a_workbook:
            parent.append(odf_fields.chart_table(chart))

    def _name(self, element: Element, properties: dict[str, str]) -> str:
        name, position = tag(element), properties.get("text-position", "0").split()[0]
        if name == "h":
            return f"h{min(int(attribute(element, 'outline-level') or 1) + 1, 6)}"
        if name == "p" and (
            "Title" in properties["names"].split() or attribute(element.getparent().getparent(), "class") == "title"
        ):
            return "h1"
        if name == "span" and position.rstrip("%") not in ("0", ""):
            return "sub" if position.startswith(("sub", "-")) else "sup"
        if name == "list-item" and _format(*self._list_level(element)):
            return "div"
        return _NAMES.get(name, "span")

    def _label(self, element: Element) -> str:
        """The number before a heading, or before a list item's first paragraph."""
        if tag(element) not in ("p", "h"):
            return ""
        item = element.getparent()
        if tag(item) == "list-item" and element is item[0]:
            return self._label_of_item(item)
        depth = int(attribute(element, "outline-level") or 1) - 1
        numbered = tag(element) == "h" and attribute(element, "is-list-header") != "true"
        return self._next(self._styles.outline, depth, False) if numbered else ""

    def _list_level(self, item: Element) -> tuple[Element | None, int]:
        """The style of its list, and its depth from 0."""
        names = [attribute(each, "style-name") for each in item.iterancestors("{*}list")]
        return self._styles.listing(next(filter(None, names), None)), len(names) - 1

    def _label_of_item(self, item: Element) -> str:
        style, depth = self._list_level(item)
        *_, outermost = item.iterancestors("{*}list")
        continues = any(attribute(outermost, name) for name in ("continue-numbering", "continue-list"))
        return self._next(style, depth, restart=depth == 0 and item.getprevious() is None and not continues)

    def _next(self, style: Element | None, depth: int, restart: bool) -> str:
        if style is None or not _format(style, depth):
            return ""
        level, counts = style[depth], [] if restart else self._counts.get(style, [])[: depth + 1]
        fresh = len(counts) <= depth
        counts += [int(attribute(each, "start-value") or 1) for each in style[len(counts) : depth + 1]]
        counts[depth] += not fresh
        self._counts[style] = counts
        numbers = [spelt(count, STYLE_BY_FIRST.get(_format(style, n), "")) for n, count in enumerate(counts)]
        shown = ".".join(numbers[-int(attribute(level, "display-levels") or 1) :])
        return f"{attribute(level, 'num-prefix') or ''}{shown}{attribute(level, 'num-suffix') or ''} "


def _format(style: Element | None, depth: int) -> str:
    """Empty for a level that is not numbered."""
    return attribute(style[depth], "num-format") or "" if style is not None and depth < len(style) else ""


def _attributes(element: Element, properties: dict[str, str]) -> dict[str, str]:
    spans = {"colspan": "number-columns-spanned", "rowspan": "number-rows-spanned"}
    found = {name: value for name, its_name in spans.items() if (value := attribute(element, its_name))}
    if tag(element) == "a":
        found["href"] = attribute(element, "href") or ""
    if properties.get("text-line-through-style", "none") != "none":
        found["style"] = "text-decoration: line-through"
    elif "none" in (properties.get("display"), attribute(element, "display")):
        found["hidden"] = ""
    return found
