"""The changes between two documents, each with its place in both."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from pipeline.comparing import words
from pipeline.comparing.clauses import Clause, clauses_of
from pipeline.comparing.matching import Link, likeness, linked
from pipeline.comparing.sentences import Sentence, sentences_in
from pipeline.comparing.words import Concern, Edit, Text
from pipeline.errors import QuestionError
from pipeline.language.passages import cite
from pipeline.language.sentences import Span
from pipeline.notes import Note, note
from pipeline.records import Citation, Passage

Kind = Literal["changed", "added", "removed", "moved"]

_RELATED = 0.2  # of the shorter document; two versions share more than this
_TELLING = 0.6  # less alike than this, two sentences of long documents may be paired by chance
_FEW_SENTENCES = 5


class NotComparable(QuestionError):
    pass


@dataclass(frozen=True)
class Side:
    """A clause in one version, with the words that differ. Where it has no text, `source` is where it would stand.

    An edit is empty where only the other version has words.
    """

    text: str
    edits: list[Span]
    source: Citation

    @property
    def marks(self) -> list[Span]:
        return words.marks_in(self.text, self.edits)

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """All of the text, and whether each piece is marked."""
        at = 0
        for start, end in self.marks:
            yield from ((self.text[at:start], False), (self.text[start:end], True))
            at = end
        yield self.text[at:], False


@dataclass(frozen=True)
class Change:
    """`position` counts the changes in the document's order. A clause can be both "changed" and `moved`."""

    kind: Kind
    old: Side
    new: Side
    position: int
    concerns: list[Concern] = field(default_factory=list)
    moved: bool = False


@dataclass(frozen=True)
class Comparison:
    """Changed amounts, dates and negations come first. `renumbered` counts the clauses in which only numbering differs.

    `warnings` tell of text that went unread, and so uncompared.
    """

    old: str
    new: str
    changes: list[Change]
    renumbered: int
    warnings: list[Note] = field(default_factory=list)


def compare(old_passages: Sequence[Passage], new_passages: Sequence[Passage], are_versions: bool = False) -> Comparison:
    """Each is all of a document's. Raises NotComparable where they seem unrelated, unless they `are_versions`."""
    old_name, new_name = old_passages[0]["source"], new_passages[0]["source"]
    old, new = sentences_in(old_passages), sentences_in(new_passages)
    links = linked(old, new)
    if not (are_versions or _are_related(links, old, new)):
        raise NotComparable(
            note(
                "{old} and {new} have almost no text in common, so they are not versions of one document.",
                old=old_name,
                new=new_name,
            )
        )
    is_one_format = PurePosixPath(old_name).suffix.lower() == PurePosixPath(new_name).suffix.lower()
    versions = _Versions(old, new, _renumbering(links, old, new), is_one_format)
    differing: list[tuple[Clause, list[Edit]]] = []
    renumbered = 0
    for clause in clauses_of(links, old, new):
        edits, is_renumbered = versions.edits_in(clause)
        if not (edits or clause.moved):
            renumbered += is_renumbered
        elif differing and versions.continues(differing[-1], (clause, edits)):
            first = differing.pop()[0]
            whole = range(first.old.start, clause.old.stop), range(first.new.start, clause.new.stop)
            differing.append((Clause(*whole, clause.moved), edits))
        else:
            differing.append((clause, edits))
    changes = [versions.change(clause, edits, position) for position, (clause, edits) in enumerate(differing)]
    return Comparison(old_name, new_name, sorted(changes, key=_rank), renumbered)


