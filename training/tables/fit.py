"""Trains one network: to tell which parts a plan has, and to give the right plans as high a chance as it can."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch

from pipeline.tables.ranker.candidates import shortlist
from pipeline.tables.ranker.features import Arrays, of_plans
from pipeline.tables.ranker.network import Network
from training.tables.examples import Example

# How often an example of each kind is seen in a round.
_SEEN = {"answerable": 1, "follow-up": 1.5, "near miss": 1, "altered": 0.3, "other table": 0.2, "prose": 0.15}
_SEEN |= {"template": 0.3, "template, altered": 0.15, "wikipedia": 0.2, "wikipedia, no plan": 0.1}
_BATCH, _RATE, _DECAY = 24, 3e-3, 0.1
_DROPOUT, _WORDS_DROPPED = 0.15, 0.03
_LISTED_AFTER = (0.12, 0.45)  # shares of the rounds; until the first, only the parts are learnt
_MOST_ADDED = 6  # right plans that the shortlist lacks
_NEVER = -1e4  # log-odds


def fit(examples: Sequence[Example], rounds: int, seed: int) -> dict[str, np.ndarray]:
    pick, weights = random.Random(seed), dict[str, torch.Tensor]()
    torch.manual_seed(seed)
    torch.set_num_threads(1)

    def weight(name: str, shape: tuple[int, ...]) -> torch.Tensor:
        if name not in weights:
            spread = 0 if len(shape) == 1 else 0.5 if name in ("roles", "places") else 0.8 / shape[0] ** 0.5
            weights[name] = (spread * torch.randn(shape)).requires_grad_()
        return weights[name]

    network, still = Network(weight, torch, partial(_dropped, share=_DROPOUT)), Network(weight, torch)
    _loss(network, examples[:1], _listed(still, examples[:1]))
    optimiser = torch.optim.AdamW(weights.values(), _RATE, weight_decay=_DECAY, fused=True)
    plans: dict[Example, Arrays] = {}
    for number in range(rounds):
        start, losses = time.process_time(), defaultdict(list)
        lesson = [each for each in examples for again in (0, 1) if pick.random() < _SEEN[each.kind] - again]
        if number < _LISTED_AFTER[0] * rounds:
            lesson = [each for each in lesson if each.right]
        else:
            plans = {} if number == round(_LISTED_AFTER[1] * rounds) else plans
            plans |= _listed(still, [each for each in lesson if each not in plans])
        batches = _batches(lesson, pick)
        for count, batch in enumerate(batches):
            done = (number + count / len(batches)) / rounds
            optimiser.param_groups[0]["lr"] = _RATE * min(0.1 + 50 * done, 1.2 * (1 - done), 1)
            of_parts, of_plans_ = _loss(network, batch, plans)
            optimiser.zero_grad()
            ((of_parts / 2 + of_plans_).sum() / _BATCH).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 3, foreach=True)
            optimiser.step()
            for example, loss in zip(batch, (of_plans_ if plans else of_parts).tolist(), strict=True):
                losses[example.kind].append(loss)
        means = ", ".join(f"{kind} {np.mean(each):.2f}" for kind, each in sorted(losses.items()))
        print(f"Round {number + 1}, {time.process_time() - start:.0f} s: {means}", flush=True)
    return {name: each.detach().numpy() for name, each in weights.items()}


def _dropped(values: torch.Tensor, share: float) -> torch.Tensor:
    return values * ((torch.rand_like(values) > share) / (1 - share))


def _batches(examples: Sequence[Example], pick: random.Random) -> list[list[Example]]:
    """Of questions with equally many words, and about equally many parts."""
    by_length = defaultdict(list)
    for each in sorted(examples, key=lambda each: len(each.scene.parts) * pick.uniform(1, 1.6)):
        by_length[len(each.scene.arrays["words"])].append(each)
    found = [each[start : start + _BATCH] for each in by_length.values() for start in range(0, len(each), _BATCH)]
    return pick.sample(found, len(found))


def _stacked(each: Sequence[Arrays]) -> Arrays:
    """Filled out with zeros, but for the plans, which are barred."""
    stacked = {}
    for name in each[0]:
        shape = np.max([one[name].shape for one in each], axis=0)
        is_index = name in ("role", "column", "second", "place")
        filled = np.full((len(each), *shape), name == "barred", np.int64 if is_index else np.float32)
        for row, one in zip(filled, each, strict=True):
            row[tuple(map(slice, one[name].shape))] = one[name]
        stacked[name] = torch.from_numpy(filled)
    return stacked


@torch.no_grad()
def _listed(network: Network, examples: Sequence[Example]) -> dict[Example, Arrays]:
    """The plans to choose among: those that the network would list now, and some right ones."""
    return dict(each for batch in _batches(examples, random.Random(0)) for each in _plans_of(network, batch))


def _plans_of(network: Network, batch: list[Example]) -> Iterator[tuple[Example, Arrays]]:
    scores = network.parts(_stacked([each.scene.arrays for each in batch])).likely.tolist()
    for example, row in zip(batch, scores, strict=True):
        likely = dict(zip(example.scene.parts, row, strict=False))
        filters, heads = shortlist(likely, example.scene.sheet)
        right = sorted(example.right, key=lambda each: -sum(map(likely.__getitem__, (*each[0].parts, *each[1]))))
        by_filters = {frozenset(each.parts): each for each in (*filters, *(each for each, _ in right[:_MOST_ADDED]))}
        by_head = {frozenset(each): each for each in (*heads, *(each for _, each in right[:_MOST_ADDED]))}
        wanted = {(frozenset(each.parts), frozenset(head)) for each, head in right}
        given = of_plans(example.scene, list(by_filters.values()), list(by_head.values()))
        given["right"] = np.array([[(each, head) in wanted for head in by_head] for each in by_filters])
        yield example, {name: each.astype(np.float16 if name == "filters" else np.int8) for name, each in given.items()}


def _loss(
    network: Network, batch: Sequence[Example], plans: dict[Example, Arrays]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Of each example: that of its parts, each taken by itself, and that of its plans against "none of these"."""
    given = _stacked([each.scene.arrays | each.right_parts for each in batch])
    given["word vectors"] *= torch.rand(*given["words"].shape[:2], 1) > _WORDS_DROPPED
    scores = network.parts(given)
    members = given["right parts"]
    of_right = (members @ scores.likely[..., None])[..., 0].masked_fill(members.sum(-1) == 0, _NEVER).logsumexp(1)
    of_parts = (torch.nn.functional.softplus(scores.likely) * given["real"]).sum(1) - of_right
    of_parts = of_parts * torch.tensor([bool(each.right) for each in batch])
    if not plans:
        return of_parts, 0 * of_parts
    listed = _stacked([plans[each] for each in batch])
    log_odds, none = network.plans(scores, listed).flatten(1), torch.tensor([[each.none] for each in batch]).float()
    wanted = torch.cat([log_odds.masked_fill(listed["right"].flatten(1) == 0, _NEVER), none.log().clip(_NEVER)], 1)
    return of_parts, torch.cat([log_odds, 0 * none], 1).logsumexp(1) - wanted.logsumexp(1)
