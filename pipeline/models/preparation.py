"""Gets a model ready to run: from the cache, or on first use by downloading and converting it."""

import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout
from tokenizers import Encoding, Tokenizer

from pipeline.errors import ModelError
from pipeline.models.protocols import Vectors
from pipeline.models.runtime import Converted
from pipeline.models.specs import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest, ModelSpec

_POLL_SECONDS = 0.3

# The default embedder and judge have one tokenizer, which takes most of a second and 250 MB to load.
_tokenizers: dict[str, Tokenizer] = {}
_tokenizers_lock = threading.Lock()


@dataclass(frozen=True)
class Progress:
    message: str
    fraction: float | None = None


class Network(Protocol):
    def run(self, encodings: Sequence[Encoding]) -> list[Vectors]: ...


class PreparedModel:
    """Each part loads when it is first asked for. After a failure, the next use tries again."""

    def __init__(self, spec: ModelSpec, cache: Path) -> None:
        self.spec = spec
        self.progress: Progress | None = None
        self._folder = spec.folder(cache)
        self._network: Network | None = None
        self._lock = threading.Lock()

    @cached_property
    def _manifest(self) -> Manifest:
        return json.loads((self._folder / MANIFEST_FILE).read_bytes())

    @property
    def manifest(self) -> Manifest:
        if not (self._folder / MANIFEST_FILE).exists():
            try:
                self._prepare()
            except OSError as error:
                raise ModelError(
                    f"The model {self.spec.name} cannot be stored in {self._folder.parent}: {error}."
                ) from error
            finally:
                self.progress = None
        return self._manifest

    @property
    def tokenizer(self) -> Tokenizer:
        key = self.manifest["tokenizer_digest"]
        with _tokenizers_lock:
            if key not in _tokenizers:
                _tokenizers[key] = Tokenizer.from_file(str(self._folder / TOKENIZER_FILE))
            return _tokenizers[key]

    @property
    def network(self) -> Network:
        manifest = self.manifest
        with self._lock:
            if self._network is None:
                try:
                    self._network = self._load(manifest)
                except Exception as error:  # ONNX Runtime's and torch's errors share no base class
                    raise ModelError(
                        f"The model {self.spec.name} does not load. Delete {self._folder} to have it fetched again."
                    ) from error
            return self._network

    def _load(self, manifest: Manifest) -> Network:
        on_gpu = has_cuda()
        if on_gpu or manifest["conversion"] == "original":
            from pipeline.models.originals import Original

            return Original(self.spec, "cuda" if on_gpu else "cpu", cached_only=True)
        return Converted(self._folder / GRAPH_FILE)

    def _prepare(self) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        while not (self._folder / MANIFEST_FILE).exists():
            try:
                with FileLock(f"{self._folder}.lock", timeout=_POLL_SECONDS):
                    if not (self._folder / MANIFEST_FILE).exists():
                        self._convert()
            except Timeout:  # another thread or process is at it
                self._show_progress()

    def _convert(self) -> None:
        draft = Path(f"{self._folder}.draft")
        for stale in (draft, self._folder):
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir()
        command = [sys.executable, "-P", "-m", "pipeline.models.convert", self.spec.kind, self.spec.name, str(draft)]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, errors="replace"
        ) as child:
            while True:
                self._show_progress()
                try:
                    said, _ = child.communicate(timeout=_POLL_SECONDS)
                    break
                except subprocess.TimeoutExpired:
                    continue
        if child.returncode:
            cause = said.strip().rpartition("\n")[2].rstrip(".") or f"exit status {child.returncode}"
            raise ModelError(
                f"The model {self.spec.name} could not be downloaded or loaded ({cause}). "
                "Check its name and your internet connection, then try again. It is needed only once."
            )
        draft.rename(self._folder)

    def _show_progress(self) -> None:
        from huggingface_hub.constants import HF_HUB_CACHE

        files = Path(HF_HUB_CACHE, "--".join(["models", *self.spec.name.split("/")]), "blobs").glob("*")
        sizes: dict[str, int] = {}
        for path in files:
            try:
                sizes[path.suffix] = sizes.get(path.suffix, 0) + path.stat().st_size
            except FileNotFoundError:  # renamed as its download finished
                continue
        name, megabytes = Path(self.spec.name).name, sum(sizes.values()) / 1e6
        if ".incomplete" in sizes:
            fraction = min(1, megabytes / self.spec.megabytes) if self.spec.megabytes else None
            self.progress = Progress(f"Downloading {name}, once only: {megabytes:.0f} MB so far", fraction)
        else:
            self.progress = Progress(f"Preparing {name}, once only")


def has_cuda() -> bool:
    if shutil.which("nvidia-smi") is None:  # spares importing torch, which takes seconds
        return False
    import torch

    return torch.cuda.is_available()
