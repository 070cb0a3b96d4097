"""Paths that the user types."""

import os
from pathlib import Path

import streamlit as st

from pipeline.ui.language import _


def full_path(typed: str) -> Path | None:
    """Windows puts quotes around a copied path."""
    path = Path(os.path.expanduser(typed.strip().strip('"')))  # noqa: PTH111 (Path's own raises for an unknown user)
    if not path.is_absolute():
        st.error(_("Give the full path, as your file manager shows it."))
        return None
    return path
