"""XML, read as the records and named values that JSON would hold."""

from typing import Any

from lxml import etree

from pipeline.errors import ReadError
from pipeline.readers.archive import SAFE_XML, Element, tag
from pipeline.readers.json_data import add_data, grouped
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.records import Extraction


def read(source: Source) -> Extraction:
    outline = Outline(source)
    parser = etree.XMLParser(encoding="utf-8", **{**SAFE_XML, "resolve_entities": "internal"})
    try:
        root = etree.fromstring(source.text().strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise RecursionError from error
        raise ReadError(f"The file is not valid XML: {error.msg}. Correct it.") from error
    add_data(outline, _value(root), (tag(root),))
    return outline.finish()


def _value(element: Element) -> Any:
    fields = [(name.rpartition("}")[2], value) for name, value in element.items() if "XMLSchema-instance" not in name]
    if len(element) and not any((text or "").strip() for text in (element.text, *(child.tail for child in element))):
        return grouped([*fields, *((tag(child), _value(child)) for child in element)])
    text = " ".join("".join(element.itertext()).split())
    return grouped([*fields, ("", text)]) if fields else text
