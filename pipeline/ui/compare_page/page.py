"""Choosing the two versions, and what is done with their comparison."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pipeline.comparing import wording
from pipeline.comparing.changes import Comparison, NotComparable
from pipeline.comparing.documents import compare_with_earlier
from pipeline.library import history
from pipeline.library.adding.jobs import Upload
from pipeline.library.records import Clash, Document
from pipeline.session import Session
from pipeline.ui import sending, text
from pipeline.ui.compare_page.changes import show_changes
from pipeline.ui.language import _, said
from pipeline.ui.uploads import jobs_of
from pipeline.ui.widgets import local_time, page_at

_KEPT = "last comparison"


def show(session: Session) -> None:
    with st.container(key="compare"):
        st.title(_("Compare"), anchor=False)
        documents = {each.name: each for each in session.library.documents()}
        waiting = (each for each in jobs_of(session).uploads if each.needs == "choice")
        upload = next((each for each in waiting if each.key == st.query_params.get("upload")), None)
        if upload and upload.offer.name in documents:
            _show_upload(session, upload, documents[upload.offer.name])
        elif change := st.query_params.get("change"):
            _show_change(session, change, documents)
        elif len(documents) < 2:
            st.markdown(_("Add two versions of a document to see what changed. They may be in different formats."))
        else:
            _show_pair(session, documents)


def _show_pair(session: Session, documents: dict[str, Document]) -> None:
    def swap() -> None:
        st.session_state["old"], st.session_state["new"] = st.session_state["new"], st.session_state["old"]

    def choice(label: str, key: str) -> str | None:
        names = sorted(documents, key=str.casefold)
        return st.selectbox(label, names, None, key=key, bind="query-params", placeholder=_("Choose a document"))

    with st.container(key="versions", horizontal=True, vertical_alignment="bottom"):
        old = choice(_("Old version"), "old")
        st.button(_("Swap"), icon=":material/swap_horiz:", type="tertiary", on_click=swap)
        new = choice(_("New version"), "new")
    if not (old and new):
        st.caption(_("Clauses are matched even if they were renumbered, moved or saved in another format."))
        sending.show_ticked(session)
    elif comparison := _comparison(session, [documents[old], documents[new]], lambda: session.compare(old, new)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(said(wording.summary(comparison)), width="stretch")
            sending.show_tick(sending.ComparisonTick(old, new))
        sending.show_ticked(session)
        show_changes(session, comparison)


def _show_upload(session: Session, upload: Upload, stored: Document) -> None:
    choices: dict[Clash, str] = {"replace": _("Replace"), "keep both": _("Keep both")}
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        question = _("The {name} in your library, beside the one that you have just uploaded.", name=stored.name)
        st.markdown(text.markdown(question), width="stretch")
        for choice, label in choices.items():
            if st.button(label, size="small", key=choice):
                jobs_of(session).answer(session.library, [upload], choice, None)
                st.switch_page(page_at("library"))
    compare = partial(session.compare, stored.name, upload.offer)
    _show_unlisted(session, _comparison(session, [stored, upload.key], compare))


def _show_change(session: Session, number: str, documents: dict[str, Document]) -> None:
    events = history.events(session.library.database)
    event = next((each for each in events if str(each.id) == number and each.has_earlier_text), None)
    if not (event and event.name in documents):
        st.markdown(_("That earlier text is no longer kept."))
        return
    beside = _(
        "{name} as it was until {time}, beside what it says now.", name=event.name, time=local_time(event.happened_at)
    )
    st.container(border=True).markdown(text.markdown(beside))
    compare = partial(compare_with_earlier, session.library, event)
    _show_unlisted(session, _comparison(session, [event.id, documents[event.name]], compare))


def _show_unlisted(session: Session, comparison: Comparison | None) -> None:
    """One version is no document of the library, so it is downloaded at once rather than ticked for later."""
    if comparison:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(said(wording.summary(comparison)), width="stretch")
            sending.show_download(lambda: [comparison], "download_comparison")
        show_changes(session, comparison)


def _comparison(session: Session, versions: list[object], compare: Callable[[], Comparison]) -> Comparison | None:
    """Kept through the page's redraws, for as long as neither version changes."""
    firsts = [session.library.first_passage_id(each.id) for each in versions if isinstance(each, Document)]
    kept_for, comparison = st.session_state.pop(_KEPT, (None, None))
    if kept_for != (versions, firsts):
        try:
            with st.spinner(_("Comparing")):
                comparison = compare()
        except NotComparable as error:
            st.warning(text.markdown(said(error)), icon=":material/info:")
            return None
    st.session_state[_KEPT] = (versions, firsts), comparison
    for warning in comparison.warnings:
        st.warning(text.markdown(said(warning)))
    return comparison
