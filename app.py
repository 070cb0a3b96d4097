"""Start with `streamlit run app.py` or `glassrag serve`. The server's options and theme are in .streamlit/."""

import gc

import streamlit as st

from pipeline.access import hosting
from pipeline.api.mount import routes
from pipeline.ui import guard, shell, startup

gc.set_threshold(50_000)  # at the default of 700, collecting takes a quarter of the time of adding a long table

app = st.App(
    shell.show,
    secrets=hosting.current().streamlit_secrets(),
    routes=routes(startup.session_of),
    middleware=guard.MIDDLEWARE,
    lifespan=startup.lifespan,
    on_script_error=shell.show_error,
)
