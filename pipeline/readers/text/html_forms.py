"""The controls of a web page's form, written as what they show."""

from pipeline.readers.office.archive import Element
from pipeline.readers.outline import BLANK, box

_NO_VALUE = ("hidden", "password", "submit", "reset", "button", "image", "file", "search")


def write_values(page: Element) -> None:
    """A list gives only what is chosen in it, since every other choice would read as a fact."""
    for control in page.xpath(".//input | .//select | .//textarea | .//datalist"):
        value = _value(control)
        del control[:]
        control.tag, control.text = "span", f" {value} " if value else None


def _value(control: Element) -> str:
    kind = control.get("type", "").lower()
    if control.tag == "select":
        chosen = control.xpath(".//option[@selected][not(@disabled) and not(@value='')]")
        return ", ".join("".join(each.itertext()).strip() for each in chosen) or BLANK
    if control.tag == "datalist" or kind in _NO_VALUE:
        return ""
    if kind in ("checkbox", "radio"):
        return box(control.get("checked") is not None)
    return (control.text if control.tag == "textarea" else control.get("value")) or BLANK
