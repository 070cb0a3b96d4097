"""Trains the embedder to find a question's passages in its own library, by the labels and by the judge's scores."""

from collections.abc import Iterator
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from pipeline.models.originals import Original
from training.corpus import embedder_input, training_part
from training.libraries import Library
from training.network import Recipe, outputs_of, train
from training.run import DEVICE, Run
from training.scores import Scores, scores_of

RECIPE = Recipe(epochs=4, rate=7e-5, rounding=0.4)
_QUESTIONS_A_STEP, _PASSAGES_A_STEP = 40, 192
_FEWEST_QUESTIONS, _MOST_QUESTIONS = 4, 600  # of a library in an epoch, so that no public set outweighs the rest
_RIVALS = 6
_SCALE = 40  # from cosines to logits
_UNSCORED = -12.0
_TEMPERATURE = 1.5  # of the judge's scores


def train_embedder(run: Run) -> None:
    corpus, random = training_part(run), Random(0)
    teacher = scores_of(run, "judge", corpus)
    lessons = [each for _ in range(int(RECIPE.epochs)) for each in _epoch([each.library for each in corpus], random)]
    model = run.base("embedder")

    def losses(step: int) -> Iterator[Tensor]:
        library, numbers = lessons[step]
        yield _loss(model, library, numbers, teacher[library.name], Random(step))

    train(run, model, RECIPE, len(lessons), losses)


def _epoch(libraries: list[Library], random: Random) -> list[tuple[Library, list[int]]]:
    """A step is some questions of one library."""
    steps = []
    for library in libraries:
        numbers = [number for number, each in enumerate(library.questions) if each.answers]
        numbers = random.sample(numbers, min(len(numbers), _MOST_QUESTIONS))
        if len(numbers) >= _FEWEST_QUESTIONS:
            count = max(1, round(len(numbers) / _QUESTIONS_A_STEP))
            steps += [(library, numbers[first::count]) for first in range(count)]
    return random.sample(steps, len(steps))


def _loss(model: Original, library: Library, numbers: list[int], teacher: Scores, random: Random) -> Tensor:
    questions, scores = [library.questions[each] for each in numbers], [teacher[each] for each in numbers]
    wanted = {each for question in questions for each in question.related}
    wanted |= {each for its_scores in scores for each in list(its_scores)[:_RIVALS]}
    rest = [each for each in range(len(library.texts)) if each not in wanted]
    passages = [*sorted(wanted), *random.sample(rest, min(len(rest), max(0, _PASSAGES_A_STEP - len(wanted))))]
    texts = [*map(str, questions), *(str(library.texts[each]) for each in passages)]
    vectors = normalize(torch.stack(outputs_of(model, embedder_input(model, texts))))
    logits = _SCALE * vectors[: len(questions)] @ vectors[len(questions) :].T
    helps = torch.tensor([[each in question.related for each in passages] for question in questions], device=DEVICE)
    judged = torch.tensor([[row.get(each, _UNSCORED) for each in passages] for row in scores], device=DEVICE)
    by_labels = (logits.logsumexp(1) - logits.where(helps, -1e4).logsumexp(1)).mean()
    return (by_labels + cross_entropy(logits, (judged / _TEMPERATURE).softmax(1))) / 2
