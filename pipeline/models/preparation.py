"""Gets a model ready to run: from the cache, or on first use by downloading and converting it."""

import json
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from tokenizers import Tokenizer

from pipeline.errors import ModelError
from pipeline.models import downloads
from pipeline.models.converter import POLL_SECONDS, convert_in_child
from pipeline.models.gpu import GpuFirst, has_cuda
from pipeline.models.protocols import Network
from pipeline.models.runtime import Converted
from pipeline.models.specs import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest, ModelSpec
from pipeline.notes import Note, note

# The default embedder and the sifter have one tokenizer, which takes most of a second and 250 MB to load.
_tokenizers: dict[str, Tokenizer] = {}
_tokenizers_lock = threading.Lock()


@dataclass(frozen=True)
class Progress:
    message: Note | str
    fraction: float | None = None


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
        if not self._is_converted():
            try:
                self._prepare()
            except OSError as error:
                raise ModelError(
                    note(
                        "The model {name} cannot be stored in {folder}: {cause}.",
                        name=self.spec.name,
                        folder=str(self._folder.parent),
                        cause=error.strerror or str(error),
                    )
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
        _ = self.manifest
        with self._lock:
            if self._network is None:
                self._network = GpuFirst(self.spec.name, self._on_gpu, self._on_cpu) if has_cuda() else self._on_cpu()
            return self._network

    def _on_gpu(self) -> Network:
        return _original(self.spec, "cuda")

    def _on_cpu(self) -> Network:
        try:
            if self.manifest["conversion"] == "original":
                return _original(self.spec, "cpu")
            return Converted(self._folder / GRAPH_FILE)
        except Exception as error:  # ONNX Runtime's and torch's errors share no base class
            raise ModelError(
                note(
                    "The model {name} does not load. Delete {folder} to have it fetched again.",
                    name=self.spec.name,
                    folder=str(self._folder),
                )
            ) from error

    def _is_converted(self) -> bool:
        return (self._folder / MANIFEST_FILE).exists()

    def _prepare(self) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        while not self._is_converted():
            try:
                with FileLock(f"{self._folder}.lock", timeout=POLL_SECONDS):
                    if not self._is_converted():
                        self._show_progress()
                        convert_in_child(self.spec, self._folder, self._show_progress)
            except Timeout:  # another thread or process is at it
                self._show_progress()

    def _show_progress(self) -> None:
        name, megabytes = Path(self.spec.name).name, downloads.megabytes_so_far(self.spec.name)
        if megabytes is None:
            self.progress = Progress(note("Preparing {name}, once only", name=name))
        else:
            message = note("Downloading {name}, once only: {megabytes:.0f} MB so far", name=name, megabytes=megabytes)
            self.progress = Progress(message, min(1, megabytes / self.spec.megabytes) if self.spec.megabytes else None)


def _original(spec: ModelSpec, device: str) -> Network:
    from pipeline.models.originals import Original

    return Original(spec, device, cached_only=True)
