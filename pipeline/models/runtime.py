"""Runs a converted model on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from pipeline.models.protocols import Vectors

_MOST_THREADS = 8
_MOST_ON_ONE_TEXT = 4


class Converted:
    """One text a core, with no padding. A core that has no text of its own helps with another's."""

    def __init__(self, graph: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(cores(), _MOST_ON_ONE_TEXT)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # a waiting helper must free its core
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            graph,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps that it replaces
        )
        self._inputs = {each.name for each in self._session.get_inputs()}

    def run(self, encodings: Sequence[Encoding]) -> list[Vectors]:
        if (threads := min(len(encodings), cores(), _MOST_THREADS)) <= 1:
            return list(map(self._run_one, encodings))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(self._run_one, encodings))

    def _run_one(self, encoding: Encoding) -> Vectors:
        given = {"ids": encoding.ids, "types": encoding.type_ids}
        inputs = {name: np.array([given[name]], dtype=np.int64) for name in self._inputs}
        return self._session.run(None, inputs)[0][0]


def cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
