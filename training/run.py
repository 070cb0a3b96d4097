"""One run of the training: what it starts from, and the folder in which it keeps what it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch

from pipeline.models.originals import Original
from pipeline.models.specs import EMBEDDER, JUDGE, SIFTER, ModelSpec
from training.files import DATA

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@dataclass(frozen=True)
class Run:
    """A trial takes `only` the libraries whose names start so, and no more than `most_steps` for each model."""

    work: Path
    only: tuple[str, ...] = ("",)
    most_steps: int | None = None
    data: Path = DATA
    models: Mapping[str, ModelSpec] = field(default_factory=lambda: {m.kind: m for m in (EMBEDDER, SIFTER, JUDGE)})

    def weights(self, kind: str) -> Path:
        return self.work / "weights" / f"{kind}.npz"

    def base(self, kind: str) -> Original:
        return Original(replace(self.models[kind], delta=None), DEVICE)

    def trained(self, kind: str) -> Original:
        """From the rounded weights, so that what teaches, and what is measured, is what ships."""
        return Original(replace(self.models[kind], delta=self.weights(kind)), DEVICE)
