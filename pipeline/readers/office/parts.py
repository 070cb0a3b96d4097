"""What DOCX, PPTX and XLSX share: properties, charts, diagrams and embedded files."""

import re

from pipeline.notes import note
from pipeline.readers.dates import first_date
from pipeline.readers.office.archive import Archive, Element, tag
from pipeline.readers.outline import STRUCK_OUT, Outline
from pipeline.readers.runs import Run, joined
from pipeline.readers.source import WrongFormat
from pipeline.readers.tables.rows import add_table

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


def drawn_text(outline: Outline, paragraph: Element) -> str:
    runs = []
    for part in paragraph.iter("{*}t", "{*}br"):
        style = next((dict(each.attrib) for each in part.itersiblings("{*}rPr", preceding=True)), {})
        height = float(style.get("baseline", "0").rstrip("%"))
        if tag(part) == "br":
            runs.append(Run(" "))
        elif style.get("strike", "noStrike") == "noStrike":
            runs.append(Run(part.text or "", "raised" if height > 0 else "lowered" if height else ""))
        elif (part.text or "").strip():
            outline.leave_out(STRUCK_OUT)
    return joined(runs)


def add_graphics(outline: Outline, archive: Archive, part: str) -> None:
    """The charts and diagrams that a part shows."""
    for name in archive.linked(part, "diagramData", "chart"):
        graphic = archive.xml(name)
        for paragraph in graphic.iter("{*}p"):
            outline.add_paragraph(drawn_text(outline, paragraph))
        series = list(graphic.iter("{*}ser"))
        columns = [_points(each, "cat", "xVal") for each in series[:1]] + [_points(s, "val", "yVal") for s in series]
        names = ["", *(each.findtext("{*}tx//{*}v") or "" for each in series)]
        points = sorted({point for column in columns for point in column})
        if points:
            add_table(outline, [names, *([column.get(n, "") for column in columns] for n in points)], header=any(names))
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


def _points(series: Element, *tags: str) -> dict[int, str]:
    points = (point for name in tags for point in series.iterfind(f"{{*}}{name}//{{*}}pt"))
    return {int(point.get("idx")): point.findtext("{*}v") or "" for point in points}
