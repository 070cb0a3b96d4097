"""One round of training for the judge. A round that was cut off carries on when it is started again.

python -m training.judge FOLDER ROUND --rates 6e-5 0 --everyday 5000 --quiz 500
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import cross_entropy

from pipeline.models import heads
from pipeline.models.originals import Original, judge_outputs
from pipeline.models.specs import JUDGE
from training import corpus
from training.examples import Pair, pairs_for, topic_pairs
from training.messages import Message, ordinary_messages, written_messages
from training.network import descend, encode

_FROZEN_LAYERS = 2
_PAIRS_A_STEP = 20


def base_model() -> tuple[Any, Tokenizer]:
    original = Original(replace(JUDGE, delta=None))
    encoder = original.model.base_model
    for frozen in (encoder.embeddings, *encoder.encoder.layer[:_FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    return original.model, original.tokenizer


def outputs(model: Any, ids: list[list[int]]) -> list[Tensor]:
    return [judge_outputs(model, states[None])[0] for states in encode(model.base_model, ids)]


def pair_loss(pair: Pair, output: Tensor, tokens: list[list[int]]) -> Tensor:
    # The base model's logits are too sure of themselves, and some labels are wrong.
    loss = binary_loss(output[0, heads.ANSWERS], torch.tensor(0.98 if pair.answers else 0.01))
    if not pair.needed or not all(tokens) or len(tokens) < 2:
        return loss
    by_sentence = torch.stack([output[each].mean(0) for each in tokens])
    needed = torch.tensor([float(number in pair.needed) for number in range(len(tokens))])
    direct = cross_entropy(by_sentence[:, heads.DIRECT], torch.tensor(pair.needed[0]))
    return loss + binary_loss(by_sentence[:, heads.NEEDED], needed) + 0.4 * direct


def message_loss(message: Message, output: Tensor, tokens: list[list[int]]) -> Tensor:
    whole = output.mean(0)
    roles = torch.stack([output[each or [0], heads.ROLE].mean(0) for each in tokens])
    loss = 2 * cross_entropy(roles, torch.tensor(message.roles))
    if message.intent is not None:
        loss = loss + cross_entropy(whole[heads.INTENT], torch.tensor(message.intent))
    if message.is_quiz is not None:
        loss = loss + 0.3 * binary_loss(whole[heads.QUIZ], torch.tensor(float(message.is_quiz)))
    return loss


def lessons(folder: Path, number: int, everyday: int, quiz: int) -> tuple[list[Pair], list[Message]]:
    """Takes the questions that earlier rounds used least. A question's pairs stay together, so a step compares them."""
    random = Random(number)
    used = Counter(each for n in range(1, number) for each in json.loads((folder / f"asked-{n}.json").read_bytes()))
    loaded = corpus.load(folder)
    held_out = {library.name for library in loaded if not library.is_quiz and corpus.is_held_out(library, 0)}
    libraries = [library for library in loaded if library.name not in held_out]
    pools = defaultdict(list)
    for library in libraries:
        taught = (at for at in range(len(library.questions)) if not corpus.is_held_out(library, at))
        pools[library.name if library.is_quiz else ""] += [(library, at) for at in taught]
    chosen = []
    for name, pool in pools.items():
        pool.sort(key=lambda each: used[each[0].questions[each[1]].text] + random.random())
        chosen += pool[: quiz if name else everyday]
    (folder / f"asked-{number}.json").write_text(json.dumps([library.questions[at].text for library, at in chosen]))
    groups = [list(pairs_for(*each, random)) for each in chosen] + [
        list(topic_pairs(each, random)) for each in libraries
    ]
    messages = 3 * written_messages(held_out) + ordinary_messages(libraries, 9000, random)
    for each in (groups, messages):
        random.shuffle(each)
    return [pair for group in groups for pair in group], messages


def train(folder: Path, number: int, rates: tuple[float, float], everyday: int, quiz: int) -> None:
    model, tokenizer = base_model()
    if number > 1:
        model.load_state_dict(torch.load(folder / f"judge-{number - 1}.pt")["weights"], strict=False)
    pairs, messages = lessons(folder, number, everyday, quiz)
    steps, started, losses = len(pairs) // _PAIRS_A_STEP, time.monotonic(), []
    for step in descend(model, steps, rates, folder / f"judge-{number}.pt"):
        batch, said = pairs[step * _PAIRS_A_STEP : (step + 1) * _PAIRS_A_STEP], messages[step::steps][:16]
        encoded = [heads.encode_sentences(tokenizer, p.question, p.text.context, p.text.sentences) for p in batch]
        encoded += [heads.encode_words(tokenizer, each.words) for each in said]
        results = list(zip(outputs(model, [each.ids for each, _ in encoded]), (t for _, t in encoded), strict=True))
        judging = torch.stack([pair_loss(pair, *result) for pair, result in zip(batch, results, strict=False)]).sum()
        planning = torch.stack([message_loss(m, *r) for m, r in zip(said, results[len(batch) :], strict=True)]).sum()
        ((judging + 0.5 * planning) / len(batch)).backward()
        losses.append((judging.item() / len(batch), planning.item() / len(said)))
        if step % 50 == 49:
            means = torch.tensor(losses[-50:]).mean(0).tolist()
            print(
                f"{step + 1}/{steps} {time.monotonic() - started:.0f} s, losses {means[0]:.3f} {means[1]:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("round", type=int)
    parser.add_argument("--rates", type=float, nargs=2, default=(6e-5, 0))
    parser.add_argument("--quiz", type=int, default=500, help="how many questions of each quiz set")
    parser.add_argument("--everyday", type=int, default=5000, help="how many everyday questions")
    given = parser.parse_args()
    train(given.folder, given.round, tuple(given.rates), given.everyday, given.quiz)
