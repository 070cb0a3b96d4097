"""Choosing the documents for a grid or a search."""

import streamlit as st

from pipeline.records import Scope
from pipeline.session import Session
from pipeline.ui.language import _


def choose_scope(session: Session, key: str) -> Scope:
    """Nothing chosen is the whole library."""
    scope = Scope()
    if collections := [each.name for each in session.library.collections() if each.documents]:
        scope["collections"] = st.multiselect(_("Collections"), collections, key=f"{key}_collections", select_all=False)
    names = [each.name for each in session.library.documents()]
    everything = _("Choose options") if scope.get("collections") else _("All documents")
    scope["documents"] = st.multiselect(
        _("Documents"), names, key=f"{key}_documents", placeholder=everything, select_all=False
    )
    return scope
