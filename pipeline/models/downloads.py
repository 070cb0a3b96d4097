"""A model's files in Hugging Face's cache: how much has arrived, and what an interrupted download leaves behind."""

from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

_PARTIAL = ".incomplete"


def megabytes_so_far(name: str) -> float | None:
    """None unless a download is under way."""
    sizes = {}
    for path in _blobs(name).glob("*"):
        with suppress(FileNotFoundError):  # renamed as its download finished
            sizes[path] = path.stat().st_size
    return sum(sizes.values()) / 1e6 if any(path.suffix == _PARTIAL for path in sizes) else None


def remove_abandoned(name: str) -> None:
    """The hub's client never resumes a partial file. One that any program is still writing is locked, and stays."""
    blobs = _blobs(name)
    locks = blobs.parents[1] / ".locks" / blobs.parent.name
    for path in blobs.glob(f"*{_PARTIAL}"):
        with suppress(OSError), FileLock(locks / f"{path.name.partition('.')[0]}.lock", timeout=0):
            path.unlink()


def remove_own() -> None:
    """The partial files of this process, which is about to end."""
    for file in psutil.Process().open_files():
        if file.path.endswith(_PARTIAL):
            with suppress(OSError):  # Windows keeps an open file, until `remove_abandoned`
                Path(file.path).unlink()


def _blobs(name: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")]), "blobs")
