"""Confirmations that outlast `st.rerun()`. A toast that is drawn just before one may never be shown."""

import streamlit as st

from pipeline.notes import Note
from pipeline.ui.language import said

_DUE = "toast due"


def confirm(message: Note | str) -> None:
    """It is shown once the whole page has been drawn."""
    st.session_state[_DUE] = message


def show_due() -> None:
    if message := st.session_state.pop(_DUE, None):
        st.toast(said(message), icon=":material/check:")
