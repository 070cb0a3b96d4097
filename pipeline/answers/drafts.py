"""Has the language model draft an answer, from a prompt that fits its context."""

from collections.abc import Sequence

from pipeline.answers import packing, prompts
from pipeline.answers.claims import declines, split_into_claims
from pipeline.llm.client import Draft, LanguageModel, OnText, prompt_cost
from pipeline.notes import Worded
from pipeline.records import Passage

LONGEST_ANSWER = 3000  # characters
_MOST_REWORDINGS = 2
_LONGEST_REWORDING = 200


def room_for_passages(question: str, instructions: str, llm: LanguageModel) -> int:
    return llm.prompt_limit - prompt_cost(prompts.asking(question, instructions, ""))


def write_answer(
    question: str,
    passages: Sequence[Passage],
    llm: LanguageModel,
    on_text: OnText | None = None,
    instructions: str = prompts.ANSWER,
    longest: int = LONGEST_ANSWER,
) -> Draft:
    """Passages come best first. `on_text` is as for `llm.complete`."""
    offered = packing.in_reading_order(packing.fitting(passages, room_for_passages(question, instructions, llm)))
    if not offered:
        return Draft(text="", declined=False, problem=Worded(llm.too_small()), passages=[], call=None)
    messages = prompts.asking(question, instructions, packing.shown(offered))
    call = llm.complete("write the answer", messages, longest, on_text and _hiding_refusal(on_text), quoting=offered)
    declined = not (call["problem"] or call["cut_short"]) and declines(call["reply"])
    return Draft(text=call["reply"], declined=declined, problem=call["problem"], passages=offered, call=call)


def cited_in(draft: Draft) -> list[Passage]:
    """In order of first use."""
    numbers = dict.fromkeys(number for claim in split_into_claims(draft["text"]) for number in claim.cited)
    return [draft["passages"][number - 1] for number in numbers if 1 <= number <= len(draft["passages"])]


def rewordings_in(draft: Draft) -> list[str]:
    """The searches that the model offers on declining."""
    offered = (line.partition(prompts.SEARCH)[2].strip(' "*`') for line in draft["text"].splitlines())
    return [each[:_LONGEST_REWORDING] for each in offered if each][:_MOST_REWORDINGS] if draft["declined"] else []


def _hiding_refusal(on_text: OnText) -> OnText:
    """Holds text back while it may still turn out to be the word that declines."""
    held: str | None = ""

    def pass_on(piece: str) -> None:
        nonlocal held
        if held is not None:
            held += piece
            if prompts.NO_ANSWER.startswith(held[: len(prompts.NO_ANSWER)]):
                return
            piece, held = held, None
        on_text(piece)

    return pass_on
