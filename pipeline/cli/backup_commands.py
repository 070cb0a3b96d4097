"""`glassrag backup`, `restore` and `rebuild`."""

import argparse
from contextlib import closing
from pathlib import Path

from pipeline.cli.options import add_command, add_json, add_password, given_path
from pipeline.cli.output import tell
from pipeline.cli.progress import finish, reporter, telling_progress, wait_for_index
from pipeline.library import recovery, wording
from pipeline.notes import say
from pipeline.permissions import personal_homes
from pipeline.session import Session
from pipeline.settings import load_settings


def register(commands: argparse._SubParsersAction) -> None:
    backup = add_command(commands, "backup", _backup, "save the library and its chats", alone=True)
    backup.add_argument("file", type=given_path, metavar="FILE")
    backup.add_argument("--everyone", action="store_true", help="with every person's library and chats")
    restore = add_command(commands, "restore", _restore, "load a backup", alone=True)
    restore.add_argument("file", type=given_path, metavar="FILE")
    restore.add_argument("--replace", action="store_true", help="erase the documents and chats that are here now")
    purpose = "after the record was lost, add the stored originals again"
    rebuild = add_command(commands, "rebuild", _rebuild, purpose, alone=True)
    add_password(rebuild)
    add_json(rebuild)


def _backup(arguments: argparse.Namespace) -> int:
    from pipeline.library.backup import back_up_folder

    if unsound := back_up_folder(load_settings().home, arguments.file, arguments.everyone):
        tell(say(wording.unsound_originals(unsound)))
    tell(f"Saved the library and its chats to {arguments.file}.")
    if people := len(personal_homes(load_settings().home)):
        libraries = "1 person's library" if people == 1 else f"{people} people's libraries"
        tell(f"It holds {libraries} too." if arguments.everyone else f"It lacks {libraries}, which --everyone adds.")
    return 0


def _restore(arguments: argparse.Namespace) -> int:
    from pipeline.library.backup import restore

    if unsound := restore(load_settings().home, arguments.file, arguments.replace):
        tell(say(wording.unsound_originals(unsound)))
    with closing(Session()) as session:
        tell(f"Restored {say(wording.documents(len(session.library.documents())))} and the chats.")
        if strays := recovery.strays(session.library.database):
            files = f"{len(strays):,} stored file{'s' * (len(strays) > 1)}"
            tell(f"The backup lacks {files}, which `glassrag rebuild` adds.")
        _tell_of_damaged_records(session.settings.home)
        wait_for_index(session)
    return 0


def _rebuild(arguments: argparse.Namespace) -> int:
    recovery.make_usable(load_settings().home)
    with closing(Session()) as session:
        _tell_of_damaged_records(session.settings.home)
        with telling_progress(session):
            offers = recovery.offers(session.library.database, arguments.password)
            results = session.library.take(offers, reporter(arguments))
        tell(say(recovery.LOST_LABELS) if results else "No stored original is without its document.")
        return finish(results, session)


def _tell_of_damaged_records(home: Path) -> None:
    if damaged := recovery.damaged_records(home):
        tell(wording.set_aside(damaged[0]))
