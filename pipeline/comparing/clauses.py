"""Gathers linked sentences into the clauses that a reader sees: paragraphs, list items and rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from pipeline.comparing.matching import Link, in_order
from pipeline.comparing.sentences import Sentence


@dataclass
class Clause:
    """The positions of its sentences. An empty side starts where the clause would stand."""

    old: range
    new: range
    moved: bool = False


def clauses_of(links: Sequence[Link], old: Sequence[Sentence], new: Sequence[Sentence]) -> list[Clause]:
    """Every sentence is in one. They are in the new version's order, with what was removed where it stood."""
    stayed = {each.new.start for each in in_order(links)}
    pieces = [Clause(each.old, each.new, each.new.start not in stayed) for each in links]
    pieces = _joined([each for each in pieces if each.moved], pieces, old, new) + [x for x in pieces if not x.moved]
    pieces = sorted((x for x in pieces if not x.moved or _is_a_move(x, old, new)), key=lambda each: each.new.start)
    clauses = _joined(pieces, pieces, old, new)
    removed = _fill_paragraphs(clauses, "old", old)
    added = _fill_paragraphs(clauses, "new", new)
    in_new = {0: 0} | {each.old.stop: each.new.stop for each in clauses}
    in_old = {0: 0} | {each.new.stop: each.old.stop for each in clauses}
    clauses += [Clause(run, range(at, at)) for run, at in _placed(removed, in_new)]
    clauses += [Clause(range(at, at), run) for run, at in _placed(added, in_old)]
    return sorted(clauses, key=lambda each: (each.new.start, len(each.new), each.old.start))


def _joined(
    pieces: list[Clause], every: list[Clause], old: Sequence[Sentence], new: Sequence[Sentence]
) -> list[Clause]:
    """Neighbours become one where neither version starts a paragraph between them."""
    olds, news = sorted(each.old.start for each in every), sorted(each.new.start for each in every)
    next_old, next_new = dict(pairwise(olds)), dict(pairwise(news))
    joined: list[Clause] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if (
            before
            and (next_old.get(before.old.start), next_new.get(before.new.start)) == (piece.old.start, piece.new.start)
            and old[before.old[-1]].paragraph == old[piece.old.start].paragraph
            and new[before.new[-1]].paragraph == new[piece.new.start].paragraph
        ):
            first = joined.pop()
            piece = Clause(range(first.old.start, piece.old.stop), range(first.new.start, piece.new.stop), piece.moved)
        joined.append(piece)
    return joined


def _is_a_move(piece: Clause, old: Sequence[Sentence], new: Sequence[Sentence]) -> bool:
    """A sentence that goes from within one clause into another changes them both."""
    return _is_most_of_its_paragraph(piece.old, old) or _is_most_of_its_paragraph(piece.new, new)


def _is_most_of_its_paragraph(run: range, sentences: Sequence[Sentence]) -> bool:
    beyond = ((run.start - len(run), run.start), (run[-1] + len(run), run[-1]))
    return not any(
        0 <= at < len(sentences) and sentences[at].paragraph == sentences[own].paragraph for at, own in beyond
    )


def _fill_paragraphs(clauses: list[Clause], side: str, sentences: Sequence[Sentence]) -> list[range]:
    """Widens each clause over its paragraph's sentences that have no partner. Gives the paragraphs that are left."""
    free = set(range(len(sentences))).difference(*(getattr(each, side) for each in clauses))
    for clause in sorted(clauses, key=lambda each: getattr(each, side).start):
        start, stop = getattr(clause, side).start, getattr(clause, side).stop
        while start - 1 in free and sentences[start - 1].paragraph == sentences[start].paragraph:
            free.remove(start := start - 1)
        while stop in free and sentences[stop].paragraph == sentences[stop - 1].paragraph:
            free.remove(stop)
            stop += 1
        setattr(clause, side, range(start, stop))
    paragraphs = (list(group) for _, group in groupby(sorted(free), key=lambda at: sentences[at].paragraph))
    return [range(each[0], each[-1] + 1) for each in paragraphs]


def _placed(runs: list[range], places: dict[int, int]) -> Iterator[tuple[range, int]]:
    """Each with its place in the other version: after the partner of whatever it follows."""
    for run in runs:
        places[run.stop] = places[run.start]
        yield run, places[run.start]
