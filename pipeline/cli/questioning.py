"""What `ask` and `search` share: their options, batch files, and loading the models early."""

import argparse
import json
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipeline.cli.options import add_json, add_scope
from pipeline.cli.output import show_json, tell
from pipeline.errors import GlassragError, QuestionError
from pipeline.notes import say
from pipeline.session import Session

Line = dict[str, Any]

PROGRESS_SECONDS = 2.0
INDEXING_SECONDS = 10.0  # for an index that is behind, as after a change of model


def add_options(parser: argparse.ArgumentParser, subject: str, line: str) -> None:
    given = parser.add_mutually_exclusive_group(required=True)
    given.add_argument("query", nargs="?", metavar=subject)
    given.add_argument("--batch", metavar="FILE", help=f"JSON Lines of {line}; - reads standard input")
    add_json(parser)
    add_scope(parser)


def warm_up(session: Session, *, one_question: bool = False) -> None:
    """Starts loading the models, to overlap with the imports of LangGraph and Chroma, and reports a first download.

    Those two imports stay on the calling thread: they hold the GIL, and share packages that two threads cannot safely
    import at once.
    """
    loaded = threading.Event()

    def load() -> None:
        with suppress(Exception):  # the step that needs the model meets the same error, and reports it
            session.load_models()
        loaded.set()

    def report() -> None:
        last = ""
        while not loaded.wait(PROGRESS_SECONDS):
            if progress := session.model_progress:
                line = say(progress.message) + ("" if progress.fraction is None else f" {progress.fraction:.0%}")
                if line != last:
                    tell(last := line)

    for work in (load, report):
        threading.Thread(target=work, daemon=True).start()
    with suppress(GlassragError):  # the search says so if it has to do without vectors
        if not session.library.catch_up(INDEXING_SECONDS):
            tell("Indexing is unfinished, so some passages are found by keyword only. `glassrag index` completes it.")
    if not one_question:
        session.library.warm_up()


def batch_lines(file: str) -> list[str]:
    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        return data.decode(json.detect_encoding(data)).split("\n")
    except OSError as error:
        raise QuestionError(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise QuestionError(f"{file} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error


def run_batch(lines: list[str], reply: Callable[[Line], Line], empty: Callable[[str], Line], key: str = "query") -> int:
    """Prints a line for each line given. One that fails gets `empty(message)` with "error", and the status is 1."""
    status = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            result = reply(_parsed(line, key))
        except GlassragError as error:
            result = empty(str(error)) | {"error": str(error)}
        if "error" in result:
            tell(f"glassrag: line {number}: {result['error']}")
            status = 1
        show_json(result)
    return status


def _parsed(line: str, key: str) -> Line:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise QuestionError(f"The line is not JSON: {error}.") from error
    if not isinstance(value, dict) or not isinstance(value.get(key), str):
        raise QuestionError(f'The line must be an object whose "{key}" is a string.')
    return value
