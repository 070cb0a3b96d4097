"""One cell, opened: its source in the document, and the form that corrects it."""

import streamlit as st

from pipeline.chats.formatting import percent
from pipeline.grids.records import Grid, GridCell, GridRow
from pipeline.grids.store import LONGEST_CORRECTION
from pipeline.grids.workbook import NOT_FOUND, remark_on
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.language import _, said
from pipeline.ui.reading import Place, show_document

OPENED = "opened cell"


def show_opened_cell(session: Session, grid: Grid) -> None:
    """Looked up at every redraw, so that it goes when its document does."""
    for row in grid.rows:
        for cell in row.cells:
            if st.session_state.get(OPENED) == f"{row.document_id} {cell.question_id}":
                st.dialog(text.label(row.document, 70), width="large", on_dismiss=_close)(_show)(
                    session, grid, row, cell
                )


def _close() -> None:
    st.session_state.pop(OPENED, None)


def _show(session: Session, grid: Grid, row: GridRow, cell: GridCell) -> None:
    left, right = st.columns([2, 3], gap="medium")
    cited = [*cell.found["citations"], *cell.found["closest"]] if cell.found else []
    with left:
        _show_answer(session, grid, row, cell)
    with right:
        at = st.pagination(len(cited), key=f"cited_{st.session_state.get(OPENED)}") - 1 if len(cited) > 1 else 0
        place = Place()
        for citation in cited[at : at + 1]:
            stored = session.library.passages_around(citation["passage"]["id"], 0, 0).get(0)
            place = Place(stored["id"] if stored else None, citation["passage"]["page"], citation["quote"])
        for document in session.library.documents({"documents": [row.document]}):
            show_document(session.library, document, place)


def _show_answer(session: Session, grid: Grid, row: GridRow, cell: GridCell) -> None:
    def keep(correction: str | None) -> None:
        session.grids.correct(grid.id, cell.question, row.document, correction)
        _close()
        st.rerun()

    st.markdown(f"**{text.label(cell.question)}**")
    st.caption(text.markdown("\n".join(filter(None, _about(cell)))))
    with st.form(f"correction_{row.document_id}_{cell.question_id}", border=False):
        typed = st.text_area(_("Answer"), cell.answer or "", 190, LONGEST_CORRECTION, placeholder=said(NOT_FOUND))
        if st.form_submit_button(_("Save as my correction"), icon=":material/check:"):
            keep(typed)
    if cell.correction is not None and st.button(
        _("Go back to what was found"), icon=":material/undo:", type="tertiary"
    ):
        keep(None)


def _about(cell: GridCell) -> list[str]:
    lines, found = [said(remark_on(cell))], cell.found
    if not found:
        return lines
    if cell.correction is not None:
        lines.append(_("What was found: {answer}", answer=found["answer"] or NOT_FOUND))
    elif found["closest"]:
        lines.append(_("No clear answer was found. The marked passage came closest."))
    elif found["answer"] and not found.get("is_written"):
        lines.append(_("The judge is {sure} sure that the marked passage answers.", sure=percent(found["confidence"])))
    lines.append(said(found.get("remark", "")))
    return lines + [_("Its best passages went to {host}.", host=each) for each in found.get("sent_to", [])]
