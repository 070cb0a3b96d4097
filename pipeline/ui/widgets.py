"""What many pages draw alike."""

import datetime
import os
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import TypeVar

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.notes import Note
from pipeline.ui import text
from pipeline.ui.language import _, said

_Item = TypeVar("_Item")


def show_failure(why: GlassragError | Note | str) -> None:
    st.error(text.markdown(said(why)), icon=":material/error:")


def paged(items: Sequence[_Item], size: int, key: str) -> Sequence[_Item]:
    """Draws the page numbers, where there are several, and returns the items on the chosen page."""
    pages = ceil(len(items) / size)
    page = st.pagination(pages, max_visible_pages=5, key=key) if pages > 1 else 1
    return items[(page - 1) * size : page * size]


def show_table(columns: Sequence[str], rows: Sequence[Sequence[str]], kind: str = "") -> None:
    """Of plain text. It wraps at phone width and scrolls by keyboard."""
    region = f'role="region" tabindex="0" aria-label="{text.html(", ".join(columns))}"'
    st.html(f'<div class="evaluation-table {kind}" {region}>{text.table(columns, rows)}</div>')


def page_at(path: str) -> st.Page:
    """To link or switch to. Streamlit knows a page by its path alone."""
    return st.Page(lambda: None, title=path, url_path=path)


def link_to_compare(label: str, **chosen: str) -> None:
    """`chosen` are the documents `old` and `new`, the key of an `upload` that waits, or a `change`'s number."""
    st.page_link(page_at("compare"), label=label, icon=":material/difference:", query_params=chosen)


def local_time(stored: str) -> str:
    """On the visitor's clock, which need not be the server's."""
    behind = st.context.timezone_offset
    zone = None if behind is None else datetime.timezone(datetime.timedelta(minutes=-behind))
    return f"{datetime.datetime.fromisoformat(stored).astimezone(zone):%Y-%m-%d %H:%M}"


def full_path(typed: str) -> Path | None:
    """Of a path that the user typed. Windows puts quotes around a copied one."""
    path = Path(os.path.expanduser(typed.strip().strip('"')))  # noqa: PTH111 (Path's own raises for an unknown user)
    if not path.is_absolute():
        st.error(_("Give the full path, as your file manager shows it."))
        return None
    return path
