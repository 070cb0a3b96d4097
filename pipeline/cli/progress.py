"""What a command tells while files are taken in and indexed."""

import argparse
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pipeline.api.outputs import result_of
from pipeline.cli.output import show_either, tell
from pipeline.errors import GlassragError, LibraryError
from pipeline.library import wording
from pipeline.library.records import Result
from pipeline.notes import say
from pipeline.session import Session

PROGRESS_SECONDS = 3


def reporter(arguments: argparse.Namespace) -> Callable[[Result], None]:
    def report(result: Result) -> None:
        advice = f" Give it with --{result.needs}." if result.needs in ("password", "encoding") else ""
        message = result.message + advice
        line = f"{result.status:9} {result.name}{message and ': '}{message}"
        if result.status == "failed" and not arguments.json:
            tell(line)
        else:
            show_either(arguments.json, result_of(result), line)

    return report


def finish(results: list[Result], session: Session) -> int:
    if any(each.status != "failed" for each in results):
        wait_for_index(session)
    if len(results) > 1:
        tell(f"{wording.summary(results)}.")
    return int(any(each.status == "failed" for each in results))


def wait_for_index(session: Session) -> None:
    try:
        with telling_progress(session):
            session.library.wait_until_indexed()
    except GlassragError as error:
        raise LibraryError(f"The text is stored, but indexing is not finished. {error}") from error


@contextmanager
def telling_progress(session: Session) -> Iterator[None]:
    done = threading.Event()

    def keep_telling() -> None:
        last = ""
        with suppress(GlassragError):  # the command meets the same error, and reports it
            while not done.wait(PROGRESS_SECONDS):
                download, progress = session.model_progress, session.library.index_progress()
                line = say(download.message) if download else progress.stage and wording.indexing(progress)
                if line and line != last:
                    tell(last := line)

    teller = threading.Thread(target=keep_telling, daemon=True)
    teller.start()
    try:
        yield
    finally:
        done.set()
        teller.join()
