"""The summary that a paper or report gives of itself."""

import re
from itertools import takewhile

from pipeline.language.passages import cite, heading_of
from pipeline.language.sentences import sentence_spans
from pipeline.records import Citation, Passage

_NAME = r"(?i:abstract|(?:executive |management )?summary)|(?:국문 ?|핵심 ?)?(?:초 ?록|요 ?약문?)"
_HEADING = re.compile(rf"(?:(?:\d+|[IVXⅠ-Ⅹ]+)[.)]? ?)?[\[<【〈 ]*(?:{_NAME})[\]>】〉:. ]*")
_OPENING = re.compile(rf"(?m)^(?:{_HEADING.pattern}$|(?:{_NAME}) ?[—–:.])\s*")
_NEAR_AN_END = 0.15  # of the passages
_FIRST_PASSAGES = 6
_LONGEST = 1500  # characters


def own_summary(passages: list[Passage]) -> list[Citation]:
    """Its first sentences. It stands near the start or, as the only one of its name, near the end."""
    headed = [at for at, each in enumerate(passages) if is_summary_heading(heading_of(each)) and not each["row"]]
    front = max(_FIRST_PASSAGES, int(_NEAR_AN_END * len(passages)))
    if headed and len({passages[at]["heading"] for at in headed}) == 1:  # each chapter's own is not the document's
        if headed[0] < front or headed[-1] >= (1 - _NEAR_AN_END) * len(passages) - 1:
            return _quoted(_section(passages, headed[0]))
    elif headed and headed[0] < _FIRST_PASSAGES:
        return _quoted(_section(passages, headed[0]))
    run_in = (each for each in passages[:_FIRST_PASSAGES] if not each["row"] and _OPENING.search(each["text"]))
    if first := next(run_in, None):  # as in "Abstract—We present", which lasts as long as its paragraph
        rest = takewhile(lambda each: each.get("gap") == " ", passages[passages.index(first) + 1 :])
        return _quoted([first, *rest], one_paragraph=True)
    return []


def is_summary_heading(heading: str) -> bool:
    return bool(_HEADING.fullmatch(heading))


def _section(passages: list[Passage], start: int) -> list[Passage]:
    section = takewhile(lambda each: each["heading"] == passages[start]["heading"], passages[start:])
    return [each for each in section if not each["row"]]


def _quoted(passages: list[Passage], one_paragraph: bool = False) -> list[Citation]:
    quotes: list[Citation] = []
    room = _LONGEST
    for passage in passages:
        opening = None if quotes else _OPENING.search(passage["text"])
        text = passage["text"][opening.end() if opening else 0 :]  # without the title and authors above it
        paragraph = text.partition("\n\n")[0] if one_paragraph else text
        end = max((end for _, end in sentence_spans(paragraph) if end <= room), default=0)
        quotes += [cite(passage, text[:end])] if end else []
        room -= end
        if end < len(text.rstrip()):
            break
    return quotes
