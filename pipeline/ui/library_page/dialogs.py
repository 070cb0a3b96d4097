"""Viewing, editing and removing documents. The open dialog is kept in the session, so a redraw leaves it open."""

import datetime
from typing import Any, cast

import streamlit as st

from pipeline.errors import GlassragError
from pipeline.library import wording
from pipeline.library.labels import TRUSTS, check_order
from pipeline.library.records import Document, Labels
from pipeline.notes import counted, note
from pipeline.session import Session
from pipeline.ui import text, toasts
from pipeline.ui.language import _, said
from pipeline.ui.reading import show_document
from pipeline.ui.uploads import encoding_field
from pipeline.ui.widgets import show_failure

NAMES_SHOWN = 5

_LABELS = {
    "trust": note("Trust"),
    "collection": note("Collection"),
    "date": note("Date"),
    "valid_until": note("Valid until"),
}
_DATE_FROM = {
    "user": note("set by you"),
    "document": note("from the document"),
    "file": note("from the file"),
    "upload": note("when it was uploaded"),
}


def open_dialog(action: str, ids: list[int]) -> None:
    st.session_state["library_dialog"] = (action, set(ids))


def show_dialog(session: Session, documents: list[Document]) -> None:
    action, ids = st.session_state.get("library_dialog", ("", set()))
    if not (chosen := [each for each in documents if each.id in ids]):
        return
    subject = text.label(chosen[0].name, 60) if len(chosen) == 1 else said(wording.documents(len(chosen)))
    if action == "View":
        st.dialog(subject, width="medium", on_dismiss=_close)(_view)(session, chosen[0])
    elif action == "Edit":
        st.dialog(_("Edit {documents}", documents=subject), on_dismiss=_close)(_edit)(session, chosen)
    else:
        st.dialog(_("Remove {documents}", documents=subject), on_dismiss=_close)(_remove)(session, chosen)


def _close() -> None:
    st.session_state.pop("library_dialog", None)


def _view(session: Session, document: Document) -> None:
    origin = "upload" if document.date_from == "file" and not document.source else document.date_from
    dated = (
        _("Dated {date} ({origin})", date=document.date, origin=_DATE_FROM[origin]) if document.date and origin else ""
    )
    source = _("Shared with you") if document.is_shared else document.source or _("Uploaded")
    st.caption(text.markdown("\n".join(filter(None, [document.title, source, dated]))))
    for warning in filter(None, [document.outdated, *document.warnings]):
        st.warning(text.markdown(said(warning)))
    if document.encoding and not document.is_shared:
        _choose_encoding(session, document)
    show_document(session.library, document)


def _choose_encoding(session: Session, document: Document) -> None:
    """Above the text, which shows at once whether the choice is right."""
    chosen = encoding_field(f"encoding_{document.id}_{document.encoding}", document.encoding)
    if chosen and chosen != document.encoding:
        try:
            with st.spinner(_("Reading {name}", name=text.label(document.name, 40))):
                session.library.read_as(document.name, chosen)
        except GlassragError as error:
            show_failure(error)
        else:
            st.rerun()


def _edit(session: Session, documents: list[Document]) -> None:
    values = {key: {getattr(each, key) for each in documents} for key in _LABELS}
    values["date"] = {date and date[:10] for date in values["date"]}
    mixed = [key for key in _LABELS if len(values[key]) > 1]
    before = {key: None if key in mixed else values[key].pop() for key in _LABELS}
    with st.form("edit", border=False, enter_to_submit=False):
        if mixed:
            st.caption(_("Where the documents differ, a field is empty. Leave it so, and each keeps its own."))
        after = _label_fields(before, [each.name for each in session.library.collections()])
        clearable = [key for key in _LABELS if key != "trust" and (key in mixed or before[key])]
        if clearable:
            names = {key: said(_LABELS[key]) for key in clearable}
            cleared = st.pills(_("Clear these"), clearable, format_func=names.__getitem__, selection_mode="multi")
        else:
            cleared = []
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            saved = st.form_submit_button(_("Save"), type="primary")
            # From a row far down, the list's own button is many key presses away.
            if st.form_submit_button(_("Remove"), icon=":material/delete:", type="tertiary"):
                open_dialog("Remove", [each.id for each in documents])
                st.rerun()
        if saved:
            changes = {key: value for key, value in after.items() if value != before[key]} | dict.fromkeys(cleared)
            _save(session, documents, cast(Labels, changes))


def _label_fields(before: dict[str, Any], collections: list[str]) -> dict[str, Any]:
    with st.container(horizontal=True):  # first, so that a calendar opens over other fields and not over Save
        after: dict[str, Any] = {key: _date_field(said(_LABELS[key]), before[key]) for key in ("date", "valid_until")}
    levels = {"high": _("High"), "normal": _("Normal"), "low": _("Low")}
    after["trust"] = st.radio(
        _("Trust"), TRUSTS, _position(TRUSTS, before["trust"]), levels.__getitem__, horizontal=True
    )
    position = _position(collections, before["collection"])
    chosen = st.selectbox(
        _("Collection"), collections, position, placeholder=_("No collection"), disabled=not collections
    )
    # A field of its own, since a select box drops what is typed into it unless Enter is pressed.
    return after | {"collection": st.text_input(_("Or a new collection"), placeholder=_("Its name")).strip() or chosen}


def _save(session: Session, documents: list[Document], changes: Labels) -> None:
    try:
        for each in documents if changes.keys() & {"date", "valid_until"} else []:
            own_date = None if each.date_from == "file" else each.date
            check_order(changes.get("date", own_date), changes.get("valid_until", each.valid_until))
        session.library.edit([each.name for each in documents], changes)
    except GlassragError as error:
        show_failure(error)
    else:
        saved = _("Saved {documents}.", documents=wording.documents(len(documents)))
        _finish(saved if changes else _("Nothing was changed."))


def _remove(session: Session, documents: list[Document]) -> None:
    names = [each.name for each in documents]
    if len(names) > 1:
        more = [_("and {count:,} more", count=len(names) - NAMES_SHOWN)] if len(names) > NAMES_SHOWN else []
        st.html(f'<div class="plain-text muted">{text.html(chr(10).join(names[:NAMES_SHOWN] + more))}</div>')
    st.markdown(_("The text is erased from the library, and this cannot be undone. Your own files are not touched."))
    erase = True
    if answers := session.library.answers_quoting(each.id for each in documents):
        also = counted(
            "Also erase the quotations in {count:,} old answer",
            "Also erase the quotations in {count:,} old answers",
            answers,
        )
        erase = st.checkbox(said(also), value=True)
    with st.container(horizontal=True):
        confirmed = st.button(_("Remove for good"), type="primary")
        if st.button(_("Cancel")):
            _close()
            st.rerun()
    if confirmed:
        try:
            with st.spinner(_("Erasing")):
                session.remove(names, keep_quotations=not erase)
        except GlassragError as error:
            show_failure(error)
        else:
            _finish(_("Removed {documents}.", documents=wording.documents(len(names))))


def _finish(message: str) -> None:
    _close()
    st.session_state.get("ticked", set()).clear()
    toasts.confirm(message)
    st.rerun()


def _date_field(label: str, value: str | None) -> str | None:
    day = st.date_input(label, value, datetime.date.min, datetime.date.max, format="YYYY-MM-DD")
    return day.isoformat() if day else None


def _position(options: Any, value: str | None) -> int | None:
    return options.index(value) if value in options else None
