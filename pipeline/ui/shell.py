"""What every page shares: the frame, the navigation, the styles and the last word on errors."""

from functools import cache
from importlib import import_module
from pathlib import Path

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.storage.database import RecordUnusable
from pipeline.ui import language, startup, text

_FOLDER = Path(__file__).parent


def show() -> None:
    icon, logo = _FOLDER / "static" / "icon.svg", _FOLDER / "static" / "logo.svg"
    st.set_page_config(page_icon=str(icon), layout="wide", initial_sidebar_state=280)
    st.logo(str(logo), size="large")
    with st.container(key="unseen"):
        st.markdown(_styles(), unsafe_allow_html=True)  # st.html loads later, so the page would first show unstyled
        st.html(_script(), unsafe_allow_javascript=True)
    pages = [
        _page("Chat", "forum", "chat.page"),
        _page("Library", "library_books", "library_page"),
        _page("Evaluate", "fact_check", "evaluation_page"),
        _page("Settings", "tune", "settings_page"),
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Glassrag")
    is_loading = startup.warm_up.running  # read first, so that a failure while the page draws still redraws it
    page.run()
    if is_loading:
        _show_model_progress()


def show_error(error: Exception) -> bool:
    """Streamlit has already logged the traceback; the browser gets one line."""
    if isinstance(error, GlassragError):
        st.error(text.markdown(language.said(error)), icon=":material/error:")
    else:
        st.error(
            "Something went wrong in Glassrag. Your documents and chats are safe. "
            "Reload the page; the terminal has the details.",
            icon=":material/error:",
        )
    return True


def _page(title: str, icon: str, module: str) -> st.Page:
    def run() -> None:
        try:
            assistant = startup.assistant()
            language.follow_setting(assistant.settings.language)
            import_module(f"pipeline.ui.{module}").show(assistant)
        except RecordUnusable as error:
            import_module("pipeline.ui.library_page.backups").show_recovery(error)
        except GlassragError as error:
            show_error(error)

    return st.Page(run, title=title, icon=f":material/{icon}:", url_path=title.lower(), default=title == "Chat")


@st.fragment(run_every=1)
def _show_model_progress() -> None:
    """In a corner of the header, and polled only until the models are loaded."""
    if not startup.warm_up.running:
        st.rerun()
    progress = startup.assistant().models.progress
    with st.container(key="model_progress"):
        if progress and progress.fraction is not None:
            st.progress(progress.fraction, text.label(progress.message))
        else:
            st.caption(f":shimmer[{text.label(progress.message) if progress else 'Loading the models'}]")


@cache
def _styles() -> str:
    sheets = (path.read_text(encoding="utf-8") for path in sorted(_FOLDER.rglob("*.css")))
    return f"<style>{''.join(sheets)}</style>"


@cache
def _script() -> str:
    return f"<script>{(_FOLDER / 'static' / 'page.js').read_text(encoding='utf-8')}</script>"
