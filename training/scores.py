"""A trained judge's log-odds for each question's candidates. The large judge's teach the sifter and the embedder."""

import pickle
from functools import cache

import torch

from pipeline.models import heads
from pipeline.models.originals import Original
from training.corpus import Searched
from training.files import whole
from training.network import outputs_of
from training.run import Run

_READ = 12

Scores = list[dict[int, float]]  # for each question of a library, by passage


def scores_of(run: Run, kind: str, corpus: list[Searched]) -> dict[str, Scores]:
    """By library. Each is worked out once, and covers the answers as well as the first candidates."""
    model, scores = cache(lambda: run.trained(kind)), {}
    for searched in corpus:
        if not (kept := run.work / "scores" / kind / f"{searched.library.name}.pickle").exists():
            print(f"{kind}: scoring {searched.library.name}", flush=True)
            with whole(kept) as draft:
                draft.write_bytes(pickle.dumps(_scored(model(), searched)))
        scores[searched.library.name] = pickle.loads(kept.read_bytes())
    return scores


@torch.no_grad()
def _scored(model: Original, searched: Searched) -> Scores:
    library = searched.library
    passages = [
        [*dict.fromkeys([*question.answers, *candidates[:_READ]])]
        for question, candidates in zip(library.questions, searched.candidates, strict=True)
    ]
    encodings = [
        heads.encode_sentences(model.tokenizer, str(question), text.context, text.sentences)[0]
        for question, its_passages in zip(library.questions, passages, strict=True)
        for text in (library.texts[each] for each in its_passages)
    ]
    outputs = iter(outputs_of(model, encodings))
    return [{passage: next(outputs)[0, heads.ANSWERS].item() for passage in each} for each in passages]
