"""Trains the embedder, and reports its recall on held-out libraries: python -m training.embedder FOLDER

A step is one library: each of its questions must find its answer among the passages that the others want.
"""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch.nn.functional import normalize

from pipeline.models.heads import after
from pipeline.models.originals import Original
from pipeline.models.specs import EMBEDDER
from training import corpus
from training.libraries import Library, Question
from training.network import descend, encode

_QUESTIONS_A_STEP = 40
_RIVALS_A_STEP = 8
_QUIZ_STEPS = 8  # of each set, against forgetting
_SHARPNESS = 40
_WINDOW = 192

Lesson = tuple[Library, list[Question], list[int]]


def vectors(original: Any, texts: list[str]) -> torch.Tensor:
    ids = [each.ids[:_WINDOW] for each in original.tokenizer.encode_batch(texts)]
    return normalize(torch.stack([states[0] for states in encode(original.model[0].auto_model, ids)]))


def scores(original: Any, lesson: Lesson) -> tuple[torch.Tensor, torch.Tensor]:
    """The cosines of questions and passages, and which of those pairs answer."""
    library, questions, passages = lesson
    asked = vectors(original, [after(each.previous, each.text) for each in questions])
    texts = [str(library.texts[each]) for each in passages]
    found = torch.cat([vectors(original, texts[first : first + 16]) for first in range(0, len(texts), 16)])
    return asked @ found.T, torch.tensor([[each in question.related for each in passages] for question in questions])


def lessons(folder: Path) -> tuple[list[Lesson], list[Lesson]]:
    random = Random(0)
    taught: list[Lesson] = []
    held_out: list[Lesson] = []
    for library in corpus.load(folder):
        if len(library.texts) == 1:
            continue
        numbers = [number for number, each in enumerate(library.questions) if each.answers]
        if not library.is_quiz and corpus.is_held_out(library, 0):
            held_out.append((library, [library.questions[n] for n in numbers], list(range(len(library.texts)))))
            continue
        numbers = [number for number in numbers if not corpus.is_held_out(library, number)]
        steps = max(1, round(len(numbers) / _QUESTIONS_A_STEP))
        for step in range(min(steps, _QUIZ_STEPS) if numbers else 0):
            chosen = numbers[step * len(numbers) // steps : (step + 1) * len(numbers) // steps]
            questions = [library.questions[number] for number in chosen]
            wanted = {passage for each in questions for passage in each.answers}
            rivals = sorted({int(each) for number in chosen for each in library.likeliest[number][:2]} - wanted)
            taught.append((library, questions, [*wanted, *random.sample(rivals, min(len(rivals), _RIVALS_A_STEP))]))
    random.shuffle(taught)
    return taught, held_out


@torch.no_grad()
def report(original: Any, held_out: list[Lesson]) -> None:
    results = [scores(original, lesson) for lesson in held_out if lesson[1]]
    ranks = torch.cat([(each > each.where(right, -1).amax(1, keepdim=True)).sum(1) for each, right in results])
    print({f"top {k}": round((ranks < k).float().mean().item(), 3) for k in (1, 4, 8, 16)}, len(ranks), flush=True)


def train(folder: Path) -> None:
    original = Original(replace(EMBEDDER, delta=None))
    encoder = original.model[0].auto_model
    for frozen in (encoder.embeddings, encoder.encoder.layer[0], encoder.pooler):
        frozen.requires_grad_(False)
    taught, held_out = lessons(folder)
    report(original, held_out)
    for step in descend(encoder, len(taught), (5e-5, 0), folder / "embedder.pt"):
        cosines, right = scores(original, taught[step])
        logits = _SHARPNESS * cosines
        (logits.logsumexp(1) - logits.where(right, -1e4).logsumexp(1)).mean().backward()
        if step % 50 == 49:
            print(f"{step + 1}/{len(taught)}", flush=True)
    report(original, held_out)


if __name__ == "__main__":
    train(Path(sys.argv[1]))
