"""Questions made from a document's structure: its own questions, defined terms, table cells, headings and
abbreviations.

They are in the document's language. A heading or a name is quoted whole, so that it never has to fit a sentence.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import TypeVar

from pipeline.language.passages import heading_of
from pipeline.language.words import content_stems, words
from pipeline.notes import Note, language_of, note, say
from pipeline.records import Passage, Row
from pipeline.search.acronyms import defined_in

Item = TypeVar("Item")

LONGEST_NAME = 45  # characters
LONGEST_QUESTION = 90

# "3.2 ", "Q: ", "IV. " or "제5조(…)" before the words that say what a section is about
_NUMBERING = re.compile(r"^(?:\S*\d\S*?\s*\((?P<within>[^()]+)\)$|(?:\S*\d\S*|\w{1,3}[.:)])\s+)")
_DEFINITION = re.compile(r"[\"“](\w[^\"“”\n]{1,40})[\"”](?: means|이?란) ")
_PLAIN_NAME = re.compile(r"[^\W\d_][\w '’&/,·ㆍ-]*[^\W_]")


@dataclass(frozen=True)
class Proposal:
    """The answer must cite one of `passage_ids`, and hold `expected`."""

    question: str
    passage_ids: frozenset[int]
    expected: str = ""


def propose(passages: Sequence[Passage]) -> list[Proposal]:
    """The kinds take turns."""
    sections: dict[str, list[Passage]] = defaultdict(list)
    tables: dict[tuple[str, ...], list[tuple[int, Row]]] = defaultdict(list)
    for passage in passages:
        if row := passage["row"]:
            tables[row["table"], *row["columns"]].append((passage["id"], row))
        elif passage["heading"]:
            sections[passage["heading"]].append(passage)
    kinds = (
        _spread([each for section in sections.values() for each in _own_question(section)]),
        _spread([each for passage in passages for each in _definitions(passage)]),
        _spread([each for rows in tables.values() for each in _cells(rows)]),
        _topics(sections.values()),
        [each for passage in passages for each in _abbreviations(passage)],
    )
    proposals = [each for each in chain.from_iterable(zip_longest(*kinds)) if each]
    times = Counter(each.question for each in proposals)
    return [each for each in proposals if times[each.question] == 1]  # one with two answers is no good example


def _own_question(section: list[Passage]) -> Iterator[Proposal]:
    heading = _unnumbered(heading_of(section[0]))
    if heading.endswith("?") and len(heading) <= LONGEST_QUESTION and len(content_stems(heading)) > 1:
        yield Proposal(heading, _ids(section))


def _definitions(passage: Passage) -> Iterator[Proposal]:
    for term in _DEFINITION.findall(passage["text"]):
        if _is_name(term):
            yield Proposal(_worded(note("What does “{term}” mean?", term=term), term), _ids([passage]), term)


def _abbreviations(passage: Passage) -> Iterator[Proposal]:
    for letters, spelt_out in defined_in(passage["text"]):
        question = _worded(note("What does {letters} stand for?", letters=letters), passage["text"])
        yield Proposal(question, _ids([passage]), spelt_out)


def _topics(sections: Iterable[list[Passage]]) -> list[Proposal]:
    """A heading names a topic if its words keep coming back in its sentences, as "Introduction" does not."""
    weighed = []
    for section in sections:
        topic = _unnumbered(heading_of(section[0]))
        lines = (line for each in section for line in each["text"].replace(heading_of(each), "", 1).splitlines())
        stems = Counter(word.stem for line in lines if "." in line for word in words(line))
        counts = [stems[stem] for stem in content_stems(topic)]
        if _is_name(topic) and all(counts) and sum(counts) > 1:
            question = _worded(note("Tell me about “{topic}”", topic=topic), topic)
            weighed.append((min(counts) * len(counts), Proposal(question, _ids(section))))
    return [proposal for _, proposal in sorted(weighed, key=lambda each: -each[0])]


def _cells(rows: list[tuple[int, Row]]) -> Iterator[Proposal]:
    """A row is named by the column that best tells the rows apart. Two columns are a list, whose header says little."""
    columns = rows[0][1]["columns"]
    values = list(zip(*(row["cells"] for _, row in rows), strict=False))
    named = [number for number, column in enumerate(columns) if _is_name(column) and not column[-1].isdigit()]
    keys = [number for number in named[:2] if len(set(values[number])) == len(rows) and _are_names(values[number])]
    if len(rows) < 3 or len(named) < 3 or not keys:
        return
    key = max(keys, key=lambda number: sum(map(len, values[number])))  # a name rather than its code
    asked = [number for number in named if number > key and _is_noun(columns[number]) and len(set(values[number])) > 1]
    for number, (passage_id, row) in zip(asked, _spread(rows), strict=False):
        name, column, cell = row["cells"][key], columns[number], row["cells"][number]
        if _is_noun(name) and 0 < len(cell) <= LONGEST_NAME and any(map(str.isalnum, cell)):
            question = note(
                "What is the {column} for “{row}”?", column=column.lower() if column.istitle() else column, row=name
            )
            yield Proposal(_worded(question, column), frozenset([passage_id]), cell)


def _spread(items: Sequence[Item]) -> list[Item]:
    """Reordered so that the first few come from all over."""
    stride = max(1, len(items) // 4)
    return [item for start in range(stride) for item in items[start::stride]]


def _unnumbered(heading: str) -> str:
    bare = _NUMBERING.sub(lambda found: found["within"] or "", heading).strip(" .:")
    return bare.capitalize() if bare.isupper() and " " in bare else bare


def _is_name(text: str) -> bool:
    return len(text) <= LONGEST_NAME and _PLAIN_NAME.fullmatch(text) is not None


def _is_noun(text: str) -> bool:
    """It fits into a sentence, as "Approved by" and "What to do" do not."""
    return _is_name(text) and all(word.is_content for word in words(text))


def _are_names(cells: Sequence[str]) -> bool:
    return sum(map(_is_name, cells)) > len(cells) / 2


def _ids(passages: Sequence[Passage]) -> frozenset[int]:
    return frozenset(passage["id"] for passage in passages)


def _worded(question: Note, about: str) -> str:
    return say(question, language_of(about))