@dataclass(frozen=True)
class _Versions:
    """`renumbered` pairs each clause's old number with its new one."""

    old: list[Sentence]
    new: list[Sentence]
    renumbered: set[tuple[str, str]]
    is_one_format: bool

    def edits_in(self, clause: Clause) -> tuple[list[Edit], bool]:
        """Also whether its number, or one that it refers to, is another."""
        old, new = self._sentences(clause)
        if not (old and new):
            return [Edit((0, 0), (0, 0))], False
        has_new_number = bool(old[0].label and new[0].label) and old[0].label != new[0].label
        if "".join(each.key for each in old) == "".join(each.key for each in new):
            return [], has_new_number
        # One format keeps a link's address, and another only its words.
        with_addresses = self.is_one_format or (words.has_address(old) and words.has_address(new))
        before, after = (Text.of(each, with_addresses=with_addresses) for each in (old, new))
        edits = words.edits_between(before, after)
        real = [x for x in edits if not words.follows_renumbering(x, before.text, after.text, self.renumbered)]
        return real, has_new_number or len(real) < len(edits)

    def continues(self, earlier: tuple[Clause, list[Edit]], later: tuple[Clause, list[Edit]]) -> bool:
        """A section that was added, removed or moved is one change."""
        (first, first_edits), (second, second_edits) = earlier, later
        if (first.old.stop, first.new.stop) != (second.old.start, second.new.start):
            return False
        if first.moved or second.moved:
            return first.moved and second.moved and not (first_edits or second_edits)
        if not (first.old or second.old):
            return _is_one_section(self.new[first.new.start], self.new[second.new.start])
        return not (first.new or second.new) and _is_one_section(self.old[first.old.start], self.old[second.old.start])

    def change(self, clause: Clause, edits: list[Edit], position: int) -> Change:
        before, after = map(Text.of, self._sentences(clause))
        kind: Kind = "added" if not clause.old else "removed" if not clause.new else "changed" if edits else "moved"
        if kind in ("added", "removed"):
            edits = [Edit((0, len(before.text)), (0, len(after.text)))]
        old = _side(self.old, clause.old, before, [each.old for each in edits])
        new = _side(self.new, clause.new, after, [each.new for each in edits])
        concerns = words.concerns_of(before.text, after.text, edits) if kind == "changed" else []
        return Change(kind, old, new, position, concerns, clause.moved)

    def _sentences(self, clause: Clause) -> tuple[list[Sentence], list[Sentence]]:
        return self.old[clause.old.start : clause.old.stop], self.new[clause.new.start : clause.new.stop]


def _renumbering(links: list[Link], old: list[Sentence], new: list[Sentence]) -> set[tuple[str, str]]:
    """Only where it is clear which clause a number stood for. Every list has a "2.", so a heading's counts first."""
    became: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for before, after in ((old[each.old.start], new[each.new.start]) for each in links):
        if before.label:
            became[before.label, before.is_heading].add(after.label)
    meant = {label: became.get((label, True), labels) for (label, _), labels in became.items()}
    return {(label, min(labels)) for label, labels in meant.items() if len(labels) == 1}


def _side(sentences: list[Sentence], run: range, text: Text, spans: list[Span]) -> Side:
    """Its source is the sentence of its first edit."""
    at = run.start + (bisect_right(text.starts, spans[0][0]) - 1 if spans else 0)
    sentence = sentences[max(at, 0)]
    return Side(text.text, spans, cite(sentence.passage, sentence.text))


def _is_one_section(first: Sentence, second: Sentence) -> bool:
    is_row = first.passage["row"] or second.passage["row"]
    return not is_row and first.passage["heading"] == second.passage["heading"]


def _are_related(links: list[Link], old: list[Sentence], new: list[Sentence]) -> bool:
    shared = 0.0
    for link in links:
        before, after = [old[at] for at in link.old], [new[at] for at in link.new]
        alike = 1.0 if before[0].key == after[0].key else likeness(_tokens(before), _tokens(after))
        if alike >= _TELLING or max(len(old), len(new)) <= _FEW_SENTENCES:
            shared += alike * sum(len(each.key) for each in after)
    return shared > _RELATED * min(sum(len(each.key) for each in side) for side in (old, new))


def _tokens(sentences: list[Sentence]) -> list[str]:
    return [token for each in sentences for token in each.tokens]


def _rank(change: Change) -> tuple[bool, bool, int]:
    return not change.concerns, change.kind == "moved", change.position
