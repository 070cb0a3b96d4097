"""Adding a page by its address, and fetching one again."""

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.library.records import Document
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.citations import link_html
from pipeline.ui.language import _
from pipeline.ui.uploads import show_results
from pipeline.ui.widgets import local_time, paged, show_failure
from pipeline.web.fetching import is_locked_off

PAGE_SIZE = 20

_RESULT = "fetched"


def show_web_pages(session: Session, documents: list[Document]) -> None:
    locked, chosen = is_locked_off(session.settings), None
    st.caption(
        _("Nothing is fetched, because Glassrag was started with GLASSRAG_WEB=off.")
        if locked
        else _("Add a page or a PDF by its address. It starts at low trust, and is fetched again only when you ask.")
    )
    with st.form("address", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        example = _("For example, {example}", example="https://example.com/prices")
        typed = st.text_input(_("Web address"), placeholder=example, disabled=locked)
        if st.form_submit_button(_("Add page"), icon=":material/add_link:", type="primary", disabled=locked):
            chosen = typed
    outcome = st.container()
    fetched = [each for each in documents if each.source.lower().startswith(("http://", "https://"))]
    for document in paged(fetched, PAGE_SIZE, "web_pages_page"):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            since = _("this text since {time}", time=local_time(document.stored_at))
            st.html(
                f'<ul class="file-results"><li>{text.html(document.name)}'
                f"<small>{link_html(document.source)} · {since}</small></li></ul>"
            )
            if st.button(_("Fetch again"), size="small", key=f"fetch_{document.id}", disabled=locked):
                chosen = document.source
    with outcome:
        if chosen is not None:
            _fetch(session, chosen)
        elif result := st.session_state.get(_RESULT):
            show_results([result])


def _fetch(session: Session, url: str) -> None:
    st.session_state.pop(_RESULT, None)
    try:
        with st.spinner(_("Fetching")):
            st.session_state[_RESULT] = session.add_address(url)
    except GlassragError as error:
        show_failure(error)
    else:
        st.rerun()
