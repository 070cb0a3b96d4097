"""The visitor's language, and the page's words in it."""

from typing import Any

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.notes import Language, Note, note, say, translations

_CHOSEN = "chosen language"


def follow_setting(chosen: str | None) -> None:
    """None leaves it to the browser."""
    st.session_state[_CHOSEN] = chosen


def current() -> Language:
    wanted = st.session_state.get(_CHOSEN) or st.context.locale or ""
    return "ko" if wanted.lower().partition("-")[0] == "ko" else "en"


def _(key: str, /, **values: Any) -> str:
    """Give `key` as a literal, so that Babel can find it. Values are not escaped."""
    return said(note(key, **values))


def said(message: Note | GlassragError | str) -> str:
    return say(message.message if isinstance(message, GlassragError) else message, current())


def stored(sentence: str) -> str:
    """For text that the record holds in English. A note, or one of Glassrag's own fixed sentences, is translated."""
    return translations(current()).get(sentence) or said(sentence)
