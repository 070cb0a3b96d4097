"""What every page puts into the browser: the styles, the scripts, and Streamlit's own words in the page's language."""

import json
from functools import cache
from pathlib import Path

import streamlit as st

from pipeline.evaluation.cases import MOST_BYTES
from pipeline.ui import language, text
from pipeline.ui.language import _

_FOLDER = Path(__file__).parent
_SCRIPTS = (
    "static/page.js",
    "static/words.js",
    "chat/chat.js",
    "trace/diagram.js",
    "trace/pane.js",
    "reading/reading.js",
    "library_page/library.js",
    "compare_page/compare.js",
    "sending.js",
)


def equip() -> None:
    with st.container(key="unseen"):
        st.markdown(_styles(), unsafe_allow_html=True)  # st.html loads later, so the page would first show unstyled
        st.html(_script(), unsafe_allow_javascript=True)
        words = text.html(json.dumps(_streamlit_words()))
        st.html(f'<span id="page-words" lang="{language.current()}" data-words="{words}"></span>')
        st.checkbox(_("Narrow window"), key="narrow")  # page.js ticks it


def is_narrow() -> bool:
    """As a phone is, where the sidebar is closed."""
    return bool(st.session_state.get("narrow"))


def _streamlit_words() -> dict[str, str]:
    limits = st.get_option("server.maxUploadSize"), MOST_BYTES // 2**20
    return {
        "Upload": _("Upload"),
        **{f"{size}MB per file": _("Or drop files here · {size} MB per file", size=size) for size in limits},
        **{f"{count} more": _("{count} more", count=count) for count in range(1, 10)},  # pages that do not fit
        "Drag and drop files here": _("Drop the files here"),
        "Drag and drop a file here": _("Drop the file here"),
        "Press Enter to apply": _("Press Enter to apply"),
        "Press Enter to submit form": _("Press Enter to submit"),
        **{f"Press {key}+Enter to apply": _("Press {key}+Enter to apply", key=key) for key in ("Ctrl", "⌘")},
        **{f"Press {key}+Enter to submit form": _("Press {key}+Enter to submit", key=key) for key in ("Ctrl", "⌘")},
        "Choose an option": _("Choose an option"),
        "Choose options": _("Choose options"),
        "No options to select": _("No options to select"),
        "No results": _("No results"),
        "Clear all": _("Clear all"),
        "Clear value": _("Clear value"),
        "Close": _("Close"),
        "Fullscreen": _("Fullscreen"),
        "Close fullscreen": _("Close fullscreen"),
        "Send message": _("Send message"),
        "Thumbs up": _("Thumbs up"),
        "Thumbs down": _("Thumbs down"),
        "Previous page": _("Previous page"),
        "Next page": _("Next page"),
        "Collapse sidebar": _("Collapse sidebar"),
        "Expand sidebar": _("Expand sidebar"),
        "Skip to main content": _("Skip to main content"),
        "Main menu": _("Main menu"),
        "System": _("System"),
        "Light": _("Light"),
        "Dark": _("Dark"),
        "Print": _("Print"),
        "Record screen": _("Record screen"),
    }


@cache
def _styles() -> str:
    sheets = (path.read_text(encoding="utf-8") for path in sorted(_FOLDER.rglob("*.css")))
    return f"<style>{''.join(sheets)}</style>"


@cache
def _script() -> str:
    """They share one block, and run once however often the page is drawn."""
    scripts = "".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return f"<script>if (!window.glassragListens) {{ window.glassragListens = true;\n{scripts}}}</script>"
