"""A turn that has not ended: queued, running, or paused for the user's word."""

from typing import Literal

import streamlit as st

from pipeline.chats.records import Pause, Turn
from pipeline.graph.steps import type_of
from pipeline.notes import note
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.chat import this_tab
from pipeline.ui.chat.closest import show_closest
from pipeline.ui.chat.computed import show_computed
from pipeline.ui.chat.controls import provider_names
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _, said

POLL_SECONDS = 0.25


def show_running(session: Session, drawn: Turn) -> None:
    """The page's only polling of a turn. It redraws this line, and the whole page only when a step starts or ends."""
    polling = False

    def watch() -> None:
        turn = session.chats.turn(drawn.id, trace=False) if polling else drawn
        if turn is None or _stage(turn) != _stage(drawn):
            st.rerun()
        _show_progress(session, turn)

    fragment(watch, POLL_SECONDS)()
    polling = True  # not during the first call: that would cut short the run that is still drawing the page
    _show_stop(session, drawn)


def show_pause(session: Session, turn: Turn, pause: Pause) -> None:
    if pause.kind == "web":
        _show_web_pause(session, turn, pause)
        return
    st.markdown(_(":orange-badge[:material/pause: Paused] before **{node}**", node=text.label(pause.node)))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, to_end in ((_("Next step"), False), (_("Run to the end"), True)):
            st.button(
                label,
                key=f"step_{turn.id}_{to_end}",
                type="secondary" if to_end else "primary",
                size="small",
                on_click=_step,
                args=(session, turn, to_end),
            )
        _show_stop(session, turn)


def _stage(turn: Turn) -> tuple[str, int, str | None]:
    return turn.status, len(turn.steps), turn.node


def _show_progress(session: Session, turn: Turn) -> None:
    if session.model_progress:
        doing = _("Waiting for the models")
    elif turn.status == "queued":
        doing = _("Waiting to start")
    else:
        doing = said(type_of(turn.node or "").doing or note("Working"))
    markup = f'<div class="working" role="status">{doing}</div>'
    if turn.draft:
        label, draft = _("Not yet checked"), text.html(turn.draft)
        markup += f'<span class="origin unchecked">{label}</span><div class="plain-text draft">{draft}</div>'
    st.html(markup)


def _show_stop(session: Session, turn: Turn) -> None:
    st.button(
        _("Stop"),
        key=f"stop_{turn.id}",
        icon=":material/stop_circle:",
        type="tertiary",
        size="small",
        on_click=session.stop,
        args=(turn.id,),
    )


def _step(session: Session, turn: Turn, to_end: bool) -> None:
    with this_tab.noticing():
        session.step(turn.id, to_end=to_end)
        this_tab.trace(turn.id)


def _show_web_pause(session: Session, turn: Turn, pause: Pause) -> None:
    query_key = f"web_query_{turn.id}"

    def decide(send: bool, remember: bool) -> None:
        with this_tab.noticing():
            if send:
                session.allow_web(turn.id, st.session_state[query_key], always=remember)
            else:
                session.skip_web(turn.id, never=remember)
            this_tab.trace(turn.id)

    def choice(label: str, kind: Literal["primary", "secondary", "tertiary"], send: bool, remember: bool) -> None:
        st.form_submit_button(label, type=kind, size="small", on_click=decide, args=(send, remember))

    why = "" if turn.rerun_of else _("No clear answer was found in your documents.")
    if turn.computed:
        st.markdown(" ".join([why, _("Your tables might answer it in one of these ways, but I am not sure of any:")]))
        show_computed(session, turn)
        why = ""
    if turn.closest:
        st.markdown(" ".join([why, _("These passages came closest:")]).strip())
        show_closest(session, turn)
        why = ""
    with st.form(f"web_pause_{turn.id}"):
        question = " ".join([why, _("Search the web?")]).strip()
        reason = " ".join([_("Nothing has been sent yet."), said(pause.reason)])
        st.markdown(f"**{question}**  \n{text.label(reason)}")
        label = _("Exactly this goes to {names}. You can edit it.", names=text.label(provider_names(pause.providers)))
        st.text_area(label, pause.query, key=query_key, height="content")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if session.web_mode_chosen:
                choice(_("Send"), "primary", send=True, remember=False)
                choice(_("Skip"), "secondary", send=False, remember=False)
                return
            choice(_("This time"), "primary", send=True, remember=False)
            choice(_("Always"), "secondary", send=True, remember=True)
            choice(_("Never"), "secondary", send=False, remember=True)
            st.space("stretch")
            choice(_("Skip"), "tertiary", send=False, remember=False)
        st.caption(
            _("After “Always” you are still asked about a question that looks private. Change it any time below.")
        )
