"""A PDF's pages as pictures."""

from pathlib import Path

import streamlit as st

from pipeline.errors import ReadError
from pipeline.readers.pdf.view import PagePicture, render_figure, render_page
from pipeline.readers.source import LockedError
from pipeline.records import Figure
from pipeline.ui import text
from pipeline.ui.language import _, said

_PASSWORDS = "pdf passwords"


def show_page(path: Path, page: int, quote: str, *, is_target: bool) -> None:
    drawn, name = picture(path, page, quote), _("Page {number}", number=page)
    with st.container(key=f"reading_page_{page}", gap=None):
        # reading.js brings the highlight into view, or else the page's top.
        depth = f' data-depth="{drawn.highlight_top}"' if drawn.highlight_top is not None else ""
        st.html(f'<div class="reading-place{" reading-target" * is_target}"{depth}>{name}</div>')
        st.image(drawn.png, width="stretch", output_format="PNG", alt=name)


def picture(path: Path, page: int, quote: str) -> PagePicture:
    return _picture(path, page, quote, st.session_state.get(_PASSWORDS, {}).get(path))


def crop(path: Path, figure: Figure) -> bytes:
    return _crop(path, figure, st.session_state.get(_PASSWORDS, {}).get(path))


def show_problem(path: Path, error: ReadError) -> None:
    if not isinstance(error, LockedError):
        st.warning(text.markdown(said(error)))
        return
    passwords, key = st.session_state.setdefault(_PASSWORDS, {}), f"password_{path.name}"
    st.text_input(
        _("This PDF's password, to show its pages. It is not saved."),
        type="password",
        key=key,
        on_change=lambda: passwords.update({path: st.session_state[key]}),
    )
    if passwords.get(path):
        st.error(_("The password is wrong for this file."))


@st.cache_data(max_entries=12, ttl="10m", show_spinner=False)
def _picture(path: Path, page: int, quote: str, password: str | None) -> PagePicture:
    """Kept for a while, because an open document is drawn again on every rerun."""
    return render_page(path, page, quote, password or None)


@st.cache_data(max_entries=40, ttl="10m", show_spinner=False)
def _crop(path: Path, figure: Figure, password: str | None) -> bytes:
    return render_figure(path, figure, password or None)
