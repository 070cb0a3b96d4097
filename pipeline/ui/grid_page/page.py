"""A new grid's form, and a kept grid with its controls."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.grids.records import Grid, ListedGrid
from pipeline.grids.workbook import MEDIA_TYPE, as_workbook
from pipeline.notes import counted
from pipeline.session import Session
from pipeline.ui import language, sending, text
from pipeline.ui.fragments import fragment
from pipeline.ui.grid_page.cell import show_opened_cell
from pipeline.ui.grid_page.table import show_table
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.scopes import choose_scope
from pipeline.ui.widgets import local_time, show_failure

_PROBLEM = "grid problem"
_POLL_SECONDS = 0.7


def show(session: Session) -> None:
    st.title(_("Grid"), anchor=False)
    st.caption(
        " ".join([_("Ask the same questions of many documents. The web is never used."), _what_is_sent(session)])
    )
    kept = {str(each.id): each for each in session.grids.all()}
    chosen = kept.get(st.query_params.get("grid", "")) or next(iter(kept.values()), None)
    # Its key changes with the number of grids, so that it folds away once it has made one.
    with st.container(key=f"new_grid_{len(kept)}"), st.expander(_("New grid"), not kept, icon=":material/add:"):
        _show_form(session, len(kept))
    with st.container():
        if problem := st.session_state.pop(_PROBLEM, None):
            show_failure(problem)
    if not chosen:
        return
    grid = session.grids.get(chosen.id)
    _show_controls(session, grid, kept)
    with st.container():
        sending.show_ticked(session)
    poll = _POLL_SECONDS + grid.size / 1000 if grid.is_running else None
    fragment(_show_cells, poll)(session, grid.id, grid.is_running)
    show_opened_cell(session, grid)


def _what_is_sent(session: Session) -> str:
    if session.llm and not session.llm.is_on_this_machine:
        return _("Each cell's best passages go to the language model at {host}.", host=text.label(session.llm.host))
    return ""


def _trying(act: Callable[[], object]) -> Callable[[], None]:
    """For a callback, whose error would otherwise take the whole page's place."""

    def tried() -> None:
        try:
            act()
        except GlassragError as error:
            st.session_state[_PROBLEM] = error.message

    return tried


def _show_form(session: Session, number: int) -> None:
    def start() -> None:
        questions = [line for line in st.session_state[f"grid_questions_{number}"].splitlines() if line.strip()]
        grid_id = session.grids.open(questions, scope)
        st.query_params["grid"] = str(grid_id)
        session.grids.fill(grid_id)

    left, right = st.columns([3, 2], gap="medium")
    example = "\n".join([_("When does the agreement end?"), _("What is the annual fee?")])
    left.text_area(_("Questions, one on each line"), key=f"grid_questions_{number}", placeholder=example, height=152)
    with right:
        scope = choose_scope(session, "grid")
    if st.button(_("Ask each document"), type="primary", icon=":material/play_arrow:"):
        _trying(start)()
        st.rerun()


def _show_controls(session: Session, grid: Grid, kept: dict[str, ListedGrid]) -> None:
    def choose(number: str) -> None:
        st.query_params["grid"] = number

    def title(number: str) -> str:
        return f"{local_time(kept[number].created_at)[:10]} · {text.one_line(kept[number].title, 80)}"

    grids, spoken = session.grids, language.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        shown, choice = list(kept).index(str(grid.id)), bound("chosen_grid", str(grid.id), choose)
        st.selectbox(_("Kept grids"), kept, shown, title, label_visibility="collapsed", **choice)
        with st.popover(_("Questions"), icon=":material/edit:"):
            _show_questions(session, grid)
        st.download_button(
            _("Download XLSX"),
            lambda: as_workbook(grids.get(grid.id), spoken),
            f"grid-{grid.id}.xlsx",
            MEDIA_TYPE,
            icon=":material/download:",
            on_click="ignore",
        )
        sending.show_tick(sending.GridTick(grid.id))
        with st.popover(_("More"), icon=":material/more_horiz:", type="tertiary", key=f"grid_more_{grid.id}"):
            again = _trying(lambda: grids.fill(grid.id, afresh=True))
            st.button(_("Ask every cell again"), icon=":material/refresh:", type="tertiary", on_click=again)
            delete = _trying(lambda: grids.delete(grid.id))
            st.button(
                _("Delete this grid and its corrections"), icon=":material/delete:", type="tertiary", on_click=delete
            )


def _show_questions(session: Session, grid: Grid) -> None:
    def add() -> None:
        session.grids.add_question(grid.id, st.session_state["grid_question"])
        session.grids.fill(grid.id)

    with st.form("add_question", clear_on_submit=True, border=False):
        st.text_input(_("Another question"), key="grid_question", width=420)
        st.form_submit_button(_("Add the column"), icon=":material/add:", on_click=_trying(add))
    for number, question in grid.questions.items() if len(grid.questions) > 1 else ():
        st.button(
            _("Remove “{question}”", question=text.label(question, 50)),
            f"remove_question_{number}",
            icon=":material/close:",
            type="tertiary",
            on_click=_trying(partial(session.grids.remove_question, grid.id, number)),
        )


def _show_cells(session: Session, grid_id: int, was_running: bool) -> None:
    if was_running and not session.grids.is_running(grid_id):
        st.rerun()
    grid = session.grids.get(grid_id)
    with st.container(horizontal=True, vertical_alignment="center", key="grid_status"):
        _show_status(session, grid)
    show_table(grid)


def _show_status(session: Session, grid: Grid) -> None:
    done = {"done": grid.size - grid.due, "total": grid.size}
    if grid.is_running:
        waiting = _("Waiting until the documents are indexed.") if session.library.unindexed_count() else ""
        doing = waiting or _("Asked {done:,} of {total:,}. You can leave this page meanwhile.", **done)
        st.progress(done["done"] / max(grid.size, 1), doing)
        st.button(_("Stop"), icon=":material/stop:", on_click=session.grids.stop, args=[grid.id])
    elif grid.due:
        label = said(counted("Ask the {count:,} cell that is left", "Ask the {count:,} cells that are left", grid.due))
        if st.button(label, type="primary", icon=":material/play_arrow:"):
            _trying(lambda: session.grids.fill(grid.id))()
            st.rerun()
        if grid.problem:
            show_failure(grid.problem)
    else:
        empty = sum(not cell.answer for row in grid.rows for cell in row.cells)
        counts = {"documents": len(grid.rows), "empty": empty, "total": grid.size}
        st.caption(
            _(
                "Documents: {documents:,}. No answer was found for {empty:,} of {total:,} cells. "
                "Click a cell to see its source or to correct it.",
                **counts,
            )
        )
