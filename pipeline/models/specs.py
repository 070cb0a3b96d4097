"""Which models Glassrag uses, and what a prepared one looks like on disk."""

import hashlib
import re
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, TypedDict

from pipeline.settings import DEFAULT_EMBEDDER

_WEIGHTS = Path(__file__).with_name("weights")
_CONVERSION = 2  # raise it when a conversion's output changes, so that cached ones are made again

Kind = Literal["embedder", "scorer", "sifter", "judge", "entailment"]

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True)
class ModelSpec:
    kind: Kind
    name: str
    megabytes: int | None = None  # the download, for the progress bar
    revision: str | None = None
    delta: Path | None = None  # our training, as a change to that revision

    @cached_property
    def identity(self) -> str:
        """A model in a folder is another model once its files change."""
        if self.delta:
            return f"{self.name}+{zlib.crc32(self.delta.read_bytes()):08x}"
        if not Path(self.name).is_dir():
            return self.name
        files = sorted(path for path in Path(self.name).rglob("*") if path.is_file())
        stamps = repr([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])
        return f"{Path(self.name).resolve().name}@{digest(stamps)}"

    def folder(self, cache: Path) -> Path:
        label = re.sub(r"\W+", "-", Path(self.name).name)[:60]
        return cache / "models" / f"{label}-{digest(f'{self.kind} {self.identity} {_CONVERSION}')}"


class Manifest(TypedDict):
    """`conversion` is "original" for a model that runs as it is. `error` is the conversion's, on the check texts."""

    conversion: Literal["fused", "traced", "original"]
    error: float
    window: int
    prompts: dict[str, str]
    tokenizer_digest: str


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


EMBEDDER = ModelSpec(
    "embedder",
    DEFAULT_EMBEDDER,
    230,
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    _WEIGHTS / "embedder.npz",
)
SIFTER = ModelSpec(
    "sifter",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    490,
    "1427fd652930e4ba29e8149678df786c240d8825",
    _WEIGHTS / "sifter.npz",
)
ENTAILMENT = ModelSpec(
    "entailment",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    580,
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
)
JUDGE = replace(ENTAILMENT, kind="judge", delta=_WEIGHTS / "judge.npz")  # so the two share one download


def spec_of(kind: Kind, name: str) -> ModelSpec:
    """A default model is pinned and carries our training. Any other is taken as it is."""
    known = (each for each in (EMBEDDER, SIFTER, JUDGE, ENTAILMENT) if (each.kind, each.name) == (kind, name))
    return next(known, ModelSpec(kind, name))
