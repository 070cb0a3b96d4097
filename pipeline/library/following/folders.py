"""Finds the files in folders, and tells a deleted file from one on a drive that is not there."""

import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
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
        return _summed_up([offer_in(folder, each) for each in found])
    return [_offer(path.parent.resolve() / path.name, path.name)]


def offer_in(folder: Path, file: Path) -> Incoming:
    return _offer(file, file.relative_to(folder).as_posix())


class Finder:
    """Finds what `offers` would, in a part of a folder. It remembers what it has seen, so use one for one look."""

    def __init__(self, home: Path) -> None:
        self._home = home.resolve()
        self._is_skipped = cache(self._skips)
        self.is_there = cache(self._is_there)

    def documents_at(self, place: Path, folder: Path) -> Iterator[Path]:
        """The file itself, or those below it. What no reader takes is mostly an editor's or a browser's scratch."""
        way = [each for each in (place, *place.parents) if folder in each.parents]
        if not any(map(self._is_skipped, way)):
            found = _walk(place, self._home, {folder} if way else set()) if os.path.isdir(place) else [place]  # noqa: PTH112
            yield from (each for each in found if is_supported(each.name) and os.path.isfile(each))  # noqa: PTH113

    def _is_there(self, folder: Path) -> bool:
        """A folder without a document may be the mount point of a drive that is not connected."""
        return any(self.documents_at(folder, folder))

    def _skips(self, path: Path) -> bool:
        try:
            is_private = path == self._home or _links_into(path, self._home)
            return is_clutter(path.name) or is_private or is_tool_folder(os.listdir(path))  # noqa: PTH208
        except OSError:  # a file
            return False


def stamp(file: Path) -> str | None:
    """It differs once the file has been written to. None if there is no file."""
    try:
        status = file.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamps_at(connection: sqlite3.Connection, place: Path) -> dict[Path, str]:
    """As the file itself, or those below the folder, were last taken in."""
    select = "SELECT address, stamp FROM sources WHERE stamp NOT NULL AND (address = ? OR address BETWEEN ? AND ?)"
    rows = connection.execute(select, [os.fsencode(place), *addresses_below(place)])
    return {Path(os.fsdecode(address)): stamp for address, stamp in rows}


def addresses_below(folder: Path) -> tuple[bytes, bytes]:
    """Bounds for SQL's BETWEEN."""
    prefix = os.fsencode(folder).rstrip(os.fsencode(os.sep)) + os.fsencode(os.sep)
    return prefix, prefix + b"\xff" * 4


def mount_point(file: Path) -> bytes:
    folder = file.parent.resolve()
    return os.fsencode(next(filter(os.path.ismount, [folder, *folder.parents]), folder.anchor))


def deleted_files(connection: sqlite3.Connection, folder: Path, *, unwatched: bool = False) -> list[bytes]:
    """`unwatched` gives only those that the watcher leaves to a sync."""
    rows = connection.execute(
        "SELECT * FROM sources WHERE kind = 'file' AND address BETWEEN ? AND ? AND (stamp IS NULL OR NOT ?)",
        [*addresses_below(folder), unwatched],
    )
    deleted = [row["address"] for row in rows if is_deleted(row)]
    return deleted if os.path.isdir(folder) else []  # noqa: PTH112 (it may have gone since it was listed)


def deleted_among(connection: sqlite3.Connection, files: Iterable[Path]) -> list[bytes]:
    select = "SELECT * FROM sources WHERE address = ? AND stamp NOT NULL"
    return [
        row["address"] for each in files for row in connection.execute(select, [os.fsencode(each)]) if is_deleted(row)
    ]


def is_deleted(source: sqlite3.Row) -> bool:
    path, mount = Path(os.fsdecode(source["address"])), source["mount"]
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
        if not is_clutter(name) and not _links_into(folder / name, home):
            yield from _walk(folder / name, home, above | {real}) if is_folder else [folder / name]


def _links_into(path: Path, home: Path) -> bool:
    """Whoever can write to a shared folder could otherwise have the token, or a private original, shared with them."""
    return os.path.islink(path) and Path(os.path.realpath(path)).is_relative_to(home)  # noqa: PTH114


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
