"""Cuts a chat down to what one question needs, at a cost that does not grow with the chat."""

import hashlib
import threading
from collections.abc import Sequence

from cachetools import LRUCache

from pipeline.answers import prompts
from pipeline.llm.client import LanguageModel, PromptMessage, prompt_cost
from pipeline.llm.tokens import clip_to_tokens, estimate_tokens
from pipeline.planning.plans import Conversation
from pipeline.records import Message

HISTORY_TOKENS = 3000
MOST_TURNS = 8
SUMMARY_STRIDE = 4  # turns between one summary and the next
_SUMMARY_PROMPT_TOKENS = 1500
_SUMMARY_MESSAGE_TOKENS = 80
_LONGEST_SUMMARY = 600  # characters

Exchange = list[Message]  # one turn's question and reply

_summaries: LRUCache[bytes, str] = LRUCache(maxsize=64)
_summaries_lock = threading.Lock()


def trim_history(history: Sequence[Message], llm: LanguageModel, *, summarise: bool = True) -> Conversation:
    """Keeps whole turns. Only a latest turn that alone passes the budget is shortened, as a follow-up needs it."""
    turns = split_into_turns(history)
    budget = room = min(HISTORY_TOKENS, llm.context // 3)
    kept: list[Exchange] = []
    for turn in reversed(turns[-MOST_TURNS:]):
        room -= sum(estimate_tokens(message["content"]) for message in turn)
        if room < 0:
            kept = kept or [_shortened(turn, budget // len(turn))]
            break
        kept.insert(0, turn)
    dropped = len(turns) - len(kept)
    # Reaching a little into the kept turns lets one summary serve the next few questions.
    covered = turns[: dropped + -dropped % SUMMARY_STRIDE]
    summary = _summarise(covered, llm) if summarise and dropped else ""
    messages = [message for turn in kept for message in turn]
    return Conversation(messages=messages, summary=summary, kept_turns=len(kept), dropped_turns=dropped)


def split_into_turns(history: Sequence[Message]) -> list[Exchange]:
    turns: list[Exchange] = []
    for message in history:
        if message["role"] == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def _shortened(turn: Exchange, tokens: int) -> Exchange:
    return [{"role": message["role"], "content": clip_to_tokens(message["content"], tokens)} for message in turn]


def _summarise(turns: list[Exchange], llm: LanguageModel) -> str:
    messages = _summary_prompt(turns, min(llm.prompt_limit, _SUMMARY_PROMPT_TOKENS))
    key = hashlib.sha256(repr((llm.host, llm.model, messages)).encode()).digest()
    with _summaries_lock:
        if known := _summaries.get(key):
            return known
    call = llm.complete("summarise the chat", messages, _LONGEST_SUMMARY)
    if call["problem"]:
        return ""
    summary = call["reply"][:_LONGEST_SUMMARY]
    with _summaries_lock:
        _summaries[key] = summary
    return summary


def _summary_prompt(turns: list[Exchange], limit: int) -> list[PromptMessage]:
    """As many as fit of: the last turn, the first, the other late ones, then a spread of those between."""
    last = len(turns) - 1
    wanted = [last, 0, *range(last - 1, last - SUMMARY_STRIDE, -1), *range(0, last, max(1, last // 12))]
    chosen: dict[int, Exchange] = {}

    def prompt() -> list[PromptMessage]:
        chat = prompts.show_chat([message for index in sorted(chosen) for message in chosen[index]])
        return prompts.messages(prompts.SUMMARISE_CHAT, chat)

    for index in dict.fromkeys(index for index in wanted if index >= 0):
        chosen[index] = _shortened(turns[index][:2], _SUMMARY_MESSAGE_TOKENS)
        if prompt_cost(prompt()) > limit:
            del chosen[index]
            break
    return prompt()
