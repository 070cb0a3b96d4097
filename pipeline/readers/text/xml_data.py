"""XML, read as the records and named values that JSON would hold."""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers.office.archive import SAFE_XML, Element, tag
from pipeline.readers.outline import Outline
from pipeline.readers.runs import SHIFTS, Run, joined
from pipeline.readers.source import Source
from pipeline.readers.text.json_data import add_data, grouped
from pipeline.records import Extraction

_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+;)", re.DOTALL)


def read(source: Source) -> Extraction:
    outline = Outline(source)
    parser = etree.XMLParser(encoding="utf-8", **{**SAFE_XML, "resolve_entities": "internal"})
    try:
        root = etree.fromstring(_ENTITY.sub(_as_numbers, source.markup().strip()).encode(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise RecursionError from error
        raise ReadError(note("The file is not valid XML: {cause}. Correct it.", cause=error.msg)) from error
    add_data(outline, _value(root), (tag(root),))
    return outline.finish()


def _as_numbers(found: re.Match[str]) -> str:
    """HTML's entities, which many XML formats declare in a file that is not at hand."""
    return "".join(f"&#{ord(letter)};" for letter in html5[found[1]]) if found[1] in html5 else found[0]


def _value(element: Element) -> Any:
    fields = [(name.rpartition("}")[2], value) for name, value in element.items() if "XMLSchema-instance" not in name]
    if len(element) and not any((text or "").strip() for text in (element.text, *(child.tail for child in element))):
        return grouped([*fields, *((tag(child), _value(child)) for child in element)])
    text = " ".join(joined(_runs(element)).split())
    return grouped([*fields, ("", text)]) if fields else text


def _runs(element: Element) -> Iterator[Run]:
    yield Run(element.text or "", SHIFTS.get(tag(element), ""))
    for child in element:
        yield from _runs(child)
        yield Run(child.tail or "")
