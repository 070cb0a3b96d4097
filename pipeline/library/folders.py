"""Finds the files in folders, and tells a deleted file from one on a drive that is not there."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pipeline.library.names import clean_name
from pipeline.library.records import Incoming
from pipeline.notes import note, say
from pipeline.permissions import check_may_name_paths
from pipeline.readers.clutter import is_clutter, is_tool_folder
from pipeline.readers.formats import is_supported, unsupported_files


def offers(path: Path, home: Path) -> list[Incoming]:
    """The file itself, or the files below the folder. What cannot be listed is offered too, to fail with a reason."""
    check_may_name_paths(home)
    path = path.expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        folder = path.resolve()
        found = _walk(folder, home.resolve(), set())
        return _summed_up([_offer(each, each.relative_to(folder).as_posix()) for each in found])
    return [_offer(path.parent.resolve() / path.name, path.name)]


def addresses_below(folder: Path) -> tuple[bytes, bytes]:
    """Bounds for SQL's BETWEEN."""
    prefix = os.fsencode(folder).rstrip(os.fsencode(os.sep)) + os.fsencode(os.sep)
    return prefix, prefix + b"\xff" * 4


def mount_point(file: Path) -> bytes:
    folder = file.parent.resolve()
    return os.fsencode(next(filter(os.path.ismount, [folder, *folder.parents]), folder.anchor))


def deleted_files(connection: sqlite3.Connection, folder: Path) -> list[bytes]:
    rows = connection.execute(
        "SELECT address, mount FROM sources WHERE kind = 'file' AND address BETWEEN ? AND ?", addresses_below(folder)
    )
    deleted = [row["address"] for row in rows if _is_deleted(Path(os.fsdecode(row["address"])), row["mount"])]
    return deleted if os.path.isdir(folder) else []  # noqa: PTH112 (it may have gone since it was listed)


def _is_deleted(path: Path, mount: bytes) -> bool:
    try:
        return stat.S_ISDIR(path.lstat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        links_to_nowhere = any(os.path.islink(each) and not os.path.exists(each) for each in path.parents)  # noqa: PTH110, PTH114
        return os.path.ismount(mount) and not links_to_nowhere
    except OSError:
        return False


def _walk(folder: Path, home: Path, above: set[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real == home or real in above:
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry.name, os.path.isdir(entry)) for entry in listing)  # noqa: PTH112
    except OSError:
        yield folder
        return
    if above and is_tool_folder([name for name, _ in entries]):
        return
    for name, is_folder in entries:
        if not is_clutter(name):
            yield from _walk(folder / name, home, above | {real}) if is_folder else [folder / name]


def _summed_up(found: list[Incoming]) -> list[Incoming]:
    """Several files of kinds that no reader takes fail as one."""
    others = [each for each in found if not is_supported(each.name) and not os.path.isdir(each.address or "")]  # noqa: PTH112
    if len(others) < 2:
        return found
    names = dict.fromkeys(each.name for each in others)
    problem = note("They were left out. Among them: {names}.", names=", ".join(islice(names, 3)))
    summary = replace(others[0], name=say(unsupported_files(names)), problem=problem)
    return [*(each for each in found if each.name not in names), summary]


def _offer(path: Path, name: str) -> Incoming:
    return Incoming("file", clean_name(name), path, os.fsencode(path))
