"""Shows a run's choices, and runs it again with any of them changed."""

import streamlit as st

from pipeline.chats import reruns
from pipeline.chats.choices import STRICTEST_FIRST, Changes, Choices, inherited, sorted_scope
from pipeline.chats.records import Turn
from pipeline.errors import GlassragError
from pipeline.graph.steps import ANSWER, ASK_WEB, SEARCH_WEB, STEPS, reads
from pipeline.records import Scope, WebMode
from pipeline.session import Session
from pipeline.settings import TUNABLE
from pipeline.ui import text, tuning
from pipeline.ui.language import _, current, said
from pipeline.ui.names import WEB_MODES
from pipeline.ui.trace import choice_words, picker
from pipeline.ui.trace.choice_words import NAMES
from pipeline.ui.trace.markup import tag


def tab_key(turn_id: int) -> str:
    return f"trace_tab_{turn_id}_{current()}"


def show_rerun_form(session: Session, turn: Turn) -> None:
    if turn.active:
        st.caption(_("A run can be changed and run again once it has ended or paused."))
        return
    st.caption(_("These are this run's choices. Change any of them and run it again. This run stays as it is."))
    own = inherited(turn, session.settings)
    changes = _ask_for_choices(session, turn, own)
    position = _ask_for_step(turn)
    try:
        wanted = reruns.changed(turn, changes, session.settings)
        if position is None:
            position = max(len(turn.steps) - 1, 0) if wanted != own or turn.status != "done" else 0
        plan = _plan(session, turn, own, wanted, reruns.start_of(turn, position, wanted, session.parts))
    except GlassragError as error:
        plan = said(error)
    with st.container(key="rerun_plan", horizontal=True, wrap=False, vertical_alignment="center"):
        st.html(tag("div", "t-small", plan, role="status"))
        # Never disabled: a click is also what commits a question that is still being typed.
        if st.button(_("Rerun"), type="primary", icon=":material/replay:", key=f"rerun_{turn.id}"):
            start_rerun(session, turn, position or 0, changes, _("Compare"))


def _ask_for_choices(session: Session, turn: Turn, own: Choices) -> Changes:
    key = f"rerun_{turn.id}"
    question = st.text_area(said(NAMES["question"]), own.question, height="content", key=f"{key}_question")
    changes = Changes(question=question, scope=_ask_for_scope(session, turn, own.scope))
    is_new = question.strip() != own.question
    is_open = turn.status != "done" or is_new or changes["scope"] != own.scope  # it may take any path

    def is_read(name: str) -> bool:
        nodes = [*(step.node for step in turn.steps if step.node in STEPS), *((ANSWER, ASK_WEB) if turn.graded else ())]
        return is_open or any(reads(node, name) for node in nodes)

    left, right = st.columns(2)
    if is_read("web_mode"):
        with left:
            changes["web_mode"] = _ask_for_web_mode(session, turn, own)
    if is_read("threshold"):
        shown = round((own.threshold or 0) * 100)
        percent = right.slider(said(NAMES["threshold"]), 0, 100, shown, format="%d%%", key=f"{key}_threshold")
        if percent != shown:
            changes["threshold"] = percent / 100
    if any(step.update.get("evidence", {}).get("by_model") for step in turn.steps):
        st.caption(_("The language model set this run's flag. The threshold counts only where the local judge does."))
    names = [name for name in TUNABLE if name != "passage_size" and is_read(name)]
    changes["tuning"] = tuning.ask_for_tuning(session, key, own.tuning, names)
    if turn.computed.get("plans"):
        st.caption(_("This run computed its answer from a table. Change its plan under the answer."))
    if turn.graded:
        changes |= _ask_by_hand(session, turn, own, changes["scope"])
    if lines := picker.web_lines(turn):
        with st.expander(_("The web pages that were found"), own.web_keep is not None or own.web_flag is not None):
            changes["web_keep"] = picker.pick_passages(lines, own.web_keep, said(NAMES["web_keep"]), f"{key}_web_keep")
            changes["web_flag"] = picker.pick_flag(own.web_flag, said(NAMES["web_flag"]), f"{key}_web_flag")
    return changes


