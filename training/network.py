"""Runs an encoder over texts packed end to end, which on a CPU is much quicker than padding them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def encode(encoder: Any, texts: Sequence[Sequence[int]]) -> tuple[Tensor, ...]:
    """The last layer's states for each text."""
    lengths = [len(ids) for ids in texts]
    positions = torch.cat([torch.arange(length) for length in lengths]) + encoder.embeddings.padding_idx + 1
    ids = torch.tensor([[each for text in texts for each in text]])
    states = encoder.embeddings(ids, token_type_ids=torch.zeros_like(ids), position_ids=positions[None])[0]
    with torch.autocast("cpu", torch.bfloat16):
        for layer in encoder.encoder.layer:
            attention = layer.attention.self
            projected = torch.stack([attention.query(states), attention.key(states), attention.value(states)])
            by_head = projected.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)
            mixed = torch.cat([_attend(*each) for each in by_head.split(lengths, dim=2)], dim=1)
            states = layer.attention.output(mixed.transpose(0, 1).flatten(1), states)
            states = layer.output(functional.gelu(layer.intermediate.dense(states)), states)
    return states.float().split(lengths)


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return torch.softmax((queries * queries.shape[-1] ** -0.5) @ keys.mT, -1) @ values


def descend(model: torch.nn.Module, steps: int, rates: tuple[float, float], checkpoint: Path) -> Iterator[int]:
    """Yields step numbers; the caller calls `backward` in each. The rate runs from the first of `rates` to the second.

    Carries on from `checkpoint` if it is there, and keeps it up to date.
    """
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    groups = [
        {"params": [each for name, each in trained.items() if name.startswith("heads.") == is_new], "boost": boost}
        for is_new, boost in ((False, 1), (True, 20))
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    for step in range(first, steps):
        rate = (rates[0] + (rates[1] - rates[0]) * step / steps) * min(1, (step + 1) / min(40, steps / 10))
        for group in optimiser.param_groups:
            group["lr"] = rate * group["boost"]
        yield step
        torch.nn.utils.clip_grad_norm_(trained.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        if step % 50 == 49 or step == steps - 1:
            weights = {name: each.detach() for name, each in trained.items()}
            draft = checkpoint.with_suffix(".draft")
            torch.save({"weights": weights, "optimiser": optimiser.state_dict(), "step": step + 1}, draft)
            draft.replace(checkpoint)
