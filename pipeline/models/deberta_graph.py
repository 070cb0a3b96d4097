"""Writes a DeBERTa-v3 model as an int8 ONNX graph, as `fused_graph` does for BERT."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from tokenizers import Encoding

from pipeline.models.fused_graph import Graph, as_array, input_peaks
from pipeline.models.originals import Original


def fits(original: Original) -> bool:
    """The conversion's own check catches a variant that differs in more than this."""
    return original.model.config.model_type == "deberta-v2"


@torch.no_grad()
def fused_graph(original: Original, samples: Sequence[Encoding]) -> onnx.ModelProto:
    model, encoder = original.model, original.model.base_model.encoder
    graph = _DebertaGraph(input_peaks(original, samples), encoder, original.window)
    states = graph.embeddings(model.base_model.embeddings)
    for layer in encoder.layer:
        first_token_only = layer is encoder.layer[-1] and original.kind != "judge"
        states = graph.layer(states, graph.first_token(states) if first_token_only else states, layer)
    if original.kind == "judge":
        return graph.model(graph.exact_linear(states, model.heads))
    states = graph.op("ReduceMean", states, graph.constant([1]), keepdims=0)
    pooled = graph.op("Gelu", graph.exact_linear(states, model.pooler.dense))
    return graph.model(graph.exact_linear(pooled, model.classifier))


class _DebertaGraph(Graph):
    """Attention also weighs each token against its distance from the other, whose projections are constants."""

    def __init__(self, peaks: dict[torch.nn.Module, np.ndarray], encoder: Any, window: int) -> None:
        super().__init__(peaks)
        self._distances = encoder.get_rel_embedding()
        count = len(self._distances)
        rows = as_array(encoder.get_rel_pos(torch.zeros(1, window, 1)) + count // 2).clip(0, count - 1)
        length = self.op("Shape", "ids", start=1)
        corner = self.constant([0, 0]), self.op("Concat", length, length, axis=0), self.constant([1, 2])
        used = self.op("Slice", self.constant(rows), *corner)
        # A short text has only the short distances, so the others are not multiplied.
        flat = self.op("Reshape", used, self.constant([-1]))
        first, last = (self.op(end, flat, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
        self._used = self.op("Range", first, self.op("Add", last, self.constant(1)), self.constant(1))
        heads = encoder.layer[0].attention.self.num_attention_heads
        self._rows = self.op("Expand", self.op("Sub", used, first), self.constant([1, heads, 1, 1]))

    def embeddings(self, tables: Any) -> str:
        states = self._words(tables)
        return self._add_and_normalise(states, self.constant(np.zeros(1, np.float32)), tables.LayerNorm)

    def layer(self, states: str, wanted: str, layer: Any) -> str:
        attention = layer.attention.self
        heads = attention.num_attention_heads
        scale = (3 * attention.attention_head_size) ** -0.5
        keys, values = self._split(self._linear(states, attention.key_proj, attention.value_proj), 2)
        queries = self._linear(wanted, attention.query_proj)
        rows = self._rows if wanted == states else self.op("Gather", self._rows, self.constant([0]), axis=2)
        by_query = self._scores(self._by_head(queries, heads), self._table(attention.key_proj, heads), scale)
        by_key = self._scores(self._table(attention.query_proj, heads), self._by_head(keys, heads), scale)
        bias = self.op(
            "Add", self.op("GatherElements", by_query, rows, axis=3), self.op("GatherElements", by_key, rows, axis=2)
        )
        mixed = self.op("Attention", queries, keys, values, bias, q_num_heads=heads, kv_num_heads=heads, scale=scale)
        return self._after_attention(mixed, wanted, layer)

    def _table(self, projection: Any, heads: int) -> str:
        """Each head's vector for each distance. Whole rows are cut from it, which is far quicker than columns."""
        table = as_array(projection(self._distances)).reshape(1, len(self._distances), heads, -1).transpose(0, 2, 1, 3)
        return self.op("Gather", self.constant(table), self._used, axis=2)

    def _by_head(self, tokens: str, heads: int) -> str:
        return self.op("Transpose", self.op("Reshape", tokens, self.constant([1, 0, heads, -1])), perm=[0, 2, 1, 3])

    def _scores(self, rows: str, columns: str, scale: float) -> str:
        return self.op("FusedMatMul", rows, columns, transB=1, alpha=scale, domain="com.microsoft")
