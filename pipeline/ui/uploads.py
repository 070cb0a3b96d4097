"""The drop zone, with what became of each file and how far indexing has come."""

from collections.abc import Sequence
from functools import cache, partial

import streamlit as st

from pipeline.library import wording
from pipeline.library.adding.jobs import Jobs, Upload
from pipeline.library.records import Clash, Labels, Result
from pipeline.notes import counted, note
from pipeline.readers.text.decoding import ENCODINGS, name_of
from pipeline.samples import sample_documents
from pipeline.session import Session
from pipeline.ui import text
from pipeline.ui.fragments import fragment
from pipeline.ui.language import _, said
from pipeline.ui.widgets import link_to_compare

POLL_SECONDS = 0.5
READING_POLL_SECONDS = 0.2  # the user waits for this, and not for indexing
QUESTIONS_AT_A_TIME = 3
RESULTS_SHOWN = 200
FEW_RESULTS = 3

STATUSES = {
    "added": note("Added"),
    "updated": note("Updated"),
    "unchanged": note("Unchanged"),
    "removed": note("Removed"),
    "failed": note("Failed"),
}


@cache
def jobs_of(_session: Session) -> Jobs:
    """Shared by every tab, so that a reloaded page finds its uploads again."""
    return Jobs()


def load_samples(session: Session) -> None:
    jobs = jobs_of(session)
    # In this order, so that a file which is stored between the two is in one of them.
    present = jobs.arriving | {each.name for each in session.library.documents()}
    if not present >= {path.name for path in sample_documents()}:
        jobs.upload(session.library, [(path.name, path.read_bytes()) for path in sample_documents()], "keep both")


def dismiss_plain_results(session: Session) -> None:
    """Those with nothing to tell but that the file is in."""
    jobs = jobs_of(session)
    plain = [each for each in jobs.uploads if each.result and not (each.result.message or each.needs)]
    if plain and not jobs.busy:
        jobs.dismiss(session.library, plain)


def show_uploader(session: Session, *, in_sidebar: bool = False) -> None:
    key = f"dropped_{len(st.session_state.get('emptied', ()))}"  # a new key is an empty drop zone
    st.file_uploader(
        _("Add documents"),
        accept_multiple_files=True,
        key=key,
        on_change=_take_dropped,
        args=(session, key),
    )
    activity = _activity(session)
    is_reading, is_indexing = activity
    every = READING_POLL_SECONDS if is_reading else POLL_SECONDS if is_indexing else None
    fragment(_show_activity, every)(session, activity, in_sidebar)


def show_results(results: Sequence[Result]) -> None:
    st.html(_listed(results))


def _listed(results: Sequence[Result]) -> str:
    """Those that need attention come first."""
    ordered = sorted(results, key=lambda each: (each.status != "failed", not each.message))
    items = [
        f'<li class="{each.status}"><b>{said(STATUSES[each.status])}</b> {text.html(each.name)}'
        f"<small>{text.html(said(each.message))}</small></li>"
        for each in ordered[:RESULTS_SHOWN]
    ]
    if len(ordered) > RESULTS_SHOWN:
        more = _("and {count:,} more", count=len(ordered) - RESULTS_SHOWN)
        items.append(f"<li><small>{more}</small></li>")
    label = _("What became of each file")
    return f'<ul class="file-results" tabindex="0" aria-label="{label}">{"".join(items)}</ul>'


def encoding_field(key: str, current: str = "") -> str | None:
    choices = [*ENCODINGS, *{current} - {"", *ENCODINGS}]
    names = {each: said(name_of(each)) for each in choices}
    position = choices.index(current) if current else None
    return st.selectbox(
        _("Encoding"), choices, position, names.__getitem__, key=key, placeholder=_("Choose an encoding")
    )


def _take_dropped(session: Session, key: str) -> None:
    """Late messages report the same files again. Streamlit gives each drop of a file an id."""
    taken: set[str] = st.session_state.setdefault("files taken", set())
    if files := [file for file in st.session_state[key] or [] if file.file_id not in taken]:
        taken.update(file.file_id for file in files)
        jobs_of(session).upload(session.library, [(file.name, file.getvalue()) for file in files])
        st.session_state["emptied"] = st.session_state.get("emptied", set()) | {key}


def _activity(session: Session) -> tuple[bool, bool]:
    """Whether files are being read, and whether indexing is under way or waits for a server."""
    return jobs_of(session).busy, bool(session.library.index_progress().stage)


def _show_activity(session: Session, drawn_for: tuple[bool, bool], in_sidebar: bool) -> None:
    jobs = jobs_of(session)
    uploads = jobs.uploads
    # Both are always there, or what follows would move and show twice until the redraw ends.
    with st.container():
        _show_progress(session, uploads)
    with st.container():
        _show_questions(session, uploads)
    if finished := [each for each in uploads if each.result and not (each.needs or each.is_expired)]:
        _show_finished(session, finished, in_sidebar)
    if _activity(session) != drawn_for:  # last, or the rerun would drop a click on a button above
        st.rerun()  # the rest of the page shows the new documents, and polling starts or stops


def _show_finished(session: Session, uploads: list[Upload], in_sidebar: bool) -> None:
    """A line that unfolds. Above the chats it always starts folded, so it says if there is something to read."""
    results = [each.result for each in uploads if each.result]
    has_failed = any(each.status == "failed" for each in results)
    line = f'<span class="{"failed" * has_failed}">{said(wording.summary(results))}</span>'
    if remarks := sum(bool(each.message) for each in results if each.status in ("added", "updated")):
        count = counted("{count:,} remark", "{count:,} remarks", remarks)
        line += f' · <span class="remarks">{said(count)}</span>'
    is_open = not in_sidebar and bool(has_failed or remarks or len(results) <= FEW_RESULTS)
    with st.container(key="upload_log", gap=None):
        st.html(f"<details {'open' * is_open}><summary>{line}</summary>{_listed(results)}</details>")
        dismiss = partial(jobs_of(session).dismiss, session.library, uploads)
        st.button(_("Dismiss"), key="dismiss_uploads", type="tertiary", size="small", on_click=dismiss)


