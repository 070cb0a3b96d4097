"""Finds which sentences of the new version are which of the old: the surest pairs first, then those beside them."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from rapidfuzz.distance import Indel, Levenshtein

from pipeline.comparing.sentences import Sentence

# Shares of two sentences' words that are the same
_ALIKE_IN_PLACE = 0.4
_ALIKE_ANYWHERE = 0.6
_CONTAINED = 0.8

_PHRASE = 3  # tokens
_COMMON = 8  # sentences; a phrase that more of them have tells nothing
_TRIED = 3  # partners for each sentence
_WIDEST_GAP = 2500  # pairs of sentences; bounds the work on a part that was written anew


@dataclass
class Link:
    """Sentences, by their positions, that are each other's versions. Mostly it is one on each side."""

    old: range
    new: range


def linked(old: Sequence[Sentence], new: Sequence[Sentence]) -> list[Link]:
    """In the new version's order. No sentence is in two links."""
    matcher = _Matcher(old, new)
    unique = matcher.unique_pairs()
    for link in in_order(unique):
        matcher.link(link.old, link.new)
    matcher.link_replaced()
    for link in unique:
        matcher.link(link.old, link.new)
    matcher.link_same_in_gaps()
    matcher.link_same_anywhere()
    matcher.link_alike_anywhere()
    matcher.grow()
    matcher.link_alike_in_gaps()
    matcher.grow()
    return sorted(matcher.links, key=lambda each: each.new.start)


def in_order(links: Sequence[Link]) -> list[Link]:
    """The most links that keep their order in both versions. They are given in the new one's."""
    ends: list[int] = []
    chains: list[tuple] = []  # for each length, the last link with the chain before it
    for link in links:
        length = bisect_left(ends, link.old.start)
        ends[length : length + 1] = [link.old.start]
        chains[length : length + 1] = [(link, chains[length - 1] if length else ())]
    kept, chain = [], chains[-1] if chains else ()
    while chain:
        link, chain = chain
        kept.append(link)
    return kept[::-1]


def likeness(old: Sequence[str], new: Sequence[str]) -> float:
    return Indel.normalized_similarity(old, new)


class _Side:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.free = set(range(len(sentences)))

    def run(self, start: int, step: int) -> range:
        """The free sentences from here onwards, or backwards."""
        end = start
        while end in self.free:
            end += step
        return range(start, end) if step > 0 else range(end + 1, start + 1)

    def keys(self, run: range) -> list[str]:
        return [self.sentences[at].key for at in run]

    def tokens(self, run: range) -> list[str]:
        return [token for at in run for token in self.sentences[at].tokens]

    def phrases(self, at: int) -> set[tuple[str, ...]]:
        tokens = self.sentences[at].tokens
        return set(zip(*(tokens[offset:] for offset in range(_PHRASE)), strict=False))


