"""Runs a stored turn again from one of its steps, with something changed."""

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats import words
from pipeline.chats.choices import Changes
from pipeline.chats.records import Turn
from pipeline.errors import GlassragError
from pipeline.search.ranking import is_expired
from pipeline.ui import text

_FLAGS = {1: "1: answer from these passages", 0: "0: they do not answer"}


def tab_key(turn_id: int) -> str:
    return f"trace_tab_{turn_id}"


def show_rerun_form(assistant: Assistant, turn: Turn) -> None:
    if turn.active or not turn.steps:
        st.caption("A run can be changed and run again once it has ended or paused.")
        return
    st.caption("Go back to a step, change the state, and let the graph run on. This run stays as it is.")
    nodes = [step.node for step in turn.steps]
    position = st.selectbox(
        "From step",
        range(len(nodes)),
        index=nodes.index("grade") if turn.graded and turn.status == "done" else len(nodes) - 1,
        format_func=lambda index: f"{index + 1}. {nodes[index]}",
        key=f"rerun_step_{turn.id}",
    )
    choices = ["Nothing", "Question"] + ["Flag", "Threshold"] * turn.graded + ["Passages"] * _has_passages(turn)
    subject = st.segmented_control("Change", choices, default="Nothing", required=True, key=f"rerun_what_{turn.id}")
    changes = _ask_for_changes(assistant, turn, position, subject)
    if st.button("Rerun", type="primary", icon=":material/replay:", key=f"rerun_{turn.id}"):
        _start(assistant, turn, position, changes)


def _has_passages(turn: Turn) -> bool:
    return turn.graded and not turn.removal and any(step.update.get("candidates") for step in turn.steps)


def _ask_for_changes(assistant: Assistant, turn: Turn, position: int, subject: str | None) -> Changes:
    key = f"rerun_{subject}_{turn.id}_{position}"
    if subject == "Question":
        return Changes(question=st.text_area("Question", turn.query, height="content", key=key))
    if subject in (None, "Nothing"):
        return Changes()
    start = turn.position_of("grade") or 0
    graded = turn.steps[start].update
    if subject == "Flag":
        flipped = graded.get("success_flag", 0)
        return Changes(flag=st.radio("success\\_flag", list(_FLAGS), flipped, _FLAGS.__getitem__, key=key))
    if subject == "Threshold":
        threshold = graded.get("evidence", {}).get("threshold", assistant.settings.threshold)
        return Changes(threshold=st.slider("Confidence needed to answer", 0.0, 1.0, float(threshold), 0.01, key=key))
    return Changes(keep=_pick_passages(turn, start, key))


def _pick_passages(turn: Turn, start: int, key: str) -> list[int]:
    state = turn.state_before(start)
    kept = {(passage["source"], passage["id"]) for passage in state["passages"]}
    chosen = []
    with st.container(height=240 if len(state["candidates"]) > 5 else "content", gap="xsmall"):
        for index, candidate in enumerate(state["candidates"]):
            passage = candidate["passage"]
            label = f"**{text.label(words.place(passage), 50)}** {text.label(passage['text'], 110)}"
            was_kept = (passage["source"], passage["id"]) in kept
            if st.checkbox(label, was_kept, key=f"{key}_{index}", disabled=is_expired(passage)):
                chosen.append(passage["id"])
    return chosen


def _start(assistant: Assistant, turn: Turn, position: int, changes: Changes) -> None:
    try:
        rerun = assistant.rerun(turn.id, position, changes)
    except GlassragError as error:
        st.error(text.markdown(str(error)), icon=":material/error:")
        return
    if turn.chat_id is None:  # no chat page is watching it
        with st.spinner("Running"):
            assistant.wait(rerun.id)
        st.success("Done. The Compare tab shows both runs.")
    else:
        st.session_state[tab_key(rerun.id)] = "Compare"
        st.query_params["turn"] = str(rerun.id)
        st.rerun()
