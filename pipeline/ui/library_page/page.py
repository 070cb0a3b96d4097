"""The page's frame."""

import streamlit as st

from pipeline.library import wording
from pipeline.notes import counted, listed
from pipeline.session import Session
from pipeline.ui.language import _, current, said
from pipeline.ui.library_page import backups, changes, upkeep, web_pages
from pipeline.ui.library_page.dialogs import show_dialog
from pipeline.ui.library_page.documents import show_documents
from pipeline.ui.uploads import jobs_of, load_samples, show_uploader


def show(session: Session) -> None:
    library = session.library
    with st.container(key="library"):
        st.title(_("Library"), anchor=False)
        caption = st.empty()
        with st.container():
            show_uploader(session)
            backups.show_strays(session)
        # Read only now: the uploader redraws the page for whatever is stored after it was drawn.
        documents = library.documents()
        under_way = {each.offer.name for each in jobs_of(session).uploads if each.result is None or each.needs}
        failures = [each for each in library.failures() if each.name not in under_way]
        facts = said(listed([wording.documents(len(documents)), wording.passages(library.passage_count())], ", "))
        if failures:
            failed = counted("{count:,} file could not be added.", "{count:,} files could not be added.", len(failures))
            facts += f' · <span class="failed">{said(failed)}</span>'
        caption.html(f'<div class="muted library-facts">{facts}</div>')
        on_the_server = [_("Folders"), _("Backup")] if session.is_operator else []
        for_all = [_("Documents"), _("Changes"), _("Failed"), _("Collections"), _("Web pages")]
        tabs = st.tabs([*for_all, *on_the_server], key=f"library_tab_{current()}", on_change="rerun")
        with tabs[0]:
            if documents:
                show_documents(documents, library.shares())
            else:
                st.markdown(
                    _("Your library is empty. Drop files above, sync a folder, or try the samples.")
                    if on_the_server
                    else _("Your library is empty. Drop files above, or try the samples.")
                )
                st.button(
                    _("Load sample documents"),
                    icon=":material/library_add:",
                    type="primary",
                    on_click=load_samples,
                    args=(session,),
                )
        with tabs[1]:  # the others are always drawn, or their fields would be emptied
            if tabs[1].open:
                changes.show_changes(session)
            changes.follow_the_watcher(session)
        with tabs[2]:
            upkeep.show_failures(session, failures)
        with tabs[3]:
            upkeep.show_collections(session)
        with tabs[4]:
            web_pages.show_web_pages(session, documents)
        if on_the_server:
            with tabs[5]:
                upkeep.show_folders(session)
            with tabs[6]:
                backups.show_backup(session)
    show_dialog(session, documents)
