"""Where the app is hosted: who is signed in, their token, and the way out."""

import streamlit as st

from pipeline.access.people import Person
from pipeline.session import Session
from pipeline.ui import gate, text, visitors
from pipeline.ui.language import _


def show(_session: Session) -> None:
    person = visitors.person(visitors.current())
    st.title(_("Account"), anchor=False)
    with st.container(border=True, width=720):
        st.subheader(text.label(person.address, 254) if person else _("Operator"), anchor=False)
        st.caption(
            _("Other people who sign in cannot see your documents or chats. The server's operator can read its files.")
            if person
            else _("Your model and search provider settings apply to everyone who uses this server.")
        )
        label = text.html(_("Sign out"))
        st.html(f'<a href="{gate.SIGN_OUT}" style="color: inherit">{label}</a>')  # st.link_button opens a tab
    if person:
        with st.container(border=True, width=720):
            _show_token(person)


def _show_token(person: Person) -> None:
    st.subheader(_("Token"), anchor=False)
    st.caption(_("A program that has your token can read and change your library. Renewing it ends the old one."))
    with st.container(horizontal=True):
        is_wanted = st.button(_("Show the token"), icon=":material/key:")
        is_renewed = st.button(_("Renew the token"), icon=":material/autorenew:", type="tertiary")
    if is_wanted or is_renewed:
        st.code(person.token(renew=is_renewed), language=None, wrap_lines=True)
