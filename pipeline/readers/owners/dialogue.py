"""The question that a paragraph answers, and the person who speaks it."""

import re
from collections import Counter
from itertools import pairwise

from pipeline.records import Block

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AP]M)?[\])]?"
_NAME = r"(?:[A-Z][\w.'’-]+(?: [A-Z\d][\w.'’-]*){0,3}|[가-힣]{2,5}(?: [가-힣\d]{1,6})?)"
_TURN = re.compile(rf"(?:{_TIME}(?: -)? )?({_NAME})(?:(?: \([^()]{{1,40}}\)| {_TIME})? ?:(?:\s|$)| {_TIME}$)")
_LONGEST_QUESTION = 200
_LEAST_SHARE = 0.2  # of the paragraphs; fewer are an essay's questions, or a manual's notes and warnings


def questions(blocks: list[Block], sections: list[range]) -> dict[int, str]:
    """For each block of a list of questions and answers, its question."""
    found: dict[int, str] = {}
    for section in sections:
        asking = {index for index in section if _is_question(blocks[index])}
        answered = {index for index in asking if index + 1 in section and index + 1 not in asking}
        if len(answered) >= max(2, len(section) * _LEAST_SHARE):
            question = ""
            for index in range(min(answered), section.stop):
                found[index] = question = blocks[index].text if index in answered else question
    return found


def _is_question(block: Block) -> bool:
    short = block.kind in ("text", "item") and len(block.text) <= _LONGEST_QUESTION
    return short and block.text[-1] in "?？" and not _TURN.match(block.text.removeprefix("Question"))


def speakers(blocks: list[Block], sections: list[range]) -> dict[int, str]:
    """For each block of a transcript, who speaks. Names that take turns at sentences are speakers."""
    prose = [index for index, block in enumerate(blocks) if block.kind == "text"]
    turns = {index: found[1] for index in prose if (found := _TURN.match(blocks[index].text))}
    speeches = {index: _speech(blocks, index) for index in turns}
    changes = sum(name != following for name, following in pairwise(turns.values()))
    returning = sum(count for count in Counter(turns.values()).values() if count > 1)
    spoken = sum(speech.kind == "text" and speech.text[-1] in ".!?…" for speech in speeches.values())
    if changes < 2 or len(turns) < len(prose) * _LEAST_SHARE or min(returning, spoken) < len(turns) * 0.6:
        return {}
    # Notes and warnings are never answered at once, as a speaker often is.
    if not any(index + 1 + (speech is not blocks[index]) in turns for index, speech in speeches.items()):
        return {}
    found_speakers: dict[int, str] = {}
    for section in sections:
        speaker = ""
        for index in section:
            if speaker := turns.get(index, speaker):
                found_speakers[index] = speaker
    return found_speakers


def _speech(blocks: list[Block], index: int) -> Block:
    """A name may stand alone on its line, above the words."""
    return blocks[min(index + 1, len(blocks) - 1)] if _TURN.fullmatch(blocks[index].text) else blocks[index]
