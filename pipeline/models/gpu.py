"""Runs a model on an NVIDIA GPU for as long as that works."""

import logging
import shutil
import threading
from collections.abc import Callable, Sequence

from tokenizers import Encoding

from pipeline.models.protocols import Network, Vectors

_log = logging.getLogger(__name__)


def has_cuda() -> bool:
    if shutil.which("nvidia-smi") is None:  # spares importing torch, which takes seconds
        return False
    try:
        import torch
    except (ImportError, OSError):  # CUDA's libraries are missing or broken
        return False
    return torch.cuda.is_available()


class GpuFirst:
    """A card can be too old for torch's build, or be filled by another program at any time. Then the CPU takes over."""

    def __init__(self, name: str, on_gpu: Callable[[], Network], on_cpu: Callable[[], Network]) -> None:
        self._name, self._on_cpu = name, on_cpu
        self._lock = threading.Lock()
        self._cpu: Network | None = None
        self._gpu: Network | None = None
        try:
            self._gpu = on_gpu()
        except Exception as error:  # CUDA's errors have no class of their own
            self._give_up(error)

    def run(self, encodings: Sequence[Encoding]) -> list[Vectors]:
        if (gpu := self._gpu) is not None:
            try:
                return gpu.run(encodings)
            except Exception as error:
                self._give_up(error)
        with self._lock:
            if self._cpu is None:
                self._cpu = self._on_cpu()
        return self._cpu.run(encodings)

    def _give_up(self, error: Exception) -> None:
        self._gpu = None
        _log.warning("%s now runs on the CPU, since the GPU failed: %s", self._name, str(error).partition("\n")[0])
