"""What this browser tab has open. The chat and the traced turn are also in the URL, so a reload keeps them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import streamlit as st

from pipeline import streamlit_internals
from pipeline.chats.records import Chat, Turn
from pipeline.errors import GlassragError, QuestionError
from pipeline.notes import Note, note
from pipeline.planning.limits import checked
from pipeline.session import Session
from pipeline.ui import startup
from pipeline.ui.uploads import dismiss_plain_results

QUESTION = "question"  # the chat input's key
RECENT_TURNS = 6  # older ones are drawn on request, so a long chat redraws as fast as a short one
EARLIER_TURNS = 20  # added by each "Show earlier"
MOST_TURNS = RECENT_TURNS + EARLIER_TURNS  # drawn at a time, however far back one reads
QUICK_SECONDS = 0.3  # an answer this quick is drawn at once, which spares a second drawing and the wait for a poll


class Reading(NamedTuple):
    """One of a turn's citations, or of its closest passages, counted from 0."""

    turn_id: int
    position: int
    is_closest: bool = False


def current_chat(session: Session) -> Chat | None:
    """The URL counts only on arrival and for Back: a poll or a quick second message may carry one that is stale."""
    if "chat" not in st.session_state or streamlit_internals.came_by_history():
        _follow_url(session)
    chat_id = st.session_state["chat"]
    chat = session.chats.get(chat_id) if chat_id else None
    if chat_id and not chat:
        open_chat(None)
        st.session_state["notice"] = note("That chat has been deleted. Your next question starts a new one.")
    elif _number_in_url("chat") != chat_id and not _is_turn_of(session, chat_id):
        open_chat(chat_id)
    return chat


def _follow_url(session: Session) -> None:
    """A turn brings its chat with it, drawn from that turn on."""
    st.session_state["chat"] = _number_in_url("chat")
    if "turn" not in st.query_params:
        return
    turn = session.chats.turn(_number_in_url("turn") or 0, trace=False)
    if turn is None:
        del st.query_params["turn"]
        st.session_state["notice"] = note("That run is no longer stored.")
    elif turn.chat_id is None:
        st.session_state["notice"] = note("This run belongs to no chat, so only its trace is shown.")
    else:
        shown = max(RECENT_TURNS, session.chats.turn_count(turn.chat_id, from_turn=turn.id))
        st.session_state.update(chat=turn.chat_id, turns_shown=shown)


def current_or_new_chat(session: Session) -> Chat:
    """Raises QuestionError, once, if the open chat has been deleted elsewhere."""
    was_open = st.session_state.get("chat")
    chat = current_chat(session)
    if was_open and not chat:
        raise QuestionError(notice())
    chat = chat or session.chats.create()
    st.session_state["chat"] = chat.id
    return chat


def open_chat(chat_id: int | None) -> None:
    st.session_state.update(chat=chat_id, turns_shown=RECENT_TURNS, notice=None, download=None, reading=None)
    parameters = {"chat": str(chat_id)} if chat_id else {}
    in_url = _number_in_url("chat"), _number_in_url("turn")
    if in_url != (chat_id, None):  # each change is an entry in the browser's history
        st.query_params.from_dict(parameters)


def traced_turn_id(turns: list[Turn]) -> int | None:
    """The one asked for, else the one being worked on, else the last."""
    if not turns:  # a run that belongs to no chat can be asked for too
        return _number_in_url("turn")
    return _number_in_url("turn") or next((turn for turn in turns if turn.active), turns[-1]).id


def reading() -> Reading | None:
    return st.session_state.get("reading")


def read(wanted: Reading | None = None) -> None:
    """With nothing to read, the trace comes back."""
    st.session_state["reading"] = wanted


def trace(turn_id: int) -> None:
    read(None)
    if _number_in_url("turn") != turn_id:
        st.query_params["turn"] = str(turn_id)


def turns_shown() -> int:
    """How far back the first drawn turn is."""
    return st.session_state.get("turns_shown", RECENT_TURNS)


def show_earlier() -> None:
    st.session_state["turns_shown"] = turns_shown() + EARLIER_TURNS


def show_later() -> None:
    st.session_state["turns_shown"] = max(MOST_TURNS, turns_shown() - EARLIER_TURNS)


def ask(session: Session, query: str) -> None:
    with noticing():
        query = checked(query)  # before a chat is made for it
        chat = current_or_new_chat(session)
        # Someone who sends it again while it is being answered wants no second answer.
        if not any(turn.active and turn.query == query for turn in session.chats.turns(chat.id, 1)):
            sent = session.send(chat.id, query, step_through=st.session_state.get("step_through", False))
            if not session.settings.llm_url:  # a language model is never that quick
                session.wait(sent.id, QUICK_SECONDS)
        open_chat(chat.id)
        dismiss_plain_results(session)
        if startup.warm_up.problem:
            startup.warm_up.start()
    if notice():
        st.session_state[QUESTION] = query  # back into the input, to be mended


def notice() -> Note | str | None:
    """Why the last thing that the user tried did not work."""
    return st.session_state.get("notice")


@contextmanager
def noticing() -> Iterator[None]:
    """For callbacks, which have no place on the page: their failure is shown above the input."""
    st.session_state["notice"] = None
    try:
        yield
    except GlassragError as error:
        st.session_state["notice"] = error.message


def _is_turn_of(session: Session, chat_id: int | None) -> bool:
    """Whether the URL names the chat by one of its turns. Adding the chat's number would make Back a trap."""
    turn = session.chats.turn(_number_in_url("turn") or 0, trace=False)
    return bool(turn and turn.chat_id == chat_id)


def _number_in_url(name: str) -> int | None:
    value = st.query_params.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 18 else None
