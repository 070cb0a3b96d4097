"""Embedded Chroma, made safe for several processes and against damaged files.

Chroma keeps its graph in memory, so it silently misses what another process writes, and it can crash on a broken file.
So each use holds a lock between processes and ends by writing a seal: a random token, and the size and time of every
file. A token that is not ours means that another process has been here, and the folder is opened afresh. Files that
differ from the seal, or no seal, mean damage or a kill, and Chroma never gets to see them.
"""

import ctypes
import functools
import shutil
import struct
import sys
import threading
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from filelock import FileLock

from pipeline.library.errors import IndexDamaged
from pipeline.library.indexing.chroma import CONFIGURATION
from pipeline.library.indexing.vectors import Hits
from pipeline.models.protocols import Vectors
from pipeline.notes import note

T = TypeVar("T")

_importing = threading.Lock()

_SEAL = "seal"
_LONGEST_PATH = 32_768
_FULL_DISK_BYTES = 8 << 20
_GRAPH_HEADER = struct.Struct("<20xQQ")  # the number of saved vectors, and the bytes that each takes


class ChromaFolder:
    place = "embedded"

    def __init__(self, home: Path) -> None:
        self._root = home / "chroma"
        self._threads = threading.Lock()
        self._processes = FileLock(home / "chroma.lock")
        self._client: Any = None
        self._collection: Any = None
        self._token = ""
        self.is_loaded = False

    def load(self) -> None:
        import_chroma()
        self.is_loaded = True

    def looks_intact(self, build: str) -> bool:
        with self._threads, self._processes:
            return self._sealed_token(build) is not None

    def create(self, build: str, replacing: str) -> None:
        self.load()
        with self._threads, self._processes:
            self._release()
            # Each build has a folder of its own, because Windows cannot delete what another process has open.
            shutil.rmtree(self._root, ignore_errors=True)
            self._guarded(build, lambda collection: None)

    def add(self, build: str, ids: Sequence[int], vectors: Vectors) -> None:
        self._use(build, lambda collection: collection.upsert(ids=list(map(str, ids)), embeddings=vectors))

    def delete(self, build: str, ids: Sequence[int]) -> None:
        self._use(build, lambda collection: collection.delete(ids=list(map(str, ids))))

    def count(self, build: str) -> int:
        return self._use(build, lambda collection: collection.count())

    def nearest(self, build: str, query: Vectors, limit: int) -> Hits:
        found = self._use(
            build,
            lambda collection: collection.query(query_embeddings=[query], n_results=limit, include=["distances"]),
            writes=False,
        )
        return [(int(each), 1 - distance) for each, distance in zip(*found["ids"], *found["distances"], strict=True)]

    def close(self) -> None:
        with self._threads:
            self._release()

    def _use(self, build: str, action: Callable[[Any], T], writes: bool = True) -> T:
        self.load()
        with self._threads, self._processes:
            token = self._sealed_token(build)
            if token != self._token:
                self._release()
            if token is None:
                raise IndexDamaged(note("The vector index's files are missing or were changed."))
            return self._guarded(build, action, reseal=writes or self._client is None)

    def _guarded(self, build: str, action: Callable[[Any], T], reseal: bool = True) -> T:
        seal = self._root / build / _SEAL
        try:
            if reseal:
                seal.unlink(missing_ok=True)
            result = action(self._collection or self._open(build))
            if reseal:
                _blank_spare_room(self._root / build)
                self._token = uuid.uuid4().hex
                seal.write_text(f"{self._token}\n{self._fingerprint(build)}", encoding="utf-8")
            return result
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Chroma's Rust code is not an Exception
            self._release()
            with suppress(OSError):
                seal.unlink()
            is_full = shutil.disk_usage(self._root.parent).free < _FULL_DISK_BYTES  # Chroma's messages never say so
            if is_full:
                raise IndexDamaged(note("The vector index cannot be used: the disk is full.")) from error
            cause = " ".join(str(error).split())
            raise IndexDamaged(note("The vector index cannot be used: {cause}", cause=cause)) from error

    def _open(self, build: str) -> Any:
        chromadb = import_chroma()
        settings = chromadb.Settings(anonymized_telemetry=False)
        self._client = chromadb.PersistentClient(ascii_spelling(self._root.parent) / self._root.name / build, settings)
        self._collection = self._client.get_or_create_collection(
            "passages", configuration=CONFIGURATION, embedding_function=None
        )
        return self._collection

    def _release(self) -> None:
        client, self._client, self._collection, self._token = self._client, None, None, ""
        if client:
            client.close()

    def _sealed_token(self, build: str) -> str | None:
        with suppress(OSError, UnicodeDecodeError):
            token, _, files = (self._root / build / _SEAL).read_text(encoding="utf-8").partition("\n")
            if files == self._fingerprint(build):
                return token
        return None

    def _fingerprint(self, build: str) -> str:
        files = sorted(
            path for path in (self._root / build).rglob("*") if path.suffix in (".bin", ".pickle", ".sqlite3")
        )
        return "\n".join(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files)


def _blank_spare_room(folder: Path) -> None:
    """Chroma starts a graph's files with uninitialised memory, in which any document's text may still be lying."""
    for header in folder.glob("*/header.bin"):
        saved, vector_bytes = _GRAPH_HEADER.unpack_from(header.read_bytes())
        for name, used in (("data_level0.bin", saved * vector_bytes), ("length.bin", saved * 4)):
            path = header.with_name(name)
            if (spare := path.stat().st_size - used) > 0:
                with path.open("r+b") as file:
                    file.seek(used)
                    file.write(bytes(spare))


@functools.cache
def chroma_folder(home: Path) -> ChromaFolder:
    """One for each folder in a process: Chroma shares its state between clients, so one alone could not reopen it."""
    return ChromaFolder(home)


@functools.cache
def import_chroma() -> ModuleType:
    """Chroma would read any `.env`, and fail on one that PowerShell wrote. It has no switch for that."""
    from unittest.mock import patch

    from pydantic_settings import BaseSettings

    class WithoutEnvFile(BaseSettings):
        def __init__(self, **values: Any) -> None:
            super().__init__(_env_file=None, **values)

    with _importing, patch("pydantic_settings.BaseSettings", WithoutEnvFile):
        return import_module("chromadb")


def ascii_spelling(folder: Path) -> Path:
    """Windows' short name for a folder that exists, where it needs and has one. Otherwise the folder as it is.

    There Chroma silently fails to save its graph under a path that is not ASCII, such as a Korean user's home.
    """
    if sys.platform == "win32" and not str(folder).isascii():
        short = ctypes.create_unicode_buffer(_LONGEST_PATH)
        if ctypes.windll.kernel32.GetShortPathNameW(str(folder), short, _LONGEST_PATH):
            return Path(short.value)
    return folder
