"""The child process of `isolation`: pickled requests on standard input, pickled replies on standard output."""

import contextlib
import ctypes
import gc
import os
import pickle
import signal
import sys
import tempfile
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from pipeline.errors import ReadError
from pipeline.readers.isolation import OUT_OF_MEMORY
from pipeline.readers.source import Source

_PR_SET_PDEATHSIG = 1


def serve() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # works even while a parser hangs in native code
        with contextlib.suppress(OSError):  # when memory runs out, the kernel ends this process and not the app
            Path("/proc/self/oom_score_adj").write_text("1000")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # parsers make many small objects and few cycles
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a parser prints must not reach the replies
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()

    def reply(kind: str, value: object = None) -> None:
        pickle.dump((kind, value), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    while True:
        function, path, password, encoding, scratch, arguments = requests.get()
        tempfile.tempdir = scratch and str(scratch)
        try:
            reply("done", function(Source(path, password, lambda: reply("progress"), encoding=encoding), *arguments))
        except ReadError as error:
            reply("done", error)
        except MemoryError:
            reply("failed", OUT_OF_MEMORY)


def _listen(requests: SimpleQueue[Any]) -> None:
    """Ends the process once the parent's end of the pipe closes, even in the middle of a file."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
