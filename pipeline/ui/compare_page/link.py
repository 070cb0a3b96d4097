"""The way to the Compare page from other pages."""

import streamlit as st

from pipeline.ui.language import _


def show_link(label: str, **chosen: str) -> None:
    """`chosen` are the documents `old` and `new`, the key of an `upload` that waits, or a `change`'s number."""
    page = st.Page(lambda: None, title=_("Compare"), url_path="compare")  # a page is known by its path
    st.page_link(page, label=label, icon=":material/difference:", query_params=chosen)
