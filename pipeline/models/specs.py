"""Which models Glassrag uses, and what a prepared one looks like on disk."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypedDict

_CONVERSION = 2  # raise it when a conversion's output changes, so that cached ones are made again

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True)
class ModelSpec:
    kind: Literal["embedder", "scorer", "reader", "entailment"]
    name: str
    megabytes: int | None = None  # the download, for the progress bar

    @property
    def identity(self) -> str:
        """A model in a folder is another model once its files change."""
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


RERANKER = ModelSpec("scorer", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", 490)
READER = ModelSpec("reader", "deepset/roberta-base-squad2", 500)