class _Matcher:
    def __init__(self, old: Sequence[Sentence], new: Sequence[Sentence]) -> None:
        self.old, self.new = _Side(old), _Side(new)
        self.links: list[Link] = []

    def link(self, old: range, new: range) -> None:
        """Unless one of the sentences has a partner already."""
        if self.old.free.issuperset(old) and self.new.free.issuperset(new):
            self.old.free.difference_update(old)
            self.new.free.difference_update(new)
            self.links.append(Link(old, new))

    def unique_pairs(self) -> list[Link]:
        old, new = ([each.key for each in side.sentences] for side in (self.old, self.new))
        in_old, in_new, places = Counter(old), Counter(new), {key: at for at, key in enumerate(old)}
        return [Link(_one(places[key]), _one(at)) for at, key in enumerate(new) if in_old[key] == in_new[key] == 1]

    def link_replaced(self) -> None:
        """Or two amounts that changed places would pass for two sentences that moved."""
        for old, new in self._gaps():
            is_prose = len(old) == len(new) == 1 and not self.old.sentences[old.start].passage["row"]
            if is_prose and likeness(self.old.tokens(old), self.new.tokens(new)) >= _ALIKE_ANYWHERE:
                self.link(old, new)

    def link_same_in_gaps(self) -> None:
        for old, new in self._gaps():
            before, after = self.old.keys(old), self.new.keys(new)
            if before != after and "".join(before) == "".join(after):  # only cut into sentences otherwise
                self.link(old, new)
                continue
            for block in Levenshtein.opcodes(before, after).as_matching_blocks():
                for offset in range(block.size):
                    self.link(_one(old[block.a + offset]), _one(new[block.b + offset]))

    def link_same_anywhere(self) -> None:
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for at in sorted(self.old.free):
            waiting[self.old.sentences[at].key].append(at)
        for at in sorted(self.new.free):
            if same := waiting.get(self.new.sentences[at].key):
                self.link(_one(same.popleft()), _one(at))

    def link_alike_anywhere(self) -> None:
        """Only sentences that share rare phrases are compared, so the work grows with the length alone."""
        holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at in sorted(self.old.free):
            for phrase in self.old.phrases(at):
                holders[phrase].append(at)
        pairs = []
        for at in sorted(self.new.free):
            phrases, tokens = self.new.phrases(at), self.new.sentences[at].tokens
            shared = Counter(each for phrase in phrases if len(held := holders[phrase]) <= _COMMON for each in held)
            for other in sorted(shared, key=lambda each: (-shared[each], each))[:_TRIED]:
                theirs = self.old.sentences[other].tokens
                is_part = shared[other] >= max(_PHRASE, _CONTAINED * (min(len(tokens), len(theirs)) - _PHRASE + 1))
                if (alike := likeness(theirs, tokens)) >= _ALIKE_ANYWHERE or is_part:
                    pairs.append((-alike, other, at))
        for _, other, at in sorted(pairs):
            self.link(_one(other), _one(at))

    def link_alike_in_gaps(self) -> None:
        for old, new in self._gaps():
            if len(old) * len(new) <= _WIDEST_GAP:
                pairs = product(old, new)
                alike = ((-likeness(self.old.tokens(_one(a)), self.new.tokens(_one(b))), a, b) for a, b in pairs)
                for _, before, after in sorted(each for each in alike if -each[0] >= _ALIKE_IN_PLACE):
                    self.link(_one(before), _one(after))

    def grow(self) -> None:
        """Where a sentence was split or joined, as at the end of a page, its link takes in the other piece."""
        for link in self.links:
            while self.old.keys(link.old) != self.new.keys(link.new):
                old = _widened(self.old, link.old, self.new.tokens(link.new))
                new = _widened(self.new, link.new, self.old.tokens(old))
                if (old, new) == (link.old, link.new):
                    break
                link.old, link.new = old, new

    def _gaps(self) -> Iterator[tuple[range, range]]:
        """The free sentences of both versions that follow a link, or lead up to it."""
        ends = Link(_one(-1), _one(-1)), Link(_one(len(self.old.sentences)), _one(len(self.new.sentences)))
        seen = set()
        for link in [*self.links, *ends]:
            for old, new, step in ((link.old.stop, link.new.stop, 1), (link.old.start - 1, link.new.start - 1, -1)):
                if old in self.old.free and new in self.new.free:
                    gap = self.old.run(old, step), self.new.run(new, step)
                    if gap not in seen:
                        seen.add(gap)
                        yield gap


def _widened(side: _Side, run: range, other: list[str]) -> range:
    """By a free neighbour, most of whose words the other version has there."""
    for at, wider in ((run.stop, range(run.start, run.stop + 1)), (run.start - 1, range(run.start - 1, run.stop))):
        if at in side.free:
            gain = Indel.distance(side.tokens(run), other) - Indel.distance(side.tokens(wider), other)
            if gain >= len(side.sentences[at].tokens) / 3:
                side.free.remove(at)
                return wider
    return run


def _one(at: int) -> range:
    return range(at, at + 1)
