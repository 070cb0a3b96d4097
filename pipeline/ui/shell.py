"""What every page shares: the frame, the navigation, the styles and the last word on errors."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

import streamlit as st

from pipeline.access import hosting
from pipeline.errors import GlassragError
from pipeline.storage.database import RecordUnusable
from pipeline.ui import browser, fragments, language, startup, text, toasts, visitors
from pipeline.ui.language import _, said
from pipeline.ui.widgets import show_failure

_STATIC = Path(__file__).with_name("static")


def show() -> None:
    with suppress(GlassragError):  # the page meets it again, and says what to do
        language.follow_setting(startup.session().settings.language)
    st.set_page_config(page_icon=str(_STATIC / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.logo(str(_STATIC / "logo.svg"), size="large")
    browser.equip()
    pages = [
        _page(_("Chat"), "chat", "forum", "chat.page"),
        _page(_("Library"), "library", "library_books", "library_page.page"),
        _page(_("Find"), "find", "search", "find_page"),
        _page(_("Grid"), "grid", "grid_on", "grid_page.page"),
        _page(_("Compare"), "compare", "difference", "compare_page.page"),
        _page(_("Evaluate"), "evaluate", "fact_check", "evaluation_page.page"),
        _page(_("Settings"), "settings", "tune", "settings_page.page"),
    ]
    is_operator = visitors.is_operator()
    if is_operator:
        pages.insert(-1, _page(_("Share"), "share", "group", "share_page"))
    if hosting.current().names or not is_operator:
        pages.append(_page(_("Account"), "account", "account_circle", "account_page"))
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Glassrag")
    is_loading = startup.warm_up.running  # read first, so that a failure while the page draws still redraws it
    page.run()
    toasts.show_due()
    if is_loading:
        _show_model_progress()


def show_error(error: Exception) -> bool:
    """Streamlit has already logged the traceback; the browser gets one line."""
    if isinstance(error, GlassragError):
        show_failure(error)
    else:
        st.error(
            _(
                "Something went wrong in Glassrag. Your documents and chats are safe. "
                "Reload the page; the terminal has the details."
            ),
            icon=":material/error:",
        )
    return True


def _page(title: str, path: str, icon: str, module: str) -> st.Page:
    def run() -> None:
        try:
            fragments.raise_lost_record()
            session = startup.session()
            import_module(f"pipeline.ui.{module}").show(session)
        except RecordUnusable as error:
            import_module("pipeline.ui.library_page.backups").show_recovery(error)
        except GlassragError as error:
            show_error(error)

    return st.Page(run, title=title, icon=f":material/{icon}:", url_path=path, default=path == "chat")


@st.fragment(run_every=1)
def _show_model_progress() -> None:
    """In a corner of the header, and polled only until the models are loaded."""
    if not startup.warm_up.running:
        st.rerun()
    try:
        progress = startup.session().model_progress
    except GlassragError:  # the page itself says what is wrong with the library
        return
    message = text.label(said(progress.message)) if progress else _("Loading the models")
    with st.container(key="model_progress"):
        if progress and progress.fraction is not None:
            st.progress(progress.fraction, message)
        else:
            st.caption(f":shimmer[{message}]")
