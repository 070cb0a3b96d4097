"""Runs parsers in child processes, so that one that hangs, swells or crashes fails only its own file."""

import contextlib
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import formats, limits
from pipeline.records import Extraction

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
_RETIRE_AFTER_SECONDS = 5  # a child that worked this long may be holding much memory
_START = "import sys; sys.path[:] = sys.argv[1:]; from pipeline.readers.child import serve; serve()"
OUT_OF_MEMORY = note(
    "Reading the file needs more than the limit of {limit:,} MB of memory. Split it into smaller files.",
    limit=limits.MAX_MEMORY_BYTES // limits.MEGABYTE,
)
_CRASHED = note("The parser crashed on this file, or ran out of memory. Save the file again, or split it.")

_idle: SimpleQueue["_Child"] = SimpleQueue()
_slots = threading.BoundedSemaphore(4)


def read_document(
    path: Path, name: str, password: str | None = None, encoding: str = "", scratch: Path | None = None
) -> Extraction:
    """`name`'s suffix picks the format. Raises ReadError, and never returns an empty text. Thread-safe.

    Temporary files hold the document's text, so they go to `scratch`, which the library clears even after a crash.
    """
    try:
        formats.check(path, name)
    except OSError as error:
        raise ReadError(note("The file cannot be opened: {cause}.", cause=error.strerror)) from error
    return run_isolated(formats.extract, path, password, name, encoding=encoding, scratch=scratch)


def run_isolated(
    function: Callable[..., Result],
    path: Path,
    password: str | None,
    *arguments: object,
    encoding: str = "",
    scratch: Path | None = None,
) -> Result:
    """Calls `function(Source, *arguments)` in a child. The function must be importable by name."""
    request = function, path.absolute(), password, encoding, scratch and scratch.absolute(), arguments
    with _slots:
        child = _take_child()
        started = time.monotonic()
        try:
            outcome = child.call(request)
        except BaseException:
            child.stop()
            raise
        if time.monotonic() - started < _RETIRE_AFTER_SECONDS:
            _idle.put(child)
        else:
            child.stop()
    if isinstance(outcome, ReadError):
        raise outcome
    return outcome


def keep_a_child_ready() -> None:
    """Spares the first file the wait for a process to start."""
    _idle.put(_take_child())


def _take_child() -> "_Child":
    with contextlib.suppress(Empty):
        while True:
            if (child := _idle.get_nowait()).process.poll() is None:
                return child
    return _Child()


class _Child:
    def __init__(self) -> None:
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=self._attend, name="reader", daemon=True).start()
        kind, started = self._replies.get()
        if kind != "started":
            raise ReadError(note("The file reader could not be started: {started}.", started=started))
        self.process: subprocess.Popen[bytes] = started

    def call(self, request: object) -> Any:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # a dead child is reported by `_attend`
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()
        # Polls are counted rather than the clock read, so that a laptop's sleep is not taken for a hang.
        silent_polls = 0
        while silent_polls * _POLL_SECONDS < limits.MAX_SILENT_SECONDS:
            try:
                kind, value = self._replies.get(timeout=_POLL_SECONDS)
            except Empty:
                silent_polls += 1
                self._check_memory()
                continue
            if kind == "done":
                return value
            if kind == "failed":
                raise ReadError(value)
            silent_polls = 0
        raise ReadError(
            note(
                "Reading made no progress for {seconds} seconds. The file may be damaged.",
                seconds=limits.MAX_SILENT_SECONDS,
            )
        )

    def stop(self) -> None:
        import psutil

        with contextlib.suppress(psutil.Error):
            for helper in psutil.Process(self.process.pid).children(recursive=True):
                helper.kill()
        self.process.kill()
        self.process.wait()

    def _check_memory(self) -> None:
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            # In a Windows virtual environment, python.exe is a launcher and the interpreter is its child.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            if sum(each.memory_info().rss for each in family) > limits.MAX_MEMORY_BYTES:
                raise ReadError(OUT_OF_MEMORY)

    def _attend(self) -> None:
        """Starts the child and passes on its replies. Linux ends a child with the thread that started it."""
        command = [sys.executable, "-c", _START, str(Path(__file__).parents[2]), *filter(None, sys.path)]
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        except OSError as error:
            self._replies.put(("failed", error.strerror))
            return
        self._replies.put(("started", process))
        assert process.stdout
        with contextlib.suppress(OSError), process:
            try:
                while True:
                    self._replies.put(pickle.load(process.stdout))
            except MemoryError:
                self._replies.put(("failed", OUT_OF_MEMORY))
            except (EOFError, pickle.UnpicklingError):
                self._replies.put(("failed", _CRASHED))
