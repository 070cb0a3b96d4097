"""Below an answer: the figures and tables that it quotes, and the way to a whole comparison."""

import streamlit as st

from pipeline.chats.records import Turn
from pipeline.export.pictures import pictures_of
from pipeline.graph.steps import COMPARE_DOCUMENTS
from pipeline.session import Session
from pipeline.ui import sending, text
from pipeline.ui.language import _
from pipeline.ui.reading import pages
from pipeline.ui.widgets import link_to_compare


def show_pictures(session: Session, turn: Turn) -> None:
    for at, (number, figure, png) in enumerate(pictures_of(turn.citations, session.library, pages.crop)):
        with st.container(key=f"picture_{turn.id}_{at}", gap=None):
            page = _("Page {number}", number=figure.page)
            st.image(png, text.label(f"[{number}] {page}"), output_format="PNG", alt=figure.caption or page)


def show_sending(session: Session, turn: Turn) -> None:
    """Of a comparison, the reply has only the first changes, so the link and the tick are for all of it."""
    if turn.citations:
        sending.show_copy(turn)
    if names := _compared(session, turn):
        link_to_compare(_("Side by side"), old=names[0], new=names[1])
        sending.show_tick(sending.ComparisonTick(*names), str(turn.id))
    elif turn.citations:
        sending.show_tick(sending.AnswerTick(turn.id))


def _compared(session: Session, turn: Turn) -> list[str]:
    is_comparison = turn.steps and turn.steps[-1].node == COMPARE_DOCUMENTS
    if not (is_comparison and (whole := session.chats.turn(turn.id))):
        return []
    names = {each.id: each.name for each in session.library.documents()}
    both = [names[each] for each in whole.state.get("document_ids", []) if each in names]
    return both if len(both) == 2 else []
