"""Writes a BERT-like model as an int8 ONNX graph, straight from its weights.

It takes one unpadded text at a time, so it needs no mask, and a text's result never depends on its neighbours.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Encoding

from pipeline.models.originals import Original

_FAMILIES = ("bert", "roberta", "xlm-roberta", "electra")

# Without VNNI, x86 adds two products in 16 bits. 2 × 255 × 64 fits, so every processor computes the same sums.
LARGEST_WEIGHT = 64


def fits(original: Original) -> bool:
    model = original.model
    if original.kind == "embedder":
        layers = [type(layer).__name__ for layer in model]
        if layers not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
            return False
        if model[1].pooling_mode not in ("mean", "cls"):
            return False
    config = _encoder(original).config
    return config.model_type in _FAMILIES and config.hidden_act == "gelu"


def fused_graph(original: Original, samples: Sequence[Encoding]) -> onnx.ModelProto:
    encoder = _encoder(original)
    graph = Graph(input_peaks(original, samples))
    pooling = original.model[1].pooling_mode if original.kind == "embedder" else None
    first_token_only = original.kind == "scorer" or pooling == "cls"
    states = graph.embeddings(encoder.embeddings)
    for layer in encoder.encoder.layer:
        # Only the first token of the last layer is ever read, so the others need not be computed.
        last = first_token_only and layer is encoder.encoder.layer[-1]
        states = graph.layer(states, graph.first_token(states) if last else states, layer)
    if original.kind == "sifter":
        answers = _classified(graph, graph.first_token(states), original)
        tokens = graph.op("Concat", graph.op("Shape", "ids"), graph.constant([1]), axis=0)
        rest = graph.exact_linear(states, original.model.heads)
        return graph.model(graph.op("Concat", graph.op("Expand", answers, tokens), rest, axis=-1))
    states = graph.op("ReduceMean", states, graph.constant([1]), keepdims=0)
    return graph.model(states if original.kind == "embedder" else _classified(graph, states, original))


def _classified(graph: "Graph", states: str, original: Original) -> str:
    encoder, head = _encoder(original), original.model.classifier
    dense, out = (head.dense, head.out_proj) if hasattr(head, "dense") else (encoder.pooler.dense, head)
    activation = "Gelu" if encoder.config.model_type == "electra" else "Tanh"
    return graph.exact_linear(graph.op(activation, graph.exact_linear(states, dense)), out)


def _encoder(original: Original) -> Any:
    return original.model[0].auto_model if original.kind == "embedder" else original.model.base_model


def input_peaks(original: Original, samples: Sequence[Encoding]) -> dict[torch.nn.Module, np.ndarray]:
    """The largest value that each channel of each linear layer receives."""
    peaks: dict[torch.nn.Module, np.ndarray] = {}

    def record(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        peaks[layer] = np.maximum(peaks.get(layer, 1e-3), inputs[0].abs().flatten(0, -2).amax(0).numpy())

    hooks = [m.register_forward_pre_hook(record) for m in original.modules() if isinstance(m, torch.nn.Linear)]
    for sample in samples:
        original.run([sample])
    for hook in hooks:
        hook.remove()
    return peaks


def as_array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().numpy()


def _to_int8(matrix: np.ndarray, axis: int, largest: int) -> tuple[np.ndarray, np.ndarray]:
    scale = np.maximum(np.abs(matrix).max(axis, keepdims=True), 1e-8) / largest
    return np.round(matrix / scale).astype(np.int8), scale


class Graph:
    def __init__(self, peaks: dict[torch.nn.Module, np.ndarray]) -> None:
        self._peaks = peaks
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        array = np.array(value, dtype=np.int64) if isinstance(value, int | list) else value
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def model(self, output: str) -> onnx.ModelProto:
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "types")]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        return helper.make_model(
            helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)],
            ir_version=11,
        )

    def embeddings(self, tables: Any) -> str:
        states = self._words(tables)
        types = as_array(tables.token_type_embeddings.weight)
        type_ids = "types" if len(types) > 1 else self.constant(0)
        states = self.op("Add", states, self.op("Gather", self.constant(types), type_ids))
        padding = tables.position_embeddings.padding_idx  # RoBERTa counts positions on from it
        positions = as_array(tables.position_embeddings.weight)[0 if padding is None else padding + 1 :]
        used = self.op("Slice", self.constant(positions), self.constant([0]), self.op("Shape", "ids", start=1))
        return self._add_and_normalise(states, used, tables.LayerNorm)

    def layer(self, states: str, wanted: str, layer: Any) -> str:
        """`wanted` are the tokens whose outputs are computed: all of `states`, or the first alone."""
        attention = layer.attention.self
        heads = attention.num_attention_heads
        if wanted == states:
            queries, keys, values = self._split(
                self._linear(states, attention.query, attention.key, attention.value), 3
            )
        else:
            keys, values = self._split(self._linear(states, attention.key, attention.value), 2)
            queries = self._linear(wanted, attention.query)
        mixed = self.op("Attention", queries, keys, values, q_num_heads=heads, kv_num_heads=heads)
        return self._after_attention(mixed, wanted, layer)

    def first_token(self, states: str) -> str:
        return self.op("Gather", states, self.constant([0]), axis=1)

    def exact_linear(self, states: str, linear: Any) -> str:
        product = self.op("MatMul", states, self.constant(as_array(linear.weight).T))
        return self.op("Add", product, self.constant(as_array(linear.bias)))

    def _after_attention(self, mixed: str, residual: str, layer: Any) -> str:
        """The rest of a layer: attention's output, and the feed-forward network."""
        output = layer.attention.output
        states = self._add_and_normalise(self._linear(mixed, output.dense), residual, output.LayerNorm)
        widened = self.op("Gelu", self._linear(states, layer.intermediate.dense))
        return self._add_and_normalise(self._linear(widened, layer.output.dense), states, layer.output.LayerNorm)

    def _words(self, tables: Any) -> str:
        words, scales = _to_int8(as_array(tables.word_embeddings.weight), axis=1, largest=127)
        states = self.op("Cast", self.op("Gather", self.constant(words), "ids"), to=TensorProto.FLOAT)
        return self.op("Mul", states, self.op("Gather", self.constant(scales), "ids"))

    def _linear(self, states: str, *linears: Any) -> str:
        """Layers that share their input are one product, with their outputs side by side."""
        exact = np.concatenate([as_array(linear.weight) for linear in linears])
        bias = np.concatenate([as_array(linear.bias) for linear in linears])
        # A few channels are far larger than the rest and would use up int8's range. Part of their size
        # moves into the weights, which leaves the product unchanged (the SmoothQuant method).
        damping = np.sqrt(self._peaks[linears[0]] / np.maximum(np.abs(exact).max(0), 1e-5))
        damped = self.op("Mul", states, self.constant(1 / damping))
        weights, scales = _to_int8((exact * damping).T, axis=0, largest=LARGEST_WEIGHT)
        operands = self.constant(weights), self.constant(scales[0]), "", self.constant(bias)
        return self.op("DynamicQuantizeMatMul", damped, *operands, domain="com.microsoft")

    def _split(self, states: str, parts: int) -> list[str]:
        names = [f"{states}part{number}" for number in range(parts)]
        self._nodes.append(helper.make_node("Split", [states], names, axis=-1, num_outputs=parts))
        return names

    def _add_and_normalise(self, states: str, residual: str, norm: Any) -> str:
        scale, shift = self.constant(as_array(norm.weight)), self.constant(as_array(norm.bias))
        return self.op("LayerNormalization", self.op("Add", states, residual), scale, shift, epsilon=norm.eps)
