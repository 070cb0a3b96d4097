"""Example questions about the documents that were added last."""

from functools import lru_cache

import streamlit as st

from pipeline.library.records import Document
from pipeline.records import Scope
from pipeline.session import Session
from pipeline.suggestions.trying import Search, tries
from pipeline.ui import startup
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _
from pipeline.ui.uploads import jobs_of

LATEST_DOCUMENTS = 3
POLL_SECONDS = 0.5


def answered_questions(session: Session, documents: list[Document], scope: Scope) -> list[str] | None:
    """None while they are being looked for. `documents` are newest first."""
    if startup.warm_up.problem or session.library.index_progress().problem:
        return []
    if startup.warm_up.running or jobs_of(session).busy or session.library.index_progress().stage:
        return None  # the answers would change yet
    latest = documents[:LATEST_DOCUMENTS]
    state = (session.library, session.library.passage_count(), repr((latest, scope)), session.settings.threshold)
    return _slot(state).setdefault("search", Search(tries(session, latest, scope))).result()


def show_looking(session: Session, documents: list[Document], scope: Scope) -> None:
    polling = False

    def watch() -> None:
        if polling and answered_questions(session, documents, scope) is not None:
            st.rerun()
        st.caption(_("Looking for questions that your documents answer…"))

    fragment(watch, POLL_SECONDS)()
    polling = True  # not during the first call: that would cut short the run that is still drawing the page


@lru_cache(256)
def _slot(_state: object) -> dict[str, Search]:
    """Shared by one library's tabs. There is room for many libraries, or their polls would push each other out."""
    return {}
