"""Trained weights, kept as a coarsely rounded change to a public model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

_STEPS = ":steps"
# Of a row's typical change. It leaves an error of a seventh of that change, at about three bits a weight.
_STEP = 0.5


def save(path: Path, changes: Mapping[str, torch.Tensor]) -> None:
    arrays: dict[str, Any] = {}
    for name, change in changes.items():
        values = change.detach().numpy()
        if values.ndim == 1 or len(values) < 100:
            arrays[name] = values
        else:
            steps = np.maximum(_STEP * values.std(axis=1, keepdims=True), 1e-9)
            arrays[name], arrays[name + _STEPS] = np.round(values / steps).clip(-127, 127).astype(np.int8), steps
    np.savez_compressed(path, **arrays)


@torch.no_grad()
def apply(path: Path, model: torch.nn.Module) -> None:
    with np.load(path) as arrays:
        for name in arrays:
            if not name.endswith(_STEPS):
                model.get_parameter(name).add_(torch.from_numpy(arrays[name] * arrays.get(name + _STEPS, 1)))
