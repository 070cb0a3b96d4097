"""The page on which users measure Glassrag on their own questions."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.errors import GlassragError
from pipeline.evaluation.cases import MOST_BYTES, Case, cases_as_csv, read_cases
from pipeline.evaluation.job import Job
from pipeline.evaluation.marks import clear_marks, marked_cases
from pipeline.ui import text
from pipeline.ui.evaluation_results import show_results

_EXAMPLE = [
    Case("How long is the warranty?", "local", ["24 months", "two years"]),
    Case("What is the capital of Peru?", "web", ["Lima"]),
    Case("How long is the warranty on parts that we do not sell?", "none"),
]


@st.cache_resource
def _latest() -> list[Job]:
    """The app's one evaluation, shared by its tabs and kept over a reload."""
    return []


def show(assistant: Assistant) -> None:
    st.title("Evaluate", anchor=False)
    web = (
        "The web mode is auto, so questions that your documents do not answer are searched for on the web."
        if assistant.settings.web == "auto"
        else "No question is sent to the web, since the web mode is not auto."
    )
    st.caption(f"Measure Glassrag on questions whose answers you know. {web}")
    job = next(iter(_latest()), None)
    running = bool(job and job.running)
    with st.expander("Questions", expanded=job is None, icon=":material/quiz:"):
        left, right = st.columns(2, gap="large")
        with left:
            _show_upload(assistant, running)
        with right:
            _show_marked(assistant, running)
    if job and running:
        _show_progress(job)
    elif job:
        show_results(assistant, job)


def _show_upload(assistant: Assistant, running: bool) -> None:
    st.subheader("From a file", anchor=False)
    file = st.file_uploader(
        "CSV or JSON Lines with a `question`, and an `answer` or a `route` (local, web or none)",
        type=["csv", "tsv", "txt", "jsonl", "ndjson", "json"],
        max_upload_size=MOST_BYTES // 2**20,
    )
    cases: list[Case] = []
    try:
        cases = read_cases(file.getvalue()) if file else []
    except GlassragError as error:
        st.error(text.markdown(str(error)), icon=":material/error:")
    with st.container(horizontal=True):
        label = f"Ask {_questions(len(cases))}" if cases else "Ask the questions"
        if st.button(label, type="primary", icon=":material/play_arrow:", disabled=running or not cases) and file:
            _start(assistant, file.name, cases)
        _download("An example file", _EXAMPLE, "questions.csv")


def _show_marked(assistant: Assistant, running: bool) -> None:
    st.subheader("From your chats", anchor=False)
    cases = marked_cases(assistant)
    if not cases:
        st.caption("Mark an answer right or wrong in a chat, and its question is collected here.")
        return
    st.caption(f"You have marked {_questions(len(cases))}. Download them to fill in the answers that were wrong.")
    with st.container(horizontal=True):
        if st.button("Ask the marked questions", icon=":material/play_arrow:", disabled=running):
            _start(assistant, "marked answers", cases)
        _download("Download", cases, "marked-answers.csv")
        with st.popover("Forget", icon=":material/delete:", type="tertiary"):
            st.button("Forget all marks", on_click=clear_marks, args=[assistant])


def _download(label: str, cases: list[Case], name: str) -> None:
    data = cases_as_csv(cases)
    st.download_button(label, data, name, "text/csv", icon=":material/download:", type="tertiary", on_click="ignore")


def _start(assistant: Assistant, name: str, cases: list[Case]) -> None:
    if not any(job.running for job in _latest()):
        _latest()[:] = [Job(assistant, name, cases)]
    st.rerun()


@st.fragment(run_every=0.5)
def _show_progress(job: Job) -> None:
    if not job.running:
        st.rerun()
    done = len(job.results)
    with st.container(border=True):
        st.progress(done / job.total, f"Asked {done:,} of {_questions(job.total)}. You can leave this page meanwhile.")
        st.button("Stop", icon=":material/stop:", on_click=job.stop)


def _questions(count: int) -> str:
    return f"{count:,} question{'s' * (count != 1)}"
