"""Backing up, restoring, and what every page shows instead while the library's record is lost."""

import datetime
from pathlib import Path

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.library import recovery, wording
from pipeline.library.backup import back_up, restore
from pipeline.library.errors import NotEmpty
from pipeline.notes import counted, listed, note
from pipeline.permissions import is_personal, personal_homes
from pipeline.session import Session
from pipeline.storage.database import RecordUnusable
from pipeline.ui import startup, text, toasts
from pipeline.ui.language import _, said
from pipeline.ui.uploads import jobs_of
from pipeline.ui.widgets import full_path, show_failure

_ERASE = note("Erase the documents and chats that are here now")


def show_backup(session: Session) -> None:
    st.caption(
        _(
            "A backup is one file with every document, chat and setting. It holds no keys or passwords, and is not "
            "encrypted."
        )
    )
    with st.form("backup", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(_("Save as"), str(Path.home() / f"glassrag-{datetime.date.today()}.zip"))
        everyone = bool(personal_homes(session.settings.home)) and st.checkbox(_("With everyone's libraries"), True)
        confirmed = st.form_submit_button(_("Back up"), icon=":material/save:", type="primary")
    if confirmed and (archive := full_path(typed)):
        try:
            with st.spinner(_("Saving the backup")):
                unsound = back_up(session.library.database, archive, everyone)
            st.success(text.markdown(_("Saved to {path}", path=archive)))
            if unsound:
                st.warning(text.markdown(said(wording.unsound_originals(unsound))))
        except GlassragError as error:
            show_failure(error)
    st.divider()
    _show_restore(session.settings.home, can_erase=True, is_busy=jobs_of(session).busy)
    if restored_unsound := st.session_state.get("unsound"):
        st.warning(text.markdown(said(wording.unsound_originals(restored_unsound))))
    if damaged := recovery.damaged_records(session.settings.home):
        st.info(text.markdown(said(wording.set_aside(damaged[0]))))


def show_strays(session: Session) -> None:
    """After a restore of a backup that is older than the lost record."""
    if not jobs_of(session).busy and (strays := recovery.strays(session.library.database)):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            kept = counted(
                "Glassrag still has its copy of {count:,} file that this list lacks.",
                "Glassrag still has its copy of {count:,} files that this list lacks.",
                len(strays),
            )
            st.markdown(said(kept))
            st.button(_("Add again"), size="small", on_click=jobs_of(session).recover, args=(session.library,))


def show_recovery(error: RecordUnusable) -> None:
    with st.container(key="library"):
        st.title(_("Your library needs mending"), anchor=False)
        if is_personal(error.home):
            st.markdown(_("Nothing has been deleted. Ask the operator to mend it."))
            return
        show_failure(error)
        st.markdown(_("Nothing has been deleted. If you moved that file, put it back and reload this page."))
        st.subheader(_("Restore a backup"), anchor=False)
        st.caption(
            _("This brings back documents, labels, chats and settings. Newer files can be added again afterwards.")
        )
        _show_restore(error.home, can_erase=False)
        st.subheader(_("Or rebuild from the copies"), anchor=False)
        st.caption(_("This brings back the documents. {lost}", lost=recovery.LOST_LABELS))
        if st.button(_("Rebuild"), icon=":material/build:"):
            recovery.make_usable(error.home)
            session = startup.session()
            jobs_of(session).recover(session.library)
            startup.warm_up.start()
            st.rerun()


def _show_restore(home: Path, *, can_erase: bool, is_busy: bool = False) -> None:
    with st.form("restore", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = st.text_input(_("Backup to restore"), placeholder=str(Path.home() / "glassrag.zip"))
            confirmed = st.form_submit_button(_("Restore"), icon=":material/history:", disabled=is_busy)
        # Under a new key it is unticked again, so that one tick never allows a second erasure.
        erase = can_erase and st.checkbox(said(_ERASE), key=f"erase_{st.session_state.get('restores', 0)}")
    if not (confirmed and (archive := full_path(typed))):
        return
    try:
        with st.spinner(_("Restoring")):
            st.session_state["unsound"] = restore(home, archive, erase)
    except GlassragError as error:
        advice = note("Back it up first, then tick “{box}”.", box=_ERASE) if isinstance(error, NotEmpty) else ""
        show_failure(listed([error.message, advice]))
        return
    startup.warm_up.start()
    st.session_state.update(ticked=set(), restores=st.session_state.get("restores", 0) + 1)
    startup.session().follow_shares()
    restored = wording.documents(len(startup.session().library.documents()))
    toasts.confirm(_("Restored {documents}, with the chats and settings.", documents=restored))
    st.rerun()
