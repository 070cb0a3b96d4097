"""Trained weights, kept as a coarsely rounded change to a public model."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

_STEPS = ":steps"
_FEWEST_ROWS = 100  # a smaller matrix, such as a head, is kept exactly


def save(path: Path, changes: Mapping[str, torch.Tensor], step: float) -> None:
    """Rounds each row to multiples of `step` times its typical change. 0.5 takes about three bits a weight."""
    arrays = {}
    for name, change in changes.items():
        arrays[name] = values = change.detach().cpu().numpy()
        if values.ndim > 1 and len(values) >= _FEWEST_ROWS:
            finest = np.abs(values).max(axis=1, keepdims=True) / 127 + 1e-12
            steps = np.maximum(step * values.std(axis=1, keepdims=True), finest)
            arrays[name], arrays[name + _STEPS] = np.round(values / steps).astype(np.int8), steps
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:  # smaller than NumPy's own compression
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, values)


@torch.no_grad()
def apply(path: Path, model: torch.nn.Module) -> None:
    with np.load(path) as arrays:
        for name in arrays:
            if not name.endswith(_STEPS):
                model.get_parameter(name).add_(torch.from_numpy(arrays[name] * arrays.get(name + _STEPS, 1)))
