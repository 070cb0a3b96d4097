"""Has the language model write an answer, from a prompt that fits its context."""

from collections.abc import Sequence

from typing_extensions import TypedDict

from pipeline.answers import prompts
from pipeline.answers.claims import declines
from pipeline.models.llm import LanguageModel, ModelCall, OnText, PromptMessage, prompt_cost
from pipeline.models.tokens import clip_to_tokens, estimate_tokens
from pipeline.planning.history import split_into_turns
from pipeline.records import Message, Passage

LONGEST_ANSWER = 2000  # characters
_LEAST_PASSAGE_TOKENS = 40


class Draft(TypedDict):
    """Not yet checked. `[n]` in `text` is `passages[n - 1]`; `call` is None where no prompt could fit."""

    text: str
    declined: bool
    problem: str | None
    passages: list[Passage]
    call: ModelCall | None


def write_answer(
    query: str,
    passages: Sequence[Passage],
    history: Sequence[Message],
    llm: LanguageModel,
    on_text: OnText | None = None,
    summary: str = "",
) -> Draft:
    """Passages come best first, and take the room before the chat does. `on_text` is as for `llm.complete`."""
    system = prompts.ANSWER.format(language=prompts.language_of(query))
    question = f"\nQuestion: {prompts.as_data(query)}"
    room = llm.prompt_limit - prompt_cost(_messages(system, question))
    offered = _fitting_passages(passages, room)
    if not offered:
        problem = f"The question and a passage do not fit in {llm.context} tokens. Raise the context size."
        return Draft(text="", declined=False, problem=problem, passages=[], call=None)
    shown = "".join(prompts.show_passage(number, passage) for number, passage in enumerate(offered, 1))
    chat = _fitting_chat(history, summary, room - estimate_tokens(shown))
    messages = _messages(system, chat + shown + question)
    call = llm.complete("write the answer", messages, LONGEST_ANSWER, on_text and _hiding_refusal(on_text))
    declined = not (call["problem"] or call["cut_short"]) and declines(call["reply"])
    return Draft(text=call["reply"], declined=declined, problem=call["problem"], passages=offered, call=call)


def _messages(system: str, user: str) -> list[PromptMessage]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


def _fitting_passages(passages: Sequence[Passage], room: int) -> list[Passage]:
    offered: list[Passage] = []
    for number, passage in enumerate(passages, 1):
        cost = estimate_tokens(prompts.show_passage(number, passage))
        if cost > room:
            return offered or _start_of(passage, room)
        offered.append(passage)
        room -= cost
    return offered


def _start_of(passage: Passage, room: int) -> list[Passage]:
    room -= estimate_tokens(prompts.show_passage(1, {**passage, "text": ""}))
    return [{**passage, "text": clip_to_tokens(passage["text"], room)}] if room >= _LEAST_PASSAGE_TOKENS else []


def _fitting_chat(history: Sequence[Message], summary: str, room: int) -> str:
    """The latest whole turns that fit, and the summary of the earlier ones if that fits too."""
    kept: list[Message] = []
    for turn in reversed(split_into_turns(history)):
        if estimate_tokens(prompts.show_chat(turn + kept)) > room:
            break
        kept = turn + kept
    with_summary = prompts.show_chat(kept, summary)
    return with_summary if estimate_tokens(with_summary) <= room else prompts.show_chat(kept)


def _hiding_refusal(on_text: OnText) -> OnText:
    """Holds text back while it may still turn out to be the word that declines."""
    held: str | None = ""

    def pass_on(piece: str) -> None:
        nonlocal held
        if held is not None:
            held += piece
            if prompts.NO_ANSWER.startswith(held[: len(prompts.NO_ANSWER)]):
                piece = ""
            else:
                piece, held = held, None
        on_text(piece)

    return pass_on
