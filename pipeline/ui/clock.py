"""A stored time as the page shows it."""

import datetime

import streamlit as st


def local_time(stored: str) -> str:
    """On the visitor's clock, which need not be the server's."""
    behind = st.context.timezone_offset
    zone = None if behind is None else datetime.timezone(datetime.timedelta(minutes=-behind))
    return f"{datetime.datetime.fromisoformat(stored).astimezone(zone):%Y-%m-%d %H:%M}"
