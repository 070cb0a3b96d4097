"""The charts of Office and Hangul documents: what each is called, and the figures that it draws."""

from collections.abc import Iterable
from contextlib import suppress

from pipeline.readers.office.archive import Element, tag
from pipeline.readers.outline import Outline, tidy
from pipeline.readers.tables.rows import add_table
from pipeline.readers.tables.sheets import formatted

Points = dict[int, str]


def add_chart(outline: Outline, chart: Element, with_figures: bool = True) -> None:
    """A workbook's chart draws figures that its sheets hold already."""
    axes = [(_is_of_values(axis), _title(axis)) for axis in chart.iter("{*}catAx", "{*}dateAx", "{*}valAx", "{*}axis")]
    if chart.find(".//{*}xVal") is not None and axes:  # both axes are of values, and the first is x
        axes[0] = (False, axes[0][1])
    title = " ".join(map(_title, chart.iterfind("{*}chart")))
    name = caption(title, (text for is_of_values, text in axes if is_of_values))
    outline.add_paragraph(name)
    if not with_figures:
        return
    across = next((text for is_of_values, text in axes if not is_of_values), "")
    for labels, series in _series(chart).items():
        columns = [dict(labels), *(points for _, points in series)]
        names = [across, *(each for each, _ in series)]
        rows = [[column.get(n, "") for column in columns] for n in sorted({n for each in columns for n in each})]
        if rows:
            add_table(outline, [names, *rows], header=any(names), caption=name)


def caption(title: str, value_axes: Iterable[str]) -> str:
    """An axis's title often has the unit."""
    named = ", ".join(dict.fromkeys(filter(None, map(tidy, (title, *value_axes)))))
    return f"Chart: {named}"[:200] if named else ""


def _is_of_values(axis: Element) -> bool:
    return tag(axis) == "valAx" or axis.find("{*}valScaling") is not None


def _title(owner: Element) -> str:
    """Typed in, or taken from a cell."""
    typed = ("".join(each.text or "" for each in line.iter("{*}t")) for line in owner.iterfind("{*}title/{*}tx//{*}p"))
    return tidy(" ".join(typed)) or owner.findtext("{*}title//{*}v") or ""


def _series(chart: Element) -> dict[tuple[tuple[int, str], ...], list[tuple[str, Points]]]:
    """Each one's name and values, by the labels that they share. Waterfalls and the like keep their data apart."""
    apart = {data.get("id"): data for data in chart.iterfind("{*}chartData/{*}data")}
    grouped: dict[tuple[tuple[int, str], ...], list[tuple[str, Points]]] = {}
    labels: Points = {}
    for series in chart.iter("{*}ser", "{*}series"):
        data = next((apart.get(each.get("val"), series) for each in series.iterfind("{*}dataId")), series)
        labels = _points(data, "cat", "xVal", "strDim") or labels
        name = series.findtext("{*}tx//{*}v") or ""
        grouped.setdefault(tuple(labels.items()), []).append((name, _points(data, "val", "yVal", "numDim")))
    return grouped


def _points(series: Element, *tags: str) -> Points:
    """An outer level, such as the year around its quarters, is given only where it changes."""
    points: Points = {}
    for part in series.iterchildren(*(f"{{*}}{name}" for name in tags)):
        for level in part.findall(".//{*}lvl") or [part]:
            code = level.findtext(".//{*}formatCode") or level.get("formatCode") or ""
            own = {int(each.get("idx")): _shown(each, code) for each in level.iter("{*}pt")}
            outer = ""
            for number in sorted(points):
                outer = own.get(number, outer)
                points[number] = f"{outer} {points[number]}".strip()
            points = points or own
    return points


def _shown(point: Element, code: str) -> str:
    text, code = point.findtext("{*}v") or point.text or "", point.get("formatCode", code)
    with suppress(ValueError, ArithmeticError):
        return formatted(float(text), code, from_1904=False) if code else text
    return text
