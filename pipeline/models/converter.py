"""Runs `convert` in a process of its own, so that the app never holds torch or the full-size weights in memory.

However either process ends, the other removes the half-made files.
"""

import os
import shutil
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from pipeline.errors import ModelError
from pipeline.models import downloads
from pipeline.models.specs import ModelSpec, spec_of
from pipeline.notes import note

POLL_SECONDS = 0.3


def convert_in_child(spec: ModelSpec, folder: Path, meanwhile: Callable[[], None]) -> None:
    """The caller holds the folder's lock. The folder appears whole or not at all."""
    _tidy(spec, folder)
    shutil.rmtree(folder, ignore_errors=True)
    draft = Path(f"{folder}.draft-{uuid.uuid4().hex[:8]}")
    draft.mkdir()
    try:
        status, said = _run([spec.kind, spec.name, str(draft), str(os.getpid())], meanwhile)
        if status:
            raise ModelError(
                note(
                    "The model {name} could not be downloaded or loaded ({cause}). "
                    "Check its name and your internet connection, then try again. It is needed only once.",
                    name=spec.name,
                    cause=said.strip().rpartition("\n")[2].rstrip(".") or note("exit status {status}", status=status),
                )
            )
        draft.rename(folder)
    finally:
        _tidy(spec, folder)


def _tidy(spec: ModelSpec, folder: Path) -> None:
    downloads.remove_abandoned(spec.name)
    for draft in folder.parent.glob(f"{folder.name}.draft*"):
        shutil.rmtree(draft, ignore_errors=True)


def _run(arguments: list[str], meanwhile: Callable[[], None]) -> tuple[int, str]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        errors="replace",
        env={"HF_HUB_DISABLE_XET": "1", **os.environ},  # plain HTTP has a time-out, and the Xet transport can stall
        start_new_session=True,  # so that it outlives a closed terminal for long enough to tidy up
    ) as child:
        try:
            while True:
                meanwhile()
                with suppress(subprocess.TimeoutExpired):
                    said, _ = child.communicate(timeout=POLL_SECONDS)
                    return child.returncode, said
        finally:
            child.kill()


def _end_with(parent: int, draft: Path) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(POLL_SECONDS)
    downloads.remove_own()
    shutil.rmtree(draft, ignore_errors=True)
    os._exit(1)


def _main(kind: Any, name: str, draft: str, parent: str) -> None:
    threading.Thread(target=_end_with, args=(int(parent), Path(draft)), daemon=True).start()
    try:
        from pipeline.models.convert import convert

        convert(spec_of(kind, name), Path(draft))
    except Exception as error:
        print(str(error).strip().split("\n")[0][:200] or type(error).__name__, flush=True)
        os._exit(1)  # an ordinary exit would wait for any other file that is being downloaded


if __name__ == "__main__":
    _main(*sys.argv[1:])
