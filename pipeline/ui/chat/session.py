"""What this browser tab has open. The chat and the traced turn are in the URL, so a reload keeps them."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pipeline.assistant import Assistant
from pipeline.chats.records import Chat, Turn
from pipeline.errors import GlassragError, QuestionError
from pipeline.graph.questions import question_problem
from pipeline.ui import startup

QUESTION = "question"  # the chat input's key
RECENT_TURNS = 6
EARLIER_TURNS = 20  # added by each "Show earlier"


def current_chat(assistant: Assistant) -> Chat | None:
    chat_id = _number_in_url("chat")
    return None if chat_id is None else assistant.chats.get(chat_id)


def current_or_new_chat(assistant: Assistant) -> Chat:
    chat = current_chat(assistant)
    if chat is None:
        chat = assistant.chats.create()
        open_chat(chat.id)
    return chat


def open_chat(chat_id: int | None) -> None:
    st.query_params.from_dict({} if chat_id is None else {"chat": str(chat_id)})
    st.session_state.pop("turns_shown", None)


def traced_turn_id(turns: list[Turn]) -> int | None:
    """The one asked for, else the one being worked on, else the last."""
    if not turns:
        return None
    return _number_in_url("turn") or next((turn for turn in turns if turn.active), turns[-1]).id


def trace(turn_id: int) -> None:
    st.query_params["turn"] = str(turn_id)


def turns_shown() -> int:
    return st.session_state.get("turns_shown", RECENT_TURNS)


def show_earlier() -> None:
    st.session_state["turns_shown"] = turns_shown() + EARLIER_TURNS


def ask(assistant: Assistant, query: str) -> None:
    """A question that cannot be asked goes back into the input, to be mended."""
    try:
        if problem := question_problem(query):  # before a chat is made for it
            raise QuestionError(problem)
        chat = current_or_new_chat(assistant)
        assistant.send(chat.id, query, step_through=st.session_state.get("step_through", False))
    except GlassragError as error:
        st.session_state.update({"notice": str(error), QUESTION: query})
        return
    open_chat(chat.id)
    if startup.warm_up.problem:
        startup.warm_up.start()


@contextmanager
def noticing() -> Iterator[None]:
    """For callbacks, which have no place on the page: their failure is shown above the input."""
    try:
        yield
    except GlassragError as error:
        st.session_state["notice"] = str(error)


def _number_in_url(name: str) -> int | None:
    value = st.query_params.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 18 else None