def _ask_by_hand(session: Session, turn: Turn, own: Choices, scope: Scope) -> Changes:
    """The fields are the same whatever the question, or a click that follows typing would go to one that is gone."""
    lines, key = picker.document_lines(turn, session.library, scope), f"rerun_{turn.id}"
    keep = picker.pick_passages(lines, own.keep, said(NAMES["keep"]), f"{key}_keep")
    flag = picker.pick_flag(own.flag, said(NAMES["flag"]), f"{key}_flag")
    if (own.keep, own.flag) != (None, None):
        st.caption(_("A new question drops the passages and the flag that this run was given, unless you change them."))
    return (Changes(keep=keep) if keep != own.keep else Changes()) | (
        Changes(flag=flag) if flag != own.flag else Changes()
    )


def _ask_for_scope(session: Session, turn: Turn, own: Scope) -> Scope:
    def choose(kind: str, label: str, known: set[str], chosen: list[str]) -> list[str]:
        options = sorted(known.union(chosen), key=str.casefold)
        key = f"rerun_{turn.id}_{kind}"
        return st.multiselect(label, options, chosen, key=key, placeholder=_("No limit"), select_all=False)

    documents = session.library.documents()
    left, right = st.columns(2)
    with left:
        known = {each.collection for each in documents if each.collection}
        collections = choose("collections", _("Collections"), known, own.get("collections", []))
    with right:
        names = choose("documents", _("Documents"), {each.name for each in documents}, own.get("documents", []))
    chosen = sorted_scope(Scope(collections=collections, documents=names))
    chat = session.chats.get(turn.chat_id) if turn.chat_id else None
    if chat and chosen == own != sorted_scope(chat.scope):
        now = choice_words.scope(chat.scope)
        st.caption(text.label(_("This run keeps its own limit. The chat's is now: {names}", names=now), 200))
    return chosen


def _ask_for_web_mode(session: Session, turn: Turn, own: Choices) -> WebMode:
    setting = session.settings.web
    mode = st.segmented_control(
        said(NAMES["web_mode"]),
        STRICTEST_FIRST[: STRICTEST_FIRST.index(setting) + 1][::-1],
        default=own.web_mode,
        format_func={name: said(each) for name, each in WEB_MODES.items()}.__getitem__,
        required=True,
        key=f"rerun_{turn.id}_web_{setting}",
        help=_("A rerun is never more open to the web than your present setting."),
    )
    return mode or "off"


def _ask_for_step(turn: Turn) -> int | None:
    """None leaves it to the changes."""
    names = [_("The first step that needs it"), *(f"{at}. {step.node}" for at, step in enumerate(turn.steps, 1))]
    number = st.selectbox(_("Start from"), range(len(names)), 0, names.__getitem__, key=f"rerun_{turn.id}_step")
    return number - 1 if number else None


def _plan(session: Session, turn: Turn, own: Choices, wanted: Choices, start: int) -> str:
    differing = ", ".join(said(NAMES[name]) for name in wanted.differences(own))
    told = [_("Changed: {names}.", names=differing) if differing else _("Nothing is changed.")]
    if not reruns.can_go_on(turn, session.library):
        told.append(_("The library or Glassrag has changed since this run, so it starts from the first step."))
    elif turn.steps:
        told.append(_("It starts at step {number}, {node}.", number=start + 1, node=turn.steps[start].node))
    if (wanted.web_keep, wanted.web_flag) != (None, None) and start <= (turn.position_of(SEARCH_WEB) or 0):
        told.append(_("That is before the web search, so what you decided about its pages does not carry over."))
    return " ".join(told)


def start_rerun(session: Session, turn: Turn, position: int, changes: Changes, tab: str) -> None:
    try:
        rerun = session.rerun(turn.id, position, changes)
    except GlassragError as error:
        st.toast(text.markdown(said(error)), icon=":material/error:")
    else:
        follow_rerun(turn, rerun.id, tab)


def follow_rerun(turn: Turn, rerun_id: int, tab: str) -> None:
    """Opens its trace at the tab with that title."""
    st.session_state[tab_key(rerun_id)] = tab
    if turn.chat_id is not None:  # the panel itself follows a run that belongs to no chat
        st.query_params["turn"] = str(rerun_id)
    st.rerun()
