"""The grid as one HTML table. A Streamlit button for each of its cells would make the page crawl."""

import streamlit as st

from pipeline.grids.records import Grid, GridCell, GridRow
from pipeline.grids.workbook import remark_on, words_of
from pipeline.ui import text
from pipeline.ui.grid_page.cell import OPENED
from pipeline.ui.language import _, said
from pipeline.ui.locations import located

# Only the cells that differ are replaced, so the focus and the scroll stay while the grid fills.
_SCRIPT = """export default ({ data, parentElement, setTriggerValue }) => {
  const box = parentElement.querySelector(".grid-table"), fresh = document.createElement("div");
  fresh.innerHTML = data.html;
  const [now, next] = [box, fresh].map((each) => [...each.querySelectorAll("th, td")]);
  if (box.dataset.shape !== data.shape) box.replaceChildren(...fresh.children);
  else next.forEach((cell, at) => cell.isEqualNode(now[at]) || now[at].replaceWith(cell));
  Object.assign(box, { ariaLabel: data.name }).dataset.shape = data.shape;
  box.onclick = ({ target }) => {
    const cell = target.closest("[data-cell]")?.dataset.cell;
    if (cell) setTriggerValue("opened", cell);
  };
};"""


def show_table(grid: Grid) -> None:
    head = "".join(f'<th scope="col">{text.html(each)}</th>' for each in [_("Document"), *grid.questions.values()])
    html = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(map(_row, grid.rows))}</tbody></table>"
    frame = '<div class="grid-table" role="region" tabindex="0"></div>'
    table = st.components.v2.component("grid_table", html=frame, js=_SCRIPT, isolate_styles=False)
    data = {"html": html, "name": _("Grid"), "shape": f"{len(grid.rows)} {len(grid.questions)} {grid.id}"}
    if opened := table(key="grid_table", data=data, on_opened_change=lambda: None).get("opened"):
        st.session_state[OPENED] = opened
        st.rerun()


def _row(row: GridRow) -> str:
    name = _("{name} (expired)", name=row.document) if row.expired else row.document
    return f'<tr><th scope="row">{text.html(name)}</th>{"".join(_cell(row, each) for each in row.cells)}</tr>'


def _cell(row: GridRow, cell: GridCell) -> str:
    places = dict.fromkeys(located(each["location"]) for each in cell.citations)
    if not cell.answer and cell.correction is None and cell.found and cell.found["closest"]:
        places = {_("See the closest passage"): None}
    about = [text.html(text.one_line(each, 40)) for each in places if each]
    if remark := said(remark_on(cell)):
        about.append(f'<span class="{"doubt" * (cell.is_unsure or cell.is_correction_old)}">{remark}</span>')
    words = f'<span class="{"words" if cell.answer else "none"}">{text.html(said(words_of(cell)))}</span>'
    place = f"{row.document_id} {cell.question_id}"
    return f'<td><button data-cell="{place}">{words}<small>{" · ".join(about)}</small></button></td>'
