"""Has the language model turn a follow-up into a question that stands alone, and checks what it wrote."""

import re
from collections.abc import Sequence

from typing_extensions import TypedDict

from pipeline.answers import prompts
from pipeline.answers.history import split_into_turns
from pipeline.language.scripts import is_korean
from pipeline.language.words import content_stems
from pipeline.models.llm import LanguageModel, ModelCall, OnText, PromptMessage, prompt_cost
from pipeline.records import Message

_LONGEST_ADDITION = 200  # characters
_POINTS_BACK = re.compile(
    r"(?i)\b(?:he|she|it|they|him|her|them|his|its|their|this|that|these|those|there|then|ones?|same|else|other)\b"
    r"|^\W*(?:and|but|also|so|what about|how about)\b"
    r"|(?<![가-힣])(?:그[는가의를들것건게거때곳분녀럼러리래]|그 |이것|이건|이거|거기|해당)"
)
_OWN_SUBJECT = re.compile(r"(?<=\w )[A-Z]\w|\b[A-Za-z]+-?\d")
_POINTING_STEMS = content_stems(
    "one ones same else other 그녀 그것 그건 그거 그때 그곳 그분 거기 그럼 그러면 그리고 사람"
)


class Rewrite(TypedDict):
    """`query` is None where the model was not needed, failed, or wrote something unusable; `reason` says which."""

    query: str | None
    reason: str
    calls: list[ModelCall]


def rewrite_followup(
    query: str, history: Sequence[Message], llm: LanguageModel, summary: str = "", on_text: OnText | None = None
) -> Rewrite:
    if not history or not _may_follow_up(query):
        return Rewrite(query=None, reason="The question stands alone, so the model was not asked.", calls=[])
    messages = _prompt(query, history, summary, llm.prompt_limit)
    if messages is None:
        return Rewrite(query=None, reason="The question and the last turn do not fit the model's context.", calls=[])
    call = llm.complete("resolve the follow-up", messages, len(query) + _LONGEST_ADDITION, on_text)
    written = re.sub(r"(?i)^\W*(?:\w+ )?(?:question|질문):", "", call["reply"]).strip(" \n\"'“”*`")
    chat = " ".join(message["content"] for message in history)
    fault = call["problem"] or _fault(query, written, chat, call["cut_short"])
    if fault:
        return Rewrite(query=None, reason=fault, calls=[call])
    return Rewrite(query=written, reason="The language model resolved the question from the chat.", calls=[call])


def _may_follow_up(query: str) -> bool:
    """A question with a subject of its own never reaches the model, which could drag it back to the old topic."""
    return bool(_POINTS_BACK.search(query)) or (len(content_stems(query)) <= 2 and not _OWN_SUBJECT.search(query))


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


def _fault(query: str, written: str, chat: str, cut_short: bool) -> str | None:
    asked, said = content_stems(query), content_stems(written)
    if cut_short or "\n" in written or "?" in written[:-1] or (query.endswith("?") and not written.endswith("?")):
        return "The model's rewrite is not one question."
    if is_korean(query) != is_korean(written):
        return "The model's rewrite is in another language."
    if asked - _POINTING_STEMS - said:
        return "The model's rewrite lost a word of the question."
    if said - asked - content_stems(chat):
        return "The model's rewrite has a word that is in neither the question nor the chat."
    if not said - asked:
        return "The model added nothing from the chat."
    return None
