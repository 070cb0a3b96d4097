"""Who is signed in, their quota and token, and the way out."""

import streamlit as st

from pipeline.access import hosting, invitations
from pipeline.access.people import Person
from pipeline.library.sharing import quota
from pipeline.readers.limits import MEGABYTE
from pipeline.session import Session
from pipeline.ui import gate, text, visitors
from pipeline.ui.language import _
from pipeline.ui.share_page import show_link


def show(session: Session) -> None:
    person = visitors.person(visitors.current())
    st.title(_("Account"), anchor=False)
    with st.container(border=True, width=720):
        st.subheader(text.label(person.name, 254) if person else _("Operator"), anchor=False)
        st.caption(
            _("Other people who sign in cannot see your documents or chats. The server's operator can read its files.")
            if person
            else _("Your model and search provider settings apply to everyone who uses this server.")
        )
        if person:
            _show_quota(session)
        label = text.html(_("Sign out"))
        st.html(f'<a href="{gate.SIGN_OUT}" style="color: inherit">{label}</a>')  # st.link_button opens a tab
    if person and not (hosting.current().provider and "@" in person.name):
        with st.container(border=True, width=720):
            _show_other_browser(person)
    if person:
        with st.container(border=True, width=720):
            _show_token(person)


def _show_quota(session: Session) -> None:
    with session.library.database.reading() as connection:
        used, most = quota.used(connection) / MEGABYTE, session.settings.quota
    st.progress(min(1.0, used / most) if most else 1.0, _("{used:,.1f} of {quota:,} MB used", used=used, quota=most))


def _show_other_browser(person: Person) -> None:
    st.subheader(_("Another browser"), anchor=False)
    st.caption(_("You need a new link to get in from another browser, and again after you sign out."))
    if st.button(_("New link"), icon=":material/link:"):
        show_link(
            invitations.link_for(person, 1), _("It works once, within a day. Whoever opens it is signed in as you.")
        )


def _show_token(person: Person) -> None:
    st.subheader(_("Token"), anchor=False)
    st.caption(_("A program that has your token can read and change your library. Renewing it ends the old one."))
    with st.container(horizontal=True):
        is_wanted = st.button(_("Show the token"), icon=":material/key:")
        is_renewed = st.button(_("Renew the token"), icon=":material/autorenew:", type="tertiary")
    if is_wanted or is_renewed:
        st.code(person.token(renew=is_renewed), language=None, wrap_lines=True)
