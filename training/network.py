"""Runs a model on many texts, and trains it step by step."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Encoding
from torch import Tensor

from pipeline.models import deltas
from pipeline.models.originals import Original, padded
from training.files import whole
from training.run import DEVICE, Run

_TEXTS_AT_ONCE = 64 if DEVICE == "cuda" else 8
_STEPS_BETWEEN_CHECKPOINTS = 100
_WARM_UP = 0.05  # of the steps
_HEADS_FASTER = 10  # since they start from zero

# Gives a step's loss in parts, so that only one part's graph is in memory. A step's number is its only seed.
Losses = Callable[[int], Iterable[Tensor]]


@dataclass(frozen=True)
class Recipe:
    epochs: float
    rate: float
    rounding: float  # see deltas.save
    frozen_layers: int = 0  # the embeddings are always frozen
    slower_below: float = 1  # a layer's rate, as a share of the next one's


def outputs_of(model: Original, encodings: Sequence[Encoding]) -> list[Tensor]:
    """In the order given. Texts of like length go together, to spare padding."""
    order = sorted(range(len(encodings)), key=lambda number: len(encodings[number]))
    outputs: dict[int, Tensor] = {}
    for first in range(0, len(order), _TEXTS_AT_ONCE):
        batch = order[first : first + _TEXTS_AT_ONCE]
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
            output = model(*padded([encodings[each] for each in batch], DEVICE))
        outputs |= zip(batch, output.float(), strict=True)
    return [outputs[number] for number in range(len(encodings))]


def means(output: Tensor, groups: Sequence[Sequence[int]]) -> Tensor:
    """A row for each group of tokens, such as a sentence or a word."""
    shares = torch.zeros(len(groups), len(output))
    for row, tokens in zip(shares, groups, strict=True):
        row[list(tokens)] = 1 / max(1, len(tokens))
    return shares.to(DEVICE) @ output


def train(run: Run, model: Original, recipe: Recipe, steps: int, losses: Losses) -> None:
    """Writes the model's weights. A run that was cut off carries on from its checkpoint, to the same result."""
    steps = min(steps, run.most_steps or steps)
    shares = _shares_of_rate(model.transformer, recipe)
    weights = {name: model.transformer.get_parameter(name) for name in shares}
    base = {name: each.detach().clone() for name, each in weights.items()}
    model.train().requires_grad_(False)
    optimiser = torch.optim.AdamW(
        [{"params": each.requires_grad_(), "share": shares[name]} for name, each in weights.items()], weight_decay=0
    )
    first, checkpoint = 0, run.work / f"{model.kind}.checkpoint"
    if checkpoint.exists():
        first, saved_weights, saved_optimiser = torch.load(checkpoint, DEVICE)
        model.transformer.load_state_dict(saved_weights, strict=False)
        optimiser.load_state_dict(saved_optimiser)
    for step in range(first, steps):
        rate = recipe.rate * min(1, (step + 1) / (_WARM_UP * steps), (1 - step / steps) / (1 - _WARM_UP))
        torch.manual_seed(step)
        loss = _descend(optimiser, rate, losses(step))
        if step % 10 == 0 or step == steps - 1:
            print(f"{model.kind}: step {step + 1} of {steps}, loss {loss:.2f}", flush=True)
        if (step + 1) % _STEPS_BETWEEN_CHECKPOINTS == 0:
            with whole(checkpoint) as draft:
                torch.save((step + 1, weights, optimiser.state_dict()), draft)
    with whole(run.weights(model.kind)) as draft:
        deltas.save(draft, {name: each - base[name] for name, each in weights.items()}, recipe.rounding)
    checkpoint.unlink(missing_ok=True)


def _descend(optimiser: torch.optim.Optimizer, rate: float, losses: Iterable[Tensor]) -> float:
    total = 0.0
    for loss in losses:
        loss.backward()
        total += loss.item()
    for group in optimiser.param_groups:
        group["lr"] = rate * group["share"]
    torch.nn.utils.clip_grad_norm_([each for group in optimiser.param_groups for each in group["params"]], 1)
    optimiser.step()
    optimiser.zero_grad()
    return total


def _shares_of_rate(transformer: Any, recipe: Recipe) -> dict[str, float]:
    """Of the weights that learn."""
    shares, top = {}, transformer.config.num_hidden_layers - 1
    for name, _ in transformer.named_parameters():
        if (layer := re.search(r"layer\.(\d+)", name)) and int(layer[1]) >= recipe.frozen_layers:
            shares[name] = recipe.slower_below ** (top - int(layer[1]))
        elif name.startswith(("heads", "classifier")):
            shares[name] = _HEADS_FASTER if name.startswith("heads") else 1
    return shares
