"""The form controls and charts of OpenDocument files, which stand apart from the place where they are shown."""

from lxml import etree

from pipeline.readers.office.archive import Archive, Element, attribute, resolve, tag
from pipeline.readers.office.charts import caption
from pipeline.readers.outline import BLANK, check_box

_WITH_A_VALUE = ("text", "textarea", "formatted-text", "combobox", "number", "date", "time")


def controls(body: Element) -> dict[str | None, str]:
    """What each shows, by its id."""
    found = (each for forms in body.iter("{*}forms") for each in forms.iterfind(".//{*}form/*"))
    return {attribute(each, "id"): _shown(each) for each in found}


def _shown(control: Element) -> str:
    kind, label = tag(control), attribute(control, "label") or ""
    if kind == "checkbox":  # `state` and `selected` are only what resetting the form would bring back
        return f"{check_box(attribute(control, 'current-state') == 'checked')}{label} "
    if kind == "radio":
        return f"{check_box(attribute(control, 'current-selected') == 'true')}{label} "
    if kind == "listbox":
        chosen = (attribute(each, "label") or "" for each in control if attribute(each, "current-selected") == "true")
        return f" {', '.join(chosen) or BLANK} "
    if kind in _WITH_A_VALUE:
        return f" {attribute(control, 'current-value') or BLANK} "
    return f" {label} " if kind in ("fixed-text", "frame") else ""


def field_value(element: Element) -> str | None:
    """What stands for a field in the text, or None where its own text does."""
    name, kind = tag(element), attribute(element, "type") or ""
    if name == "placeholder" or attribute(element, "showing-place-holder") == "true":
        return BLANK
    if name == "content-control" and attribute(element, "checkbox") == "true":
        return check_box(attribute(element, "checked") == "true")
    if name != "fieldmark":
        return None
    settings = [(attribute(each, "name"), attribute(each, "value") or "") for each in element]
    if kind.endswith("FORMCHECKBOX"):
        return check_box(dict(settings).get("Checkbox_Checked") == "true")
    entries = {str(n): value for n, value in enumerate(value for key, value in settings if key == "Dropdown_ListEntry")}
    return f" {entries.get(dict(settings).get('Dropdown_Selected', ''), BLANK)} " if entries else None


def embedded_chart(archive: Archive, frame: Element) -> Element | None:
    name = resolve("", f"{attribute(frame, 'href')}/content.xml")
    return archive.xml(name).find("{*}body/{*}chart/{*}chart") if name in archive else None


def chart_caption(chart: Element) -> str:
    axes = (axis for axis in chart.iter("{*}axis") if attribute(axis, "dimension") == "y")
    return caption(_title(chart), map(_title, axes))


def chart_table(chart: Element) -> Element:
    """As HTML."""
    table = etree.Element("table")
    etree.SubElement(table, "caption").text = chart_caption(chart)
    across = next((_title(axis) for axis in chart.iter("{*}axis") if attribute(axis, "dimension") == "x"), "")
    for number, row in enumerate(chart.iter("{*}table-row")):
        made = etree.SubElement(table, "tr")
        for column, cell in enumerate(row):
            text = " ".join(text for line in cell.iterfind(".//{*}p") for text in line.itertext())
            text = "" if attribute(cell, "value") == "NaN" else text
            etree.SubElement(made, "td" if number else "th").text = text if number or column else across
    return table


def _title(owner: Element) -> str:
    return " ".join("".join(line.itertext()) for line in owner.iterfind("{*}title/{*}p"))
