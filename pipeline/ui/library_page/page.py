"""The page's frame."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.library.wording import counted
from pipeline.ui.library_page import backups, upkeep
from pipeline.ui.library_page.dialogs import show_dialog
from pipeline.ui.library_page.documents import show_documents
from pipeline.ui.uploads import jobs_of, load_samples, show_uploader


def show(assistant: Assistant) -> None:
    library = assistant.library
    with st.container(key="library"):
        st.title("Library", anchor=False)
        caption = st.empty()
        with st.container():
            show_uploader(assistant)
            backups.show_strays(assistant)
        # Read only now: the uploader redraws the page for whatever is stored after it was drawn.
        documents = library.documents()
        under_way = {each.offer.name for each in jobs_of(assistant).uploads if each.result is None or each.needs}
        failures = [each for each in library.failures() if each.name not in under_way]
        facts = f"{counted(len(documents), 'document')}, {counted(library.passage_count(), 'passage')}."
        failed = f' <span class="failed">{counted(len(failures), "file")} could not be added.</span>'
        caption.html(f'<div class="muted library-facts">{facts}{failed if failures else ""}</div>')
        tabs = st.tabs(["Documents", "Failed", "Collections", "Folders", "Backup"], key="library_tab")
        with tabs[0]:
            if documents:
                show_documents(documents)
            else:
                st.markdown("Your library is empty. Drop files above, sync a folder, or try the samples.")
                st.button(
                    "Load sample documents",
                    icon=":material/library_add:",
                    type="primary",
                    on_click=load_samples,
                    args=(assistant,),
                )
        with tabs[1]:
            upkeep.show_failures(assistant, failures)
        with tabs[2]:
            upkeep.show_collections(assistant)
        with tabs[3]:
            upkeep.show_folders(assistant)
        with tabs[4]:
            backups.show_backup(assistant)
    show_dialog(assistant, documents)
