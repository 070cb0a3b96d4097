"""What DOCX, PPTX and XLSX share: properties, charts, diagrams and embedded files."""

import re
from collections.abc import Mapping

from pipeline.notes import note
from pipeline.readers import remarks
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import Archive, Element, attribute, tag
from pipeline.readers.office.charts import add_chart
from pipeline.readers.outline import FORM_CONTROLS, STRUCK_OUT, Outline
from pipeline.readers.runs import Run, joined
from pipeline.readers.source import WrongFormat

CHARTS = ("chart", "chartEx")
GRAPHICS = ("diagramData", *CHARTS)

_DEFAULT_TITLE = re.compile(
    r"(?i)(?:powerpoint|word) (?:presentation|document|프레젠테이션)|(?:slide|슬라이드) ?1|untitled"
)


def main_part(archive: Archive, root: str) -> tuple[str, Element]:
    for name in archive.linked("", "officeDocument"):
        if tag(element := archive.xml(name)) == root:
            return name, element
    raise WrongFormat(note("it has no {part}", part=root))


def add_properties(outline: Outline, archive: Archive) -> None:
    for name in archive.linked("", "core-properties"):
        properties = archive.xml(name)
        title = properties.findtext("{*}title") or ""
        outline.title = "" if _DEFAULT_TITLE.fullmatch(title) else title
        dates = (first_date(properties.findtext(stamp)) for stamp in ("{*}modified", "{*}created"))
        outline.date = max(filter(None, dates), default=None)


def link(addresses: Mapping[str, str], element: Element | None, anchor: str | None = None) -> str:
    address = addresses.get(attribute(element, "id") or "", "")
    return remarks.link(f"{address}#{anchor}" if anchor else address)


def drawn_text(outline: Outline, paragraph: Element, addresses: Mapping[str, str]) -> str:
    runs = []
    for part in paragraph.iter("{*}t", "{*}br"):
        style = next((dict(each.attrib) for each in part.itersiblings("{*}rPr", preceding=True)), {})
        height = float(style.get("baseline", "0").rstrip("%"))
        if tag(part) == "br":
            runs.append(Run(" "))
        elif style.get("strike", "noStrike") == "noStrike":
            runs.append(Run(part.text or "", "raised" if height > 0 else "lowered" if height else ""))
            runs.append(Run(link(addresses, part.getparent().find("{*}rPr/{*}hlinkClick"))))
        elif (part.text or "").strip():
            outline.leave_out(STRUCK_OUT)
    return joined(runs)


def add_graphic(outline: Outline, archive: Archive, name: str) -> None:
    """A chart or a diagram."""
    graphic = archive.xml(name)
    if tag(graphic) == "chartSpace":
        add_chart(outline, graphic)
    else:
        for paragraph in graphic.iter("{*}p"):
            outline.add_paragraph(drawn_text(outline, paragraph, {}))


def name_what_is_unread(outline: Outline, archive: Archive, part: str) -> None:
    if archive.linked(part, "control"):
        outline.leave_out(FORM_CONTROLS, outline.place)
    if embedded := archive.linked(part, "oleObject", "package", "aFChunk"):
        if outline.place:
            unread = note(
                "Embedded files on {place} ({count}) were not read. Add them separately.",
                place=outline.place,
                count=len(embedded),
            )
        else:
            unread = note("Embedded files ({count}) were not read. Add them separately.", count=len(embedded))
        outline.warnings.append(unread)
