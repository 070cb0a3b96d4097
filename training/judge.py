"""Trains the judge, or the sifter, to choose among a question's passages, with "none of these" as one more choice."""

import math
from collections.abc import Iterator
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from pipeline.models import heads
from pipeline.models.originals import Original
from pipeline.models.protocols import probability
from training.corpus import training_part
from training.examples import CHOICES, Pair, choices_for
from training.messages import Message, messages_of
from training.network import Recipe, means, outputs_of, train
from training.run import DEVICE, Run
from training.scores import scores_of

RECIPES = {
    "judge": Recipe(epochs=3, rate=6e-5, rounding=0.7, frozen_layers=2, slower_below=0.93),
    "sifter": Recipe(epochs=2.5, rate=1.2e-4, rounding=0.5, frozen_layers=2, slower_below=0.93),
}
_QUESTIONS_A_STEP = 24
_QUESTIONS_AT_ONCE = 24 if DEVICE == "cuda" else 2  # for the sake of memory
_MESSAGES_A_STEP = 32


def train_judge(run: Run, kind: str) -> None:
    """The sifter also learns from the trained judge's scores, and to read a message alone."""
    corpus, recipe = training_part(run), RECIPES[kind]
    teacher = scores_of(run, "judge", corpus) if kind == "sifter" else {}
    messages = messages_of(run, corpus) if kind == "sifter" else []
    pool = [(each, number) for each in corpus for number in range(len(each.library.questions))]
    order = [each for epoch in range(math.ceil(recipe.epochs)) for each in Random(epoch).sample(pool, len(pool))]
    model = run.base(kind)

    def losses(step: int) -> Iterator[Tensor]:
        random, first = Random(step), step * _QUESTIONS_A_STEP
        for start in range(first, first + _QUESTIONS_A_STEP, _QUESTIONS_AT_ONCE):
            pairs, targets = [], []
            for searched, number in order[start : start + _QUESTIONS_AT_ONCE]:
                scores = teacher[searched.library.name][number] if teacher else {}
                pairs += (choices := choices_for(searched, number, corpus, random))
                targets += [_target(each, scores) for each in choices]
            yield _passage_loss(model, pairs, targets) * _QUESTIONS_AT_ONCE / _QUESTIONS_A_STEP
        if messages:
            yield 0.4 * _message_loss(model, random.choices(messages, k=_MESSAGES_A_STEP))

    train(run, model, recipe, int(recipe.epochs * len(pool)) // _QUESTIONS_A_STEP, losses)


def _target(pair: Pair, scores: dict[int, float]) -> float:
    """Short of certain, since some labels are wrong. A teacher has half the say."""
    labelled = 0.973 if pair.answers else 0.003
    return (labelled + probability(scores[pair.passage])) / 2 if pair.passage in scores else labelled


def _passage_loss(model: Original, pairs: list[Pair], targets: list[float]) -> Tensor:
    encoded = [heads.encode_sentences(model.tokenizer, p.question, p.text.context, p.text.sentences) for p in pairs]
    outputs = outputs_of(model, [encoding for encoding, _ in encoded])
    log_odds = torch.stack([each[0, heads.ANSWERS] for each in outputs]).view(-1, CHOICES)
    wanted = torch.tensor(targets, device=DEVICE).view(-1, CHOICES)
    choosing = cross_entropy(pad(log_odds, (0, 1)), pad(wanted.logit(), (0, 1)).softmax(1))
    each_alone = binary_cross_entropy_with_logits(log_odds, wanted)
    quoting = [
        _sentence_loss(output, sentences, pair)
        for pair, output, (_, sentences) in zip(pairs, outputs, encoded, strict=True)
        if pair.needed and len(sentences) > 1 and sentences[pair.needed[0]]
    ]
    return choosing + CHOICES / 2 * each_alone + sum(quoting) / max(1, len(quoting))


def _sentence_loss(output: Tensor, sentences: list[list[int]], pair: Pair) -> Tensor:
    read = [number for number, tokens in enumerate(sentences) if tokens]  # the rest lie past the window
    columns = means(output, [sentences[number] for number in read])
    needed = torch.tensor([float(number in pair.needed) for number in read], device=DEVICE)
    direct = -columns[:, heads.DIRECT].log_softmax(0)[read.index(pair.needed[0])]
    return binary_cross_entropy_with_logits(columns[:, heads.NEEDED], needed) + 0.4 * direct


def _message_loss(model: Original, messages: list[Message]) -> Tensor:
    encoded = [heads.encode_words(model.tokenizer, each.words) for each in messages]
    outputs = list(zip(outputs_of(model, [encoding for encoding, _ in encoded]), encoded, strict=True))
    by_word = torch.cat([means(output, words) for output, (_, words) in outputs])
    by_message = torch.stack([output[: len(encoding)].mean(0) for output, (encoding, _) in outputs])
    roles = torch.tensor([role for each in messages for role in each.roles], device=DEVICE)
    intents = torch.tensor([each.intent for each in messages], device=DEVICE)
    return 2 * cross_entropy(by_word[:, heads.ROLE], roles) + cross_entropy(by_message[:, heads.INTENT], intents)
