"""Parts of a page that redraw by themselves, and leave a lost record to the whole page."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import streamlit as st

from pipeline.storage.database import RecordUnusable

_Arguments = ParamSpec("_Arguments")
_LOST = "lost record"


def fragment(draw: Callable[_Arguments, None], run_every: float | None = None) -> Callable[_Arguments, None]:
    """As `st.fragment`, which would log a traceback and show an error in the fragment's place."""

    @wraps(draw)
    def guarded(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> None:
        try:
            draw(*arguments, **named)
        except RecordUnusable as error:
            st.session_state[_LOST] = error
            st.rerun()

    return st.fragment(guarded, run_every=run_every)


def raise_lost_record() -> None:
    """The page might not meet the damage itself, and would then draw the fragment again for ever."""
    if error := st.session_state.pop(_LOST, None):
        raise error
