"""Parses the command line, runs one command, and turns any failure into one line and an exit status."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from pipeline.cli.output import tell
from pipeline.errors import GlassragError

INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"{self.prog}: {message}. See `{self.prog} --help`.")
        sys.exit(2)


def main() -> NoReturn:
    gc.set_threshold(50_000)  # at the default of 700, collecting during the imports adds a tenth to a cold `ask`
    if not sys.warnoptions:
        # They are for developers. A library's own filter can be lost while another thread imports, so set it first.
        warnings.simplefilter("ignore")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = run(sys.argv[1:])
    # Everything is saved by now. An ordinary exit would wait for model loading and slow pages that nobody needs.
    os._exit(status)


def run(words: Sequence[str]) -> int:
    try:
        return _dispatch(_parser().parse_args(words))
    except KeyboardInterrupt:
        tell("glassrag: interrupted.")
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        return 1
    except (GlassragError, OSError) as error:
        from pipeline.cli.advice import with_advice

        message = with_advice(error)
    except Exception as error:
        message = f"unexpected {type(error).__name__}: {error}"
    tell(f"glassrag: {' '.join(message.split())}")
    return 1


def _dispatch(arguments: argparse.Namespace) -> int:
    from pipeline.session import Session

    if arguments.alone:
        return arguments.run(arguments)
    with closing(Session()) as session:
        return arguments.run(arguments, session)


def _parser() -> argparse.ArgumentParser:
    # Imported here, so that Ctrl-C during the imports gives one line too.
    from pipeline.cli import (
        access_commands,
        across_commands,
        adding_commands,
        ask_command,
        backup_commands,
        check_command,
        compare_command,
        document_commands,
        eval_command,
        search_command,
        server_commands,
    )

    parser = _Parser(prog="glassrag", description="Ask your documents, fall back to the web, and see every step.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in (
        server_commands,
        ask_command,
        search_command,
        across_commands,
        check_command,
        compare_command,
        adding_commands,
        document_commands,
        backup_commands,
        eval_command,
        access_commands,
    ):
        module.register(commands)
    return parser
