"""Reads every library once, finds each question's likeliest passages, and keeps the result.

python -m training.corpus FOLDER [EXTRA]
"""

import pickle
import sys
import zlib
from pathlib import Path

import numpy as np

from pipeline.language.chunking import CountTokens
from pipeline.models.heads import after
from pipeline.models.local import Models
from pipeline.search.keywords import keyword_scores
from pipeline.settings import load_settings
from training.libraries import (
    QUESTIONS,
    Library,
    column_library,
    is_whole,
    own_library,
    passage_library,
    quiz_libraries,
)

RIVALS = 16
_HELD_OUT = 9  # one in so many


def is_held_out(library: Library, question: int) -> bool:
    """Whole libraries of everyday questions; of a quiz set, the questions on every so many passages."""
    if not library.is_quiz:
        return zlib.crc32(library.name.removesuffix("-columns").encode()) % _HELD_OUT == 0
    asked = library.questions[question]
    return min([*asked.answers, *asked.near]) % _HELD_OUT == 0


def load(folder: Path) -> list[Library]:
    """Each question also gets a passage from a library of another kind, which cannot answer it."""
    kept = [pickle.loads(path.read_bytes()) for path in sorted((folder / "corpus").glob("*.pickle"))]
    random = np.random.default_rng(0)
    for library, asked, _ in kept:
        others = [each for each in kept if not is_held_out(each[0], 0) and _kind(each[0]) != _kind(library)]
        for question in asked:
            drawn = [others[at] for at in random.integers(len(others), size=2)]
            other, _, vectors = max(drawn, key=lambda each: (each[2][:40] @ question).max())
            library.strangers.append(other.texts[int((vectors[:40] @ question).argmax())])
    return [library for library, _, _ in kept]


def _kind(library: Library) -> str:
    prefix = library.name.partition("-")[0]
    return "rules" if prefix in ("staff", "legal", "guide", "faq") else prefix


def prepare(folder: Path, extra: Path | None) -> None:
    embedder, kept = Models(load_settings()).embedder, folder / "corpus"
    kept.mkdir(parents=True, exist_ok=True)
    for library in _libraries(folder, extra, embedder.count_tokens, done={path.stem for path in kept.iterdir()}):
        texts, asked = list(map(str, library.texts)), [after(each.previous, each.text) for each in library.questions]
        questions, passages = np.array(list(map(embedder.embed_query, asked))), embedder.embed_passages(texts)
        for row, found in zip(questions @ passages.T, keyword_scores(asked, texts, RIVALS), strict=True):
            row /= row.std() + 1e-6
            row[list(found)] += 1.5 * np.array(list(found.values())) / max(found.values(), default=1)
            library.likeliest.append(np.argsort(-row)[:RIVALS].tolist())
        (kept / f"{library.name}.pickle").write_bytes(pickle.dumps((library, questions, passages)))
        print(library.name, len(texts), "passages,", len(asked), "questions", flush=True)


def _libraries(folder: Path, extra: Path | None, count_tokens: CountTokens, done: set[str]) -> list[Library]:
    own = (path.parent for path in sorted(QUESTIONS.glob("*/questions.tsv")))
    libraries = [
        own_library(each, folder, count_tokens) for each in own if each.name not in done and is_whole(each, folder)
    ]
    libraries += [column_library(path.parent, folder) for path in sorted(QUESTIONS.glob("*/columns.tsv"))]
    if extra:
        libraries += [passage_library(path.parent) for path in sorted(extra.glob("*/passages.jsonl"))]
        libraries += quiz_libraries(extra / "public.jsonl", count_tokens)
    return [each for each in libraries if each.questions and each.name not in done]


if __name__ == "__main__":
    prepare(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
