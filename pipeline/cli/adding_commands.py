"""`glassrag add`, `sync`, `unfollow` and `index`."""

import argparse
from pathlib import Path

from pipeline.cli.options import (
    add_command,
    add_json,
    add_keep_quotations,
    add_labels,
    add_password,
    given_path,
    labels_of,
)
from pipeline.cli.output import tell
from pipeline.cli.progress import finish, reporter, telling_progress, wait_for_index
from pipeline.errors import LibraryError
from pipeline.library import wording
from pipeline.library.adding.jobs import answers_quoting_removed
from pipeline.session import Session
from pipeline.web.fetching import checked_address


def register(commands: argparse._SubParsersAction) -> None:
    add = add_command(commands, "add", _add, "add files, folders and web addresses, and wait until they are indexed")
    add.add_argument("paths", nargs="+", type=_path_or_address, metavar="PATH")
    purpose = "take in a folder's new, changed and deleted files; the app then watches it"
    sync = add_command(commands, "sync", _sync, purpose)
    sync.add_argument("folder", type=given_path, metavar="FOLDER")
    add_keep_quotations(sync)
    for parser in (add, sync):
        add_labels(parser)
        add_password(parser)
        add_json(parser)
    purpose = "take a folder off the list of synced ones; its documents stay"
    add_command(commands, "unfollow", _unfollow, purpose).add_argument("folder", type=given_path, metavar="FOLDER")
    add_command(commands, "index", _index, "finish any indexing that is left")


def _add(arguments: argparse.Namespace, session: Session) -> int:
    labels, report = labels_of(arguments), reporter(arguments)
    addresses = [checked_address(each, session.settings) for each in arguments.paths if isinstance(each, str)]
    paths = [each for each in arguments.paths if isinstance(each, Path)]
    with telling_progress(session):
        results = session.library.add(paths, labels, arguments.password, report, arguments.encoding)
        for address in dict.fromkeys(addresses):
            results.append(session.add_address(address, labels, arguments.password, arguments.encoding))
            report(results[-1])
    if not results:
        raise LibraryError("There are no files there to add.")
    return finish(results, session)


def _sync(arguments: argparse.Namespace, session: Session) -> int:
    before = session.library.documents()
    with telling_progress(session):
        results = session.sync(
            arguments.folder,
            labels_of(arguments),
            arguments.password,
            reporter(arguments),
            keep_quotations=arguments.keep_quotations,
            encoding=arguments.encoding,
        )
    if answers := answers_quoting_removed(session.library, before, results):
        tell(wording.quotations(answers, arguments.keep_quotations))
    return finish(results, session)


def _unfollow(arguments: argparse.Namespace, session: Session) -> int:
    session.library.unfollow(arguments.folder)
    tell(f"{arguments.folder} is no longer listed as synced. Its documents stay.")
    return 0


def _index(_arguments: argparse.Namespace, session: Session) -> int:
    session.library.retry_outdated()
    session.library.warm_up()
    wait_for_index(session)
    for each in session.library.documents():
        if each.outdated:
            tell(f"{each.name}: {each.outdated}")
    tell(f"{wording.indexing(session.library.index_progress())}.")
    return 0


def _path_or_address(typed: str) -> Path | str:
    return typed if typed.lower().startswith(("http://", "https://")) else given_path(typed)
