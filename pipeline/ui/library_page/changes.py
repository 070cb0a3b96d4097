"""What changed lately, with the way to each comparison."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

import streamlit as st

from pipeline.library import history, wording
from pipeline.library.following import deleted_files
from pipeline.library.history import Cause, Event
from pipeline.notes import Note, counted, note
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _, said
from pipeline.ui.uploads import STATUSES
from pipeline.ui.widgets import link_to_compare, local_time, paged

PAGE_SIZE = 20
NAMES_SHOWN = 5
POLL_SECONDS = 5

_STATUSES = STATUSES | {"unchanged": note("Still here")}
_CAUSES: dict[Cause, Note] = {
    "watcher": note("noticed in its folder"),
    "sync": note("by a sync"),
    "file": note("by a command"),
    "upload": note("by an upload"),
    "page": note("fetched from the web"),
    "removal": note("by you"),
}


def show_changes(session: Session) -> None:
    database = session.library.database
    events = history.events(database)
    _offer_erasing(session)
    if events:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(_("A changed document's earlier text is kept for comparing, and is never answered from."))
            _erasing_button(_("Erase this list and the earlier texts"), partial(history.clear, database))
        _show_events(events)
    else:
        st.caption(_("Nothing has changed lately. What is added, updated or removed is listed here."))


def follow_the_watcher(session: Session) -> None:
    """Redraws the page when a watched folder has changed the library."""
    if session.library.synced_folders():
        latest = max((each.id for each in history.events(session.library.database, 1)), default=0)
        fragment(_redraw_after_the_watcher, run_every=POLL_SECONDS)(session, latest)


def _redraw_after_the_watcher(session: Session, drawn_for: int) -> None:
    if any(each.id > drawn_for and each.cause == "watcher" for each in history.events(session.library.database, 1)):
        st.rerun()


def _offer_erasing(session: Session) -> None:
    if not (names := sorted(deleted_files.still_in_chats(session.library.database).values())):
        return
    kept = counted(
        "Your chats still hold text from {count:,} deleted file: {names}",
        "Your chats still hold text from {count:,} deleted files: {names}",
        len(names),
        names=", ".join(names[:NAMES_SHOWN] + ["…"] * (len(names) > NAMES_SHOWN)),
    )
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.html(f'<div class="plain-text file-question">{text.html(said(kept))}</div>')
        _erasing_button(_("Erase it from the chats"), session.erase_quotations_of_deleted_files)


def _erasing_button(label: str, erase: Callable[[], None]) -> None:
    with st.popover(label):
        st.button(_("Erase for good"), type="primary", key=f"erase_{label}", on_click=erase)


def _show_events(events: list[Event]) -> None:
    """Removals have no names, so those of one moment are one row."""
    rows = [list(group) for _key, group in groupby(events, lambda each: each.id if each.name else each.happened_at)]
    listed = paged(rows, PAGE_SIZE, "events_page")
    with st.container(gap=None):
        for event, *others in listed:
            with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key=f"event_{event.id}"):
                st.html(_row_html(event, 1 + len(others)))
                if event.has_earlier_text:
                    link_to_compare(_("See what changed"), change=str(event.id))


def _row_html(event: Event, count: int) -> str:
    name = event.name or said(wording.documents(count))
    message = said(event.message) if event.name else _("A removed document's name is erased with it.")
    facts = " · ".join(filter(None, (local_time(event.happened_at), said(_CAUSES[event.cause]), message)))
    return (
        f'<ul class="file-results"><li class="{event.status}"><b>{said(_STATUSES[event.status])}</b> '
        f"{text.html(name)}<small>{text.html(facts)}</small></li></ul>"
    )
