"""What the models make of a question's words, where the table's own words do not settle it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache

from pipeline.models.protocols import Vectors
from pipeline.tables.columns import Column
from pipeline.tables.sheet import Sheet

if TYPE_CHECKING:
    from pipeline.models.local import Models

# An embedder's cosines may all be high. They are taken from the centre of some unrelated words, which spreads them.
_UNRELATED = """river bread window music winter doctor garden letter horse bridge coffee chair ticket forest mirror
speak green quiet 나무 바다 음악 의자 겨울 편지 친구 자전거 하늘 걷다 조용한 우체국""".split()  # noqa: SIM905
_vectors: LRUCache[tuple[str, str], Vectors] = LRUCache(8000)
_lock = threading.Lock()
_MOST_READ = 620  # characters that the judge takes in beside a question
_LONGEST_SHOWN = 50


@dataclass(frozen=True)
class Verdict:
    """Whether the table holds what is asked and, if it does, how likely each column is to be the one."""

    log_odds: float
    direct: dict[Column, float]


class Meaning:
    def __init__(self, models: "Models") -> None:
        self._models = models

    def is_everyday(self, word: str) -> bool:
        """The embedder has a token of its own for a common word."""
        return self._models.embedder.count_tokens([word.lower()])[0] == 1

    def likeness(self, phrase: str, texts: Sequence[str]) -> list[float]:
        """About 0.1 for unrelated words, 0.4 for related ones and 0.8 for a translation."""
        vectors = self._centred([phrase, *texts])
        return (vectors[1:] @ vectors[0]).tolist()

    def likeness_to_rows(self, phrase: str, sheet: Sheet) -> float:
        """Whether it is the word for what the rows are, as "films" is for a list of titles."""
        label = sheet.labels[0]
        names = self._centred(label.sample[:: max(1, len(label.sample) // 12)] or [label.title]).mean(axis=0)
        titles = self._centred([sheet.subject, label.title, ", ".join(each.title for each in sheet.columns[:15])])
        whole = names / max(np.linalg.norm(names), 1e-9) + titles.sum(axis=0)
        return float(self._centred([phrase])[0] @ whole / max(np.linalg.norm(whole), 1e-9))

    def judge(self, question: str, sheet: Sheet, row: int | None, named: Sequence[Column]) -> Verdict:
        """Of a row's cells or, without a row, of the columns with some examples."""
        texts = {
            each: _described(each) if row is None else f"{each.name}: {each.cells[row][:_LONGEST_SHOWN]}"
            for each in sheet.columns
        }
        if sum(map(len, texts.values())) > _MOST_READ:
            likeness = dict(zip(texts, self.likeness(question, [each.title for each in texts]), strict=True))
            ranked = sorted(texts, key=lambda each: (each not in (*named, sheet.labels[0]), -likeness[each]))
            ends = dict(zip(ranked, accumulate(len(texts[each]) for each in ranked), strict=True))
            texts = {each: text for each, text in texts.items() if ends[each] <= _MOST_READ or each is ranked[0]}
        (judged,) = self._models.sifter.read(
            question, [list(texts.values())], ["columns" if row is None else sheet.subject]
        )
        return Verdict(judged.log_odds, dict(zip(texts, judged.direct, strict=True)))

    def _centred(self, texts: Sequence[str]) -> Vectors:
        vectors = self._embedded([*_UNRELATED, *(text.lower()[:200] for text in texts)])
        centred = vectors[len(_UNRELATED) :] - vectors[: len(_UNRELATED)].mean(axis=0)
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)

    def _embedded(self, texts: Sequence[str]) -> Vectors:
        embedder = self._models.embedder
        with _lock:
            known = {text: _vectors[key] for text in texts if (key := (embedder.identity, text)) in _vectors}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= zip(new, embedder.embed_passages(new), strict=True)
            with _lock:
                _vectors.update({(embedder.identity, text): known[text] for text in new})
        return np.array([known[text] for text in texts])


def _described(column: Column) -> str:
    examples = [each[:_LONGEST_SHOWN] for each in dict.fromkeys(column.sample)][:3]
    while len(examples) > 1 and len("".join(examples)) > _LONGEST_SHOWN:
        examples.pop()
    return f"{column.name} ({', '.join(examples)})"