def _show_progress(session: Session, uploads: Sequence[Upload]) -> None:
    if waiting := [each for each in uploads if each.result is None]:
        done = len(uploads) - len(waiting)
        reading = _("Reading {name}", name=text.label(waiting[0].offer.name, 40))
        count = _("({number:,} of {total:,})", number=done + 1, total=len(uploads)) if len(uploads) > 1 else ""
        st.progress(done / len(uploads), f"{reading} {count}")
    _show_indexing(session)


def _show_questions(session: Session, uploads: Sequence[Upload]) -> None:
    _ask_about_clashes(session, [each for each in uploads if each.needs == "choice"])
    for upload in [each for each in uploads if each.needs == "password"][:QUESTIONS_AT_A_TIME]:
        _ask_for_password(session, upload)
    for upload in [each for each in uploads if each.needs == "encoding"][:QUESTIONS_AT_A_TIME]:
        _ask_for_encoding(session, upload)
    for upload in [each for each in uploads if each.is_expired][:QUESTIONS_AT_A_TIME]:
        _ask_about_expiry(session, upload)


def _show_indexing(session: Session) -> None:
    session.follow_shares()  # a shared document's vectors come from its owner
    progress = session.library.index_progress()
    if not progress.stage:
        return
    if progress.problem:
        st.warning(text.markdown(_("Indexing is paused. {problem}", problem=progress.problem)))
        st.button(_("Try again"), size="small", key="retry_indexing", on_click=session.library.start_indexing)
        return
    session.library.start_indexing()  # a command that was killed may have left the work
    with st.container(gap="xxsmall"):
        st.progress(max(progress.done, 0) / max(progress.total, 1), said(wording.indexing(progress)))
        st.caption(_("You can ask already; the rest is found by keyword."))


def _ask_about_clashes(session: Session, uploads: list[Upload]) -> None:
    if len(uploads) > QUESTIONS_AT_A_TIME:
        _ask_to_choose(
            session,
            uploads,
            _("{count:,} files have the names of other documents. For all of them:", count=len(uploads)),
        )
    for upload in uploads[:QUESTIONS_AT_A_TIME]:
        _ask_to_choose(session, [upload], _("A different document is already named {name}.", name=upload.offer.name))


def _ask_to_choose(session: Session, uploads: list[Upload], question: str) -> None:
    jobs, key = jobs_of(session), f"{uploads[0].key}_{len(uploads)}"
    choices: dict[Clash, str] = {"replace": _("Replace"), "keep both": _("Keep both")}
    with st.container(border=True, gap="xsmall"):
        st.html(f'<div class="plain-text file-question">{text.html(question)}</div>')
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            for choice, label in choices.items():
                if st.button(label, size="small", key=f"{choice}_{key}"):
                    jobs.answer(session.library, uploads, choice, None)
                    st.rerun()
            if st.button(_("Skip"), size="small", type="tertiary", key=f"skip_{key}"):
                jobs.dismiss(session.library, uploads)
                st.rerun()
            if len(uploads) == 1:
                link_to_compare(_("See what changed"), upload=uploads[0].key)


def _ask_about_expiry(session: Session, upload: Upload) -> None:
    question = _(
        "{name} is replaced, but its valid-until has passed, so it is not answered from.", name=upload.offer.name
    )
    choices: dict[str, Labels] = {_("Clear its valid-until"): {"valid_until": None}, _("Keep it expired"): {}}
    with st.container(border=True, gap="xsmall"):
        st.html(f'<div class="plain-text file-question">{text.html(question)}</div>')
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            for choice, labels in choices.items():
                if st.button(choice, size="small", key=f"{choice}_{upload.key}"):
                    jobs_of(session).settle_expiry(session.library, upload, labels)
                    st.rerun()


def _ask_for_encoding(session: Session, upload: Upload) -> None:
    jobs = jobs_of(session)
    trouble = f"{upload.offer.name}: {said(upload.result.message) if upload.result else ''}"
    with st.form(f"encoding_{upload.key}"):
        st.html(f'<div class="plain-text file-question">{text.html(trouble)}</div>')
        encoding = encoding_field(f"chosen_{upload.key}")
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if st.form_submit_button(_("Open"), size="small") and encoding:
                jobs.answer(session.library, [upload], None, None, encoding)
                st.rerun()
            if st.form_submit_button(_("Skip"), size="small", type="tertiary"):
                jobs.dismiss(session.library, [upload])
                st.rerun()


def _ask_for_password(session: Session, upload: Upload) -> None:
    jobs = jobs_of(session)
    name = upload.offer.name
    trouble = (
        _("That password does not open {name}.", name=name)
        if upload.offer.password
        else _("{name} needs its password.", name=name)
    )
    with st.form(f"password_{upload.key}", clear_on_submit=True):
        st.html(f'<div class="plain-text file-question">{text.html(trouble)}</div>')
        password = st.text_input(
            _("Password"),
            type="password",
            placeholder=_("Not stored"),
            autocomplete="off",
            label_visibility="collapsed",
            key=f"typed_{upload.key}",
        )
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if st.form_submit_button(_("Open"), size="small") and password:
                jobs.answer(session.library, [upload], None, password)
                st.rerun()
            if st.form_submit_button(_("Skip"), size="small", type="tertiary"):
                jobs.dismiss(session.library, [upload])
                st.rerun()
