"""Has the language model turn a follow-up into a question that stands alone, and checks what it wrote."""

import re
from collections.abc import Sequence

from typing_extensions import TypedDict

from pipeline.answers import prompts
from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.models.llm import LanguageModel, ModelCall, OnText, PromptMessage, prompt_cost
from pipeline.notes import Note, note
from pipeline.planning.history import split_into_turns
from pipeline.records import Message

_LONGEST_ADDITION = 200  # characters


class Rewrite(TypedDict):
    """`query` is None where the model failed or wrote something unusable; `reason` says which."""

    query: str | None
    reason: Note | str
    calls: list[ModelCall]


def rewrite_followup(
    query: str, history: Sequence[Message], llm: LanguageModel, summary: str = "", on_text: OnText | None = None
) -> Rewrite:
    messages = _prompt(query, history, summary, llm.prompt_limit)
    if messages is None:
        return Rewrite(
            query=None, reason=note("The question and the last turn do not fit the model's context."), calls=[]
        )
    call = llm.complete("resolve the follow-up", messages, len(query) + _LONGEST_ADDITION, on_text)
    written = re.sub(r"(?i)^\W*(?:\w+ )?(?:question|질문):", "", call["reply"]).strip(" \n\"'“”*`")
    chat = " ".join(message["content"] for message in history)
    fault = call["problem"] or _fault(query, written, chat, call["cut_short"])
    if fault:
        return Rewrite(query=None, reason=fault, calls=[call])
    return Rewrite(query=written, reason=note("The language model resolved the question from the chat."), calls=[call])


def _prompt(query: str, history: Sequence[Message], summary: str, limit: int) -> list[PromptMessage] | None:
    turns = split_into_turns(history)
    for first in range(len(turns)):
        chat = prompts.show_chat([message for turn in turns[first:] for message in turn], "" if first else summary)
        messages: list[PromptMessage] = [
            {"role": "system", "content": prompts.REWRITE},
            {"role": "user", "content": f"{chat}\nLast question: {prompts.as_data(query)}"},
        ]
        if prompt_cost(messages) <= limit:
            return messages
    return None


def _fault(query: str, written: str, chat: str, cut_short: bool) -> Note | None:
    asked, said = content_stems(query), content_stems(written)
    if cut_short or "\n" in written or "?" in written[:-1] or (query.endswith("?") and not written.endswith("?")):
        return note("The model's rewrite is not one question.")
    if is_korean(query) != is_korean(written):
        return note("The model's rewrite is in another language.")
    # The words that point back, such as "one" or "그럼", are rightly dropped.
    if 2 * len(asked - said) > len(asked) or any(not each.isalpha() for each in asked - said):
        return note("The model's rewrite lost words of the question.")
    if said - asked - content_stems(chat):
        return note("The model's rewrite has a word that is in neither the question nor the chat.")
    return None if said - asked else note("The model added nothing from the chat.")
