"""Puts trained weights into the package: python -m training.pack judge|embedder CHECKPOINT..."""

import sys
from dataclasses import replace

import torch

from pipeline.models import deltas
from pipeline.models.originals import Original
from pipeline.models.specs import EMBEDDER, JUDGE


def pack(kind: str, checkpoints: list[str]) -> None:
    """Several checkpoints are averaged."""
    spec = JUDGE if kind == "judge" else EMBEDDER
    model = Original(replace(spec, delta=None)).model
    base = model if kind == "judge" else model[0].auto_model
    trained = [torch.load(path)["weights"] for path in checkpoints]
    means = {name: torch.stack([each[name] for each in trained]).mean(0) for name in trained[0]}
    assert spec.delta
    deltas.save(spec.delta, {name: mean - base.get_parameter(name) for name, mean in means.items()})
    print(f"{spec.delta.name}: {spec.delta.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    pack(sys.argv[1], sys.argv[2:])
