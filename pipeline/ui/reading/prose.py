"""A run of a document's passages as HTML: its headings, paragraphs and tables, with a quotation highlighted."""

from collections.abc import Sequence
from itertools import groupby

from pipeline.records import PATH_SEPARATOR, Passage, Row
from pipeline.ui import text
from pipeline.ui.language import _


def passages_html(passages: Sequence[Passage], target_id: int, quoted_id: int | None, quote: str) -> str:
    """reading.js scrolls to the passage `target_id`."""

    def classes(passage: Passage) -> str:
        return " reading-target" * (passage["id"] == target_id) + " reading-quoted" * (passage["id"] == quoted_id)

    def quote_in(passage: Passage) -> str:
        return quote if passage["id"] == quoted_id else ""

    parts, last = [], None
    for (_page, _heading, table), group in groupby(passages, key=_section):
        section = list(group)
        parts.append(_opening(section[0], last))
        if table:
            rows = (f'<tr class="{classes(each)}">{_cells(each["row"], quote_in(each))}</tr>' for each in section)
            names = "".join(f'<th scope="col">{text.html(name)}</th>' for name in table[1])
            units = {each["row"].get("unit", "") for each in section if each["row"]} - {""}
            caption = f"<caption>{text.html(min(units))}</caption>" if units else ""
            parts.append(f"<table>{caption}<thead><tr>{names}</tr></thead><tbody>{''.join(rows)}</tbody></table>")
        else:
            parts += (f'<p class="plain-text{classes(each)}">{_prose(each, quote_in(each))}</p>' for each in section)
        last = section[-1]
    return f'<div class="reading-text">{"".join(parts)}</div>'


def _section(passage: Passage) -> tuple[int | None, str, tuple[str, list[str]] | None]:
    row = passage["row"]
    return passage["page"], "" if row else passage["heading"], (row["table"], row["columns"]) if row else None


def _opening(passage: Passage, last: Passage | None) -> str:
    """A new page, and a heading that the passage's own text does not show."""
    places = []
    if passage["page"] and (not last or last["page"] != passage["page"]):
        places.append(_("Page {number}", number=passage["page"]))
    known = last["heading"].split(PATH_SEPARATOR) if last else []
    new = [name for name in passage["heading"].split(PATH_SEPARATOR) if name and name not in known]
    if new and new[-1] not in passage["text"]:
        places.append(PATH_SEPARATOR.join(new))
    return f'<div class="reading-place">{text.html(" · ".join(places))}</div>' if places else ""


def _prose(passage: Passage, quote: str) -> str:
    before, found, after = passage["text"].partition(quote) if quote else (passage["text"], "", "")
    headings = set(passage["heading"].split(PATH_SEPARATOR))

    def with_headings(part: str) -> str:
        blocks = (
            f"<b>{text.html(each)}</b>" if each and each in headings else text.html(each) for each in part.split("\n\n")
        )
        return '<span class="reading-break">\n</span>'.join(blocks)

    return with_headings(before) + (f"<mark>{with_headings(found)}</mark>" if found else "") + with_headings(after)


def _cells(row: Row | None, quote: str) -> str:
    return "".join(
        f"<td><mark>{text.html(cell)}</mark></td>" if cell and cell in quote else f"<td>{text.html(cell)}</td>"
        for cell in ([*row["cells"], *row.get("notes", ())] if row else [])
    )
