"""Reads every library once, and finds each question's candidates with the untrained embedder."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tokenizers import Encoding
from torch.nn.functional import normalize

from pipeline.models.encoding import encode_windows
from pipeline.models.originals import Original
from pipeline.search.keywords import keyword_scores
from pipeline.search.ranking import fused_scores
from training.files import whole
from training.libraries import Library, documents_of, held_out, read_library, trained_on
from training.network import outputs_of
from training.public import public_sets, read_public_set
from training.run import Run

_CANDIDATES = 30
_EMBEDDER_WINDOW = 192


@dataclass
class Searched:
    """`candidates` has each question's likeliest passages, best first."""

    library: Library
    candidates: list[list[int]]
    is_public: bool = False


def prepare(run: Run) -> None:
    embedder = cache(lambda: run.base("embedder"))

    def count_tokens(texts: Sequence[str]) -> list[int]:
        return [len(each) for each in embedder().tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    public, found, lost = public_sets(run.data), 0, 0
    for folder in _folders(run):
        if not (kept := _kept(run, folder)).exists():
            library = (read_public_set if folder in public else read_library)(folder, run.work, count_tokens)
            with whole(kept) as draft:
                draft.write_bytes(pickle.dumps(Searched(library, search(library, embedder()), folder in public)))
        library = pickle.loads(kept.read_bytes()).library
        found, lost = found + len(library.questions), lost + library.lost
        print(f"{folder.name}: {len(library.texts)} passages, {len(library.questions)} questions, {library.lost} lost")
    print(f"{found} of {found + lost} questions have their sentences.")


def missing_documents(run: Run) -> list[Path]:
    return [path for folder in _folders(run) for path in documents_of(folder, run.work) if not path.exists()]


def training_part(run: Run) -> list[Searched]:
    return _load(run, [*trained_on(run.data), *public_sets(run.data)])


def held_out_part(run: Run) -> list[Searched]:
    return _load(run, held_out(run.data))


def search(library: Library, embedder: Original) -> list[list[int]]:
    """By keyword and by vector, fused as the package fuses them."""
    if not library.questions:
        return []
    questions, texts = list(map(str, library.questions)), list(map(str, library.texts))
    cosines = _vectors(embedder, questions) @ _vectors(embedder, texts).T
    candidates = []
    for keyword, row in zip(keyword_scores(questions, texts, _CANDIDATES), cosines, strict=True):
        vector = {int(passage): float(row[passage]) for passage in np.argsort(-row)[:_CANDIDATES]}
        hits = list(vector | keyword)
        scores = np.array(fused_scores(list(map(keyword.get, hits)), list(map(vector.get, hits))))
        candidates.append([hits[each] for each in np.argsort(-scores, kind="stable")[:_CANDIDATES]])
    return candidates


def embedder_input(embedder: Original, texts: list[str]) -> list[Encoding]:
    return [encode_windows(embedder.tokenizer, text, _EMBEDDER_WINDOW)[0] for text in texts]


@torch.no_grad()
def _vectors(embedder: Original, texts: list[str]) -> np.ndarray:
    return normalize(torch.stack(outputs_of(embedder, embedder_input(embedder, texts)))).cpu().numpy()


def _folders(run: Run) -> list[Path]:
    return _chosen(run, [*held_out(run.data), *trained_on(run.data), *public_sets(run.data)])


def _chosen(run: Run, folders: list[Path]) -> list[Path]:
    return [each for each in folders if each.name.startswith(run.only)]


def _kept(run: Run, folder: Path) -> Path:
    return run.work / "corpus" / f"{folder.name}.pickle"


def _load(run: Run, folders: list[Path]) -> list[Searched]:
    return [pickle.loads(_kept(run, each).read_bytes()) for each in _chosen(run, folders)]
