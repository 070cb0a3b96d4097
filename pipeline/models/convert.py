"""Downloads a model, converts it to int8 for ONNX Runtime, and checks the result."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import onnx
import torch
from tokenizers import Encoding

from pipeline.models import check_texts, deberta_graph, fused_graph
from pipeline.models.encoding import encode_pairs, encode_windows
from pipeline.models.originals import Original
from pipeline.models.protocols import Vectors
from pipeline.models.runtime import Converted
from pipeline.models.specs import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest, ModelSpec, digest

# The largest error that counts as faithful: one minus the cosine for vectors, the mean difference for logits.
TOLERANCE = {"embedder": 0.02, "scorer": 0.5, "sifter": 0.5, "judge": 1.0, "entailment": 1.0}


def convert(spec: ModelSpec, folder: Path) -> Manifest:
    original = Original(spec)
    conversion, error = _first_faithful(original, folder / GRAPH_FILE)
    tokenizer = original.tokenizer.to_str()
    (folder / TOKENIZER_FILE).write_text(tokenizer, encoding="utf-8")
    manifest = Manifest(
        conversion=conversion,
        error=error,
        window=original.window,
        prompts=original.prompts,
        tokenizer_digest=_vocabulary_digest(tokenizer),
    )
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest), encoding="utf-8")
    return manifest


def _vocabulary_digest(tokenizer: str) -> str:
    """Tokenizers that differ only in the options of their marker tokens can be shared."""
    parts = json.loads(tokenizer)
    return digest(repr(parts | {"added_tokens": [(each["id"], each["content"]) for each in parts["added_tokens"]]}))


def _first_faithful(original: Original, graph: Path) -> tuple[Literal["fused", "traced", "original"], float]:
    checks = _encoded(original, check_texts.CHECKING)
    expected = original.run(checks)
    ways: dict[Any, Callable[[Original, Path], None]] = {"fused": _write_fused, "traced": _write_traced}
    for name, write in ways.items():
        # An unusual architecture can fail anywhere in torch or ONNX. The next way is tried, then none.
        with suppress(Exception):
            write(original, graph)
            error = _error(original.kind, expected, Converted(graph).run(checks))
            if error <= TOLERANCE[original.kind]:
                return name, error
        for leftover in graph.parent.iterdir():
            leftover.unlink()
    return "original", 0.0


def _write_fused(original: Original, graph: Path) -> None:
    writer = deberta_graph if original.kind in ("judge", "entailment") else fused_graph
    if not writer.fits(original):
        raise NotImplementedError("not a plain BERT-like model")
    model = writer.fused_graph(original, _encoded(original, check_texts.CALIBRATION))
    # Weights in a file of their own are mapped, not parsed, so the model opens at once.
    onnx.save(model, graph, save_as_external_data=True, location="weights")


def _write_traced(original: Original, graph: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    sample = _encoded(original, check_texts.CALIBRATION)[0]
    with TemporaryDirectory(dir=graph.parent) as scratch:
        exact = Path(scratch) / GRAPH_FILE
        torch.onnx.export(
            original,
            (torch.tensor([sample.ids]), torch.tensor([sample.type_ids])),
            exact,
            dynamo=False,
            input_names=["ids", "types"],
            dynamic_axes={"ids": {1: "tokens"}, "types": {1: "tokens"}},
        )
        quantize_dynamic(exact, graph, per_channel=True, reduce_range=True)  # see LARGEST_WEIGHT


def _encoded(original: Original, pairs: Sequence[tuple[str, str]]) -> list[Encoding]:
    if original.kind == "embedder":
        return [encode_windows(original.tokenizer, text, original.window)[0] for pair in pairs for text in pair]
    return [encode_pairs(original.tokenizer, question, [text], original.window)[0] for question, text in pairs]


def _error(kind: str, expected: Sequence[Vectors], actual: Sequence[Vectors]) -> float:
    pairs = list(zip(expected, actual, strict=True))
    if kind == "embedder":
        return float(np.max([1 - a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs]))
    return float(np.mean([np.abs(a - b).mean() for a, b in pairs]))
