"""What Excel keeps beside a sheet's cells: comments and check boxes."""

import re
from collections.abc import Callable, Iterator

from lxml import etree

from pipeline.readers import remarks
from pipeline.readers.office.archive import SAFE_XML, Archive, Element
from pipeline.readers.outline import check_box

_ROW_HEIGHT, _COLUMN_WIDTH = 20, 64  # pixels, unless the sheet changes them


def comments(archive: Archive, book: str, sheet: str, text_of: Callable[[Element], str]) -> Iterator[tuple[str, str]]:
    """Each with its cell's name. A thread is saved as a note too, under a notice for older programs."""
    threads = [each for name in archive.linked(sheet, "threadedComment") for each in archive.xml(name)]
    people = {
        each.get("id"): each.get("displayName")
        for name in (archive.linked(book, "person") if threads else ())
        for each in archive.xml(name)
    }
    done = {each.get("ref") for each in threads if each.get("done") in ("1", "true")}
    for each in threads:
        text, cell = each.findtext("{*}text") or "", each.get("ref", "")
        yield cell, remarks.comment(text, people.get(each.get("personId")), cell in done)
    threaded = {each.get("ref") for each in threads}
    for notes in map(archive.xml, archive.linked(sheet, "comments")):
        authors = {str(number): each.text for number, each in enumerate(notes.iterfind("{*}authors/*"))}
        for each in notes.iterfind("{*}commentList/{*}comment"):
            if each.get("ref") not in threaded:
                yield each.get("ref", ""), remarks.comment(text_of(each[0]), authors.get(each.get("authorId")))


def boxes(archive: Archive, sheet: str) -> Iterator[tuple[int, int, str]]:
    """The row and column that each lies over, and its state with its label."""
    for name in archive.linked(sheet, "vmlDrawing"):
        drawing = etree.fromstring(archive.read(name) or b"<a/>", etree.XMLParser(recover=True, **SAFE_XML))
        for data in drawing.iter("{*}ClientData") if drawing is not None else ():
            anchor = [int(each) for each in re.findall(r"\d+", data.findtext("{*}Anchor") or "")]
            shape = data.getparent()
            shown = not re.search(r"visibility: ?hidden", shape.get("style", ""))
            if data.get("ObjectType") in ("Checkbox", "Radio") and len(anchor) == 8 and shown:
                left, across, top, down, _, _, bottom, further = anchor
                middle = (top + bottom + min(down / _ROW_HEIGHT, 0.9) + min(further / _ROW_HEIGHT, 0.9)) / 2
                label = "".join(text for each in shape.iterfind("{*}textbox") for text in each.itertext())
                ticked = (data.findtext("{*}Checked") or "").strip() == "1"
                yield int(middle), left + (across > _COLUMN_WIDTH * 0.85), f"{check_box(ticked)}{label}"
