"""The options that several commands take, and their values."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import cast

from pipeline.api.inputs import checked_scope
from pipeline.library.labels import TRUSTS
from pipeline.library.records import Labels
from pipeline.records import Scope
from pipeline.session import Session

USUAL_APP = "http://localhost:8501"


def add_command(
    commands: argparse._SubParsersAction, name: str, run: Callable[..., int], purpose: str, *, alone: bool = False
) -> argparse.ArgumentParser:
    """One that runs `alone` is given no session, since it must work where the library does not open."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(run=run, alone=alone)
    return parser


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON object a line")


def add_password(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--password", help="opens protected files, and is not stored")


def add_keep_quotations(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep-quotations", action="store_true", help="leave old chats as they are")


def add_scope(parser: argparse.ArgumentParser) -> None:
    for name in ("collection", "document"):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="NAME", help=f"only this {name}; repeatable"
        )


def scope_of(arguments: argparse.Namespace, session: Session) -> Scope:
    return checked_scope(session, arguments.collection, arguments.document)


def add_labels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust", choices=TRUSTS)
    parser.add_argument("--date", metavar="YYYY-MM-DD")
    parser.add_argument("--valid-until", metavar="YYYY-MM-DD", help="the last day on which it is answered from")
    parser.add_argument("--collection", metavar="NAME")
    parser.add_argument("--encoding", metavar="NAME", help="of text that is not Unicode, such as cp949, or auto")


def labels_of(arguments: argparse.Namespace) -> Labels:
    given = {key: getattr(arguments, key) for key in Labels.__annotations__}
    return cast(Labels, {key: value for key, value in given.items() if value is not None})


def given_path(typed: str) -> Path:
    if not typed:  # an unset shell variable must not come to mean the working folder
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(typed).expanduser()
