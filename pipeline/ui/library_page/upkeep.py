"""The tabs beside the documents."""

from functools import partial
from pathlib import Path

import streamlit as st

from pipeline.library import wording
from pipeline.library.adding.jobs import Sync
from pipeline.library.following import folders
from pipeline.library.names import clean_name
from pipeline.library.records import Failure, Result
from pipeline.notes import counted
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.fragments import fragment
from pipeline.ui.inputs import bound
from pipeline.ui.language import _, said
from pipeline.ui.uploads import POLL_SECONDS, RESULTS_SHOWN, jobs_of, show_results
from pipeline.ui.widgets import full_path, paged, show_failure


def show_failures(session: Session, failures: list[Failure]) -> None:
    if not failures:
        st.caption(_("No file has failed. One that does is listed here, with the reason, until it is added."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_("These files could not be added. Mend one and add it again, and it leaves the list."))
        st.button(_("Clear the list"), size="small", on_click=session.library.clear_failures)
    listed = paged(failures, RESULTS_SHOWN, "failures_page")
    with st.container(key="failures"):
        show_results([Result(each.name, "failed", each.message) for each in listed])


def show_collections(session: Session) -> None:
    st.caption(
        _(
            "To put documents in a collection, select them and choose Edit. With “Never use the web”, no question "
            "goes to the web from a chat that is limited to the collection, or when one of its documents matches."
        )
    )
    for each in session.library.collections():
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            size = said(wording.documents(each.documents))
            st.html(f'<span class="plain-text">{text.html(each.name)}</span> &nbsp; <span class="muted">{size}</span>')
            change = partial(session.library.set_never_web, each.name)
            switch = bound(f"never_web_{each.name}", each.never_web, change)
            st.toggle(_("Never use the web"), each.never_web, disabled=each.is_binding, **switch)


def show_folders(session: Session) -> None:
    sync = jobs_of(session).sync
    running = bool(sync and sync.running)
    st.caption(
        _(
            "A folder that you sync is watched while the app runs: "
            "its new, changed and deleted files are taken in within a minute. "
            "If the folder is missing or empty, nothing is removed."
        )
    )
    chosen: Path | None = None
    with st.form("sync", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(_("Folder on this computer"), placeholder=str(Path.home() / "Documents"))
        if st.form_submit_button(_("Sync"), icon=":material/sync:", type="primary", disabled=running):
            chosen = full_path(typed)
    by_hand = _("Only when you press a button here. Watching never erases them.")
    erase = st.checkbox(_("Erase a deleted file's quotations from old chats"), value=True, help=by_hand)
    for number, folder in enumerate(session.library.synced_folders()):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            name, state = text.html(clean_name(str(folder))), _state_of(session, folder)
            st.html(f'<div class="plain-text">{name}</div><div class="muted file-question">{state}</div>')
            if st.button(_("Sync again"), size="small", key=f"sync_{number}_{hash(folder)}", disabled=running):
                chosen = folder
            st.button(
                _("Unfollow"),
                size="small",
                type="tertiary",
                key=f"unfollow_{number}_{hash(folder)}",
                help=_("It is no longer watched. Its documents stay."),
                disabled=running,
                on_click=session.library.unfollow,
                args=(folder,),
            )
    if chosen:
        jobs_of(session).start_sync(session.library, session.sync, chosen, keeps_quotations=not erase)
        st.rerun()
    if sync:
        fragment(_show_sync, run_every=POLL_SECONDS if running else None)(sync)


def _state_of(session: Session, folder: Path) -> str:
    if not folders.Finder(session.settings.home).is_there(folder):
        return _("Missing or empty. Its documents stay, and it is watched again once it is back.")
    with session.library.database.reading() as connection:
        left = len(folders.deleted_files(connection, folder, unwatched=True))
    stay = counted(
        "Watched. {count:,} file is gone, and its document stays until you sync.",
        "Watched. {count:,} files are gone, and their documents stay until you sync.",
        left,
    )
    return said(stay) if left else _("Watched")


def _show_sync(sync: Sync) -> None:
    if sync.problem:
        show_failure(sync.problem)
    if sync.running or sync.results:
        folder, summary = clean_name(sync.folder.name), wording.summary(sync.results) or "…"
        under_way = _("Syncing {folder}: {summary}", folder=folder, summary=summary)
        st.markdown(
            text.markdown(
                under_way if sync.running else _("Synced {folder}: {summary}", folder=folder, summary=summary)
            )
        )
    if sync.answers:
        st.info(said(wording.quotations(sync.answers, sync.keeps_quotations)))
    if notable := [each for each in sync.results if each.status != "unchanged" or each.message]:
        show_results(notable)
