"""The operator's page for inviting people and sharing collections with them."""

import datetime
from contextlib import closing, suppress
from urllib.parse import urlsplit

import streamlit as st

from pipeline.access import hosting, invitations
from pipeline.access.people import NAME_CHARS, People, Person
from pipeline.errors import GlassragError
from pipeline.library import wording
from pipeline.library.records import Collection
from pipeline.library.sharing import quota
from pipeline.library.sharing.shares import EVERYONE
from pipeline.notes import note
from pipeline.permissions import NotAllowed, personal_homes
from pipeline.readers.limits import MEGABYTE
from pipeline.session import Session
from pipeline.storage.database import Database
from pipeline.ui import text, toasts
from pipeline.ui.language import _, said
from pipeline.ui.widgets import show_failure

_LINK = "invitation link"


def show(session: Session) -> None:
    if not session.is_operator:
        raise NotAllowed(note("Only the operator can share a collection."))
    people = People(session.settings.home)
    with st.container(key="share"):
        st.title(_("Share"), anchor=False)
        with st.container(border=True):
            _show_people(session, people)
        with st.container(border=True):
            _show_collections(session, people.allowed())


def show_link(link: str, caption: str) -> None:
    st.code(_origin() + link, language=None, wrap_lines=True)
    st.caption(caption)


def _show_people(session: Session, people: People) -> None:
    st.subheader(_("People"), anchor=False)
    st.caption(
        _(
            "Each person gets chats and a library of their own, of up to {quota:,} MB. "
            "Of your documents they see only the collections that you share.",
            quota=session.settings.quota,
        )
    )
    if not hosting.current().names:
        st.info(_("Only this computer can reach the app. For others, start it with `--host` and `--name`."))
    with (
        st.form("invite", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input(_("Name or e-mail address"), key="invited_name", max_chars=4 * NAME_CHARS)
        st.form_submit_button(
            _("Invite"), type="primary", icon=":material/person_add:", on_click=_invite_typed, args=(session,)
        )
    _show_outcome(session)
    homes = personal_homes(session.settings.home)
    for person in people.allowed():
        with st.container(horizontal=True, vertical_alignment="center", key=f"person_{person.id}"):
            facts = text.html(_facts(person, session.settings.quota, person.home in homes))
            st.html(f'<div class="plain-text">{text.html(person.name)}</div><div class="muted">{facts}</div>')
            again = (session, person.name, True)
            st.button(_("New link"), key=f"link_{person.id}", type="tertiary", on_click=_invite, args=again)
            with st.popover(_("End access"), type="tertiary", key=f"ending_{person.id}"):
                st.markdown(_("What you shared is erased from their chats, and that cannot be undone."))
                st.button(_("End it now"), f"end_{person.id}", type="primary", on_click=_end, args=(session, person))


def _invite_typed(session: Session) -> None:
    if name := st.session_state["invited_name"].strip():
        _invite(session, name, False)


def _invite(session: Session, name: str, again: bool) -> None:
    try:
        st.session_state[_LINK] = name, invitations.invite(session.settings.home, name, again=again)
    except GlassragError as error:
        st.session_state[_LINK] = name, error


def _end(session: Session, person: Person) -> None:
    people = People(session.settings.home)
    st.session_state.pop(_LINK, None)
    if people.with_id(person.id):
        people.change(remove=[person.name])
    session.library.stop_sharing_with(person.id)


def _show_outcome(session: Session) -> None:
    name, outcome = st.session_state.get(_LINK, ("", None))
    if isinstance(outcome, str):
        show_link(
            outcome,
            _(
                "Send this link to {name}. It works once, within {days} days.",
                name=text.label(name),
                days=invitations.DAYS,
            ),
        )
    elif outcome:
        show_failure(outcome)
        if isinstance(outcome, invitations.NameTaken):
            st.button(_("It is the same person: make a new link"), on_click=_invite, args=(session, name, True))


def _facts(person: Person, megabytes: int, has_library: bool) -> str:
    facts = []
    if has_library:
        with suppress(GlassragError), closing(Database(person.home)) as database, database.reading() as connection:
            facts.append(_("{used:,.1f} of {quota:,} MB used", used=quota.used(connection) / MEGABYTE, quota=megabytes))
    if until := invitations.expiry(person):
        facts.append(_("Link unused, valid until {date}", date=datetime.date.fromtimestamp(until).isoformat()))
    return " · ".join(facts) or _("Has not been here yet")


def _show_collections(session: Session, people: list[Person]) -> None:
    st.subheader(_("Collections"), anchor=False)
    if not (collections := session.library.collections()):
        st.caption(
            _("There is none yet. In the Library, select documents and choose Edit to put them in a collection.")
        )
        return
    st.caption(
        _(
            "People can ask and read a shared collection, and cannot change it. "
            "What you remove or stop sharing is erased from their chats too."
        )
    )
    shares = session.library.shares()
    for collection in collections:
        _show_collection(session, collection, shares.get(collection.name, set()), people)


def _show_collection(session: Session, collection: Collection, readers: set[str], people: list[Person]) -> None:
    """A form, so that a slip of the hand neither hands a collection out nor erases people's answers."""
    names = {EVERYONE: _("Everyone, also those who come later"), **{each.id: text.label(each.name) for each in people}}
    shown = [each for each in names if each in readers]
    facts = [text.label(collection.name), said(wording.documents(collection.documents))]
    label = " · ".join([*facts, _("shared") if shown else _("Only you")])
    key = f"readers_{collection.name}_{'_'.join(shown)}"
    with st.form(f"form_{key}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.container(width="stretch").pills(
            label,
            list(names),
            selection_mode="multi",
            default=shown,
            format_func=names.__getitem__,
            key=key,
            wrap=True,
        )
        st.form_submit_button(_("Save"), on_click=_share, args=(session, collection.name, key))


def _share(session: Session, collection: str, key: str) -> None:
    session.library.share(collection, st.session_state[key], remove=None)
    toasts.confirm(_("Saved who can read {name}.", name=text.label(collection)))


def _origin() -> str:
    """By which others reach the app, also where the operator has opened it as localhost."""
    hosted, here = hosting.current(), urlsplit(st.context.url or "")
    if hosted.provider:
        return hosted.provider.public_url
    elsewhere = sorted(hosted.names - hosting.LOOPBACK)
    if elsewhere and hosting.name_in(here.netloc) in hosting.LOOPBACK:
        return f"{here.scheme}://{elsewhere[0]}{f':{here.port}' if here.port else ''}"
    return f"{here.scheme}://{here.netloc}"
