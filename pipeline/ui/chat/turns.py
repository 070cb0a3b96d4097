"""One question and what became of it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.evaluation.marks import can_be_marked, set_mark
from pipeline.notes import note
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.chat import this_tab
from pipeline.ui.chat.closest import show_closest
from pipeline.ui.chat.computed import show_computed
from pipeline.ui.chat.reply import reply_html
from pipeline.ui.chat.seeing import show_pictures, show_sending
from pipeline.ui.chat.sources import show_sources
from pipeline.ui.chat.waiting import show_pause, show_running
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said, stored
from pipeline.ui.names import ROUTES

_ENDINGS = {"failed": note("Failed"), "stopped": note("Stopped"), "crashed": note("Cut off")}
_REMOVALS = {
    "kept": note("A document that this run saw has been removed since."),
    "erased": note("A document that this run saw has been removed, and its text erased."),
}


def show_turn(session: Session, turn: Turn, *, traced: bool, mark: bool | None) -> None:
    with st.chat_message("user"):
        rerun = '<div class="muted">' + _("Rerun") + "</div>" if turn.rerun_of else ""
        st.html(f'{rerun}<div class="plain-text question">{text.html(turn.query)}</div>', width="content")
    with st.chat_message("assistant"), st.container(key=f"reply_{turn.id}", gap="xsmall"):
        if turn.active:
            show_running(session, turn)
        elif turn.pause:
            show_pause(session, turn, turn.pause)
        else:
            st.html(_answer(turn) if turn.status == "done" else _ending(turn))
            show_computed(session, turn)
            if turn.citations:
                show_pictures(session, turn)
                show_sources(session, turn)
            elif turn.status == "done":
                show_closest(session, turn)
            with st.container(key=f"actions_{turn.id}", horizontal=True, vertical_alignment="center"):
                _show_actions(session, turn, traced)
                show_sending(session, turn)
                if can_be_marked(turn):
                    _show_mark(session, turn, mark)


def _answer(turn: Turn) -> str:
    facts = [_("{seconds:.1f} s", seconds=turn.seconds)]
    if turn.citations and turn.confidence is not None:
        facts.insert(0, _("{share:.0%} confidence", share=min(turn.confidence, 0.99)))  # rounding must not claim 100%
    searched = turn.graded or turn.citations or turn.route != "local"
    origin = said(ROUTES[turn.route]) if searched else _("Without a search")
    removal = f'<div class="muted removal">{said(_REMOVALS[turn.removal])}</div>' if turn.removal else ""
    return (
        f'<span class="origin {turn.route}">{origin}</span> <span class="muted">{" · ".join(facts)}</span>'
        f'<div class="plain-text answer">{reply_html(turn)}</div>{removal}'
    )


def _ending(turn: Turn) -> str:
    return (
        f'<span class="origin {turn.status}">{said(_ENDINGS[turn.status])}</span>'
        f'<div class="plain-text answer">{text.html(stored(turn.error or ""))}</div>'
    )


def _show_actions(session: Session, turn: Turn, traced: bool) -> None:
    def action(label: str, icon: str, name: str, on_click: Callable[[], None]) -> None:
        key = f"{name}_{turn.id}"
        st.button(label, key=key, icon=f":material/{icon}:", type="tertiary", size="small", on_click=on_click)

    def rerun(start: Callable[[int], Turn]) -> None:
        with this_tab.noticing():
            this_tab.open_chat(start(turn.id).chat_id)

    again = partial(session.ask_again, step_through=st.session_state.get("step_through", False))
    label = _("Trace")
    action(f":primary[{label}]" if traced else label, "account_tree", "open_trace", lambda: this_tab.trace(turn.id))
    if turn.status != "done" or turn.route == "none":
        action(_("Ask again"), "refresh", "again", lambda: rerun(again))
    elif turn.route == "web":
        action(_("Documents only"), "description", "local", lambda: rerun(session.documents_only))
    elif turn.graded and session.settings.web != "off":
        action(_("Search the web anyway"), "language", "web", lambda: rerun(session.search_web_anyway))


def _show_mark(session: Session, turn: Turn, mark: bool | None) -> None:
    def change(thumb: int | None) -> None:
        right = None if thumb is None else bool(thumb)
        with this_tab.noticing():
            set_mark(session, turn.id, right)
            if right:
                st.toast(_("Marked right. You can measure on it under Evaluate."))
            elif right is not None:
                st.toast(_("Marked wrong. You can measure on it under Evaluate."))

    shown = None if mark is None else int(mark)
    st.feedback("thumbs", default=shown, **bound(f"mark_{turn.id}", shown, change))
