"""Viewing, editing and removing documents. The open dialog is kept in the session, so a redraw leaves it open."""

import datetime
from typing import Any, cast

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.errors import GlassragError
from pipeline.library.labels import TRUSTS, check_order
from pipeline.library.records import Document, Labels
from pipeline.library.wording import counted
from pipeline.ui import text

PART_CHARACTERS = 30_000
NAMES_SHOWN = 5

_LABELS = {"trust": "Trust", "collection": "Collection", "date": "Date", "valid_until": "Valid until"}
_DATE_FROM = {
    "user": "set by you",
    "document": "from the document",
    "file": "from the file",
    "upload": "when it was uploaded",
}


def open_dialog(action: str, ids: list[int]) -> None:
    st.session_state["library_dialog"] = (action, set(ids))


def show_dialog(assistant: Assistant, documents: list[Document]) -> None:
    action, ids = st.session_state.get("library_dialog", ("", set()))
    if not (chosen := [each for each in documents if each.id in ids]):
        return
    subject = text.label(chosen[0].name, 60) if len(chosen) == 1 else counted(len(chosen), "document")
    if action == "View":
        st.dialog(subject, width="medium", on_dismiss=_close)(_view)(assistant, chosen[0])
    else:
        st.dialog(f"{action} {subject}", on_dismiss=_close)(_edit if action == "Edit" else _remove)(assistant, chosen)


def _close() -> None:
    st.session_state.pop("library_dialog", None)


def _view(assistant: Assistant, document: Document) -> None:
    origin = "upload" if document.date_from == "file" and not document.source else document.date_from
    dated = f"Dated {document.date} ({_DATE_FROM[origin]})" if document.date and origin else ""
    st.caption(text.markdown("\n".join(filter(None, [document.title, document.source or "Uploaded", dated]))))
    for warning in filter(None, [document.outdated, *document.warnings]):
        st.warning(text.markdown(warning))
    whole = assistant.library.text(document.name)
    parts = -(-len(whole) // PART_CHARACTERS)
    start = (st.pagination(parts, max_visible_pages=5) - 1) * PART_CHARACTERS if parts > 1 else 0
    st.html(f'<div class="plain-text document-text">{text.html(whole[start : start + PART_CHARACTERS])}</div>')


def _edit(assistant: Assistant, documents: list[Document]) -> None:
    values = {key: {getattr(each, key) for each in documents} for key in _LABELS}
    values["date"] = {date and date[:10] for date in values["date"]}
    mixed = [key for key in _LABELS if len(values[key]) > 1]
    before = {key: None if key in mixed else values[key].pop() for key in _LABELS}
    with st.form("edit", border=False, enter_to_submit=False):
        if mixed:
            st.caption("Where the documents differ, a field is empty. Leave it so, and each keeps its own.")
        after = _label_fields(before, [each.name for each in assistant.library.collections()])
        clearable = [key for key in _LABELS if key != "trust" and (key in mixed or before[key])]
        if clearable:
            cleared = st.pills("Clear", clearable, format_func=_LABELS.__getitem__, selection_mode="multi")
        else:
            cleared = []
        if st.form_submit_button("Save", type="primary"):
            changes = {key: value for key, value in after.items() if value != before[key]} | dict.fromkeys(cleared)
            _save(assistant, documents, cast(Labels, changes))


def _label_fields(before: dict[str, Any], collections: list[str]) -> dict[str, Any]:
    with st.container(horizontal=True):  # first, so that a calendar opens over other fields and not over Save
        after: dict[str, Any] = {key: _date_field(_LABELS[key], before[key]) for key in ("date", "valid_until")}
    after["trust"] = st.radio("Trust", TRUSTS, _position(TRUSTS, before["trust"]), str.capitalize, horizontal=True)
    position = _position(collections, before["collection"])
    chosen = st.selectbox("Collection", collections, position, placeholder="None", disabled=not collections)
    # A field of its own, since a select box drops what is typed into it unless Enter is pressed.
    return after | {"collection": st.text_input("Or a new collection", placeholder="Its name").strip() or chosen}


def _save(assistant: Assistant, documents: list[Document], changes: Labels) -> None:
    try:
        for each in documents if changes.keys() & {"date", "valid_until"} else []:
            own_date = None if each.date_from == "file" else each.date
            check_order(changes.get("date", own_date), changes.get("valid_until", each.valid_until))
        assistant.library.edit([each.name for each in documents], changes)
    except GlassragError as error:
        st.error(text.markdown(str(error)))
    else:
        _finish(f"Saved {counted(len(documents), 'document')}." if changes else "Nothing was changed.")


def _remove(assistant: Assistant, documents: list[Document]) -> None:
    names = [each.name for each in documents]
    if len(names) > 1:
        more = [f"and {len(names) - NAMES_SHOWN:,} more"] if len(names) > NAMES_SHOWN else []
        st.html(f'<div class="plain-text muted">{text.html(chr(10).join(names[:NAMES_SHOWN] + more))}</div>')
    st.markdown("The text is erased from the library, and this cannot be undone. Your own files are not touched.")
    erase = True
    if answers := assistant.library.answers_quoting(each.id for each in documents):
        erase = st.checkbox(f"Also erase the quotations in {counted(answers, 'old answer')}", value=True)
    with st.container(horizontal=True):
        confirmed = st.button("Remove for good", type="primary")
        if st.button("Cancel"):
            _close()
            st.rerun()
    if confirmed:
        try:
            with st.spinner("Erasing"):
                assistant.library.remove_many(names, assistant.removal_hook(keep_quotations=not erase))
        except GlassragError as error:
            st.error(text.markdown(str(error)))
        else:
            _finish(f"Removed {counted(len(names), 'document')}.")


def _finish(message: str) -> None:
    _close()
    st.session_state["ticked"] = set()
    st.toast(message, icon=":material/check:")
    st.rerun()


def _date_field(label: str, value: str | None) -> str | None:
    day = st.date_input(label, value, datetime.date.min, datetime.date.max, format="YYYY-MM-DD")
    return day.isoformat() if day else None


def _position(options: Any, value: str | None) -> int | None:
    return options.index(value) if value in options else None
