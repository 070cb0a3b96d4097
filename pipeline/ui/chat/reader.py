"""A citation or a closest passage, opened in its document where the trace otherwise is."""

import streamlit as st

from pipeline.records import Citation
from pipeline.session import Session
from pipeline.ui.chat import this_tab
from pipeline.ui.citations import heading_html, show_citation
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _
from pipeline.ui.reading import Place, show_document
from pipeline.ui.trace.lost import take_selection


def citation_being_read(session: Session) -> Citation | None:
    """Looked up at every redraw, so that it goes when its text is erased."""
    if not (reading := this_tab.reading()):
        return None
    turn = session.chats.turn(reading.turn_id, trace=False)
    citations = (turn.closest if reading.is_closest else turn.citations) if turn else []
    return citations[reading.position] if reading.position < len(citations) else None


def show_reader(session: Session, citation: Citation) -> None:
    with st.container(key="reader_header", horizontal=True, wrap=False):
        st.html(heading_html(citation["passage"]))
        st.button(
            _("Close"), "close_reader", icon=":material/close:", type="tertiary", size="small", on_click=this_tab.read
        )
    if (reading := this_tab.reading()) and take_selection(session, reading.turn_id):
        this_tab.trace(reading.turn_id)
        st.rerun()
    fragment(_show_source)(session, citation)


def _show_source(session: Session, citation: Citation) -> None:
    library, passage = session.library, citation["passage"]
    if passage["origin"] == "local":
        # A closest passage is quoted with the text around it.
        quote = citation["quote"] if citation["quote"] in passage["text"] else passage["text"]
        stored = library.passages_around(passage["id"], 0, 0).get(0)
        at = stored["id"] if stored else library.now_holding(passage, quote)
        # After the file has been read again, its passages may be cut otherwise, but its pages are the same.
        if at or (passage["page"] and library.original_of(passage)):
            for document in library.documents():
                if document.id == passage["document_id"]:
                    show_document(library, document, Place(at, passage["page"], quote))
                    return
    show_citation(citation)
