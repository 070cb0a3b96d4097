"""What many pages draw alike."""

from collections.abc import Sequence
from math import ceil
from typing import TypeVar

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.notes import Note
from pipeline.ui import text
from pipeline.ui.language import said

_Item = TypeVar("_Item")


def show_failure(why: GlassragError | Note | str) -> None:
    st.error(text.markdown(said(why)), icon=":material/error:")


def paged(items: Sequence[_Item], size: int, key: str) -> Sequence[_Item]:
    """Draws the page numbers, where there are several, and returns the items on the chosen page."""
    pages = ceil(len(items) / size)
    page = st.pagination(pages, max_visible_pages=5, key=key) if pages > 1 else 1
    return items[(page - 1) * size : page * size]
