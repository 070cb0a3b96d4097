"""Keeps the library up with its followed folders while the app runs.

The system's reports only say where to look. What has changed is told by each file's size and times, against those in
the record, so nothing is read twice and a lost report costs only time.
"""

import logging
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue

from filelock import Timeout
from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from pipeline.errors import GlassragError
from pipeline.library.adding import failures
from pipeline.library.following import folders, syncing
from pipeline.library.following.waiting import Waiting
from pipeline.library.library import Library
from pipeline.library.records import OnRemoval, Result

STEP_SECONDS = 1.0
SCAN_SECONDS = 20.0  # network drives and linked folders report nothing, so every folder is also listed this often
SCAN_SHARE = 0.02  # of one core; a folder that takes longer to list is listed less often
RETRY_SECONDS = 60.0
ERASE_SECONDS = 600.0  # erasing rewrites the whole record, which is too much for each time that a file is saved

_REPORTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileClosedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]
_TELLS_OF_CLOSING = sys.platform == "linux"


class _Stopped(Exception):
    pass


@dataclass
class _Folder:
    """`identity` is another once the folder has been replaced or its drive mounted, and None while it is missing."""

    identity: tuple[int, int] | None
    watch: ObservedWatch | None
    scan_at: float = float("-inf")


class Watcher(events.FileSystemEventHandler):
    """`library` gives the present one, which a setting may replace. `on_removal` runs as a document is removed."""

    def __init__(self, library: Callable[[], Library], on_removal: OnRemoval | None, stopping: threading.Event) -> None:
        self._library, self._on_removal, self._stopping = library, on_removal, stopping
        self._observer = Observer()
        self._reports: SimpleQueue[events.FileSystemEvent] = SimpleQueue()
        self._folders: dict[Path, _Folder] = {}
        self._waiting = Waiting()
        self._left_out: dict[Path, tuple[str | None, float]] = {}  # with which stamp, and until when
        self._erase_at = float("inf")

    def run(self) -> None:
        """Until `stopping` is set."""
        self._observer.start()
        pause = 0.0
        try:
            while not self._stopping.wait(pause):
                pause = SCAN_SECONDS
                try:
                    self.step(time.monotonic())
                    pause = STEP_SECONDS
                except (GlassragError, _Stopped):  # the page says what is wrong with the library
                    pass
                except Exception:  # nobody else would hear of it, and watching must go on
                    logging.getLogger(__name__).exception("Watching the folders failed")
        finally:
            self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._reports.put(event)

    def step(self, now: float) -> list[Result]:
        """Notes what has changed, and takes in what has come to rest."""
        library = self._library()
        reported = self._reported()
        self._follow(library.synced_folders())
        self._look_at(library, reported, now)
        for path, folder in self._folders.items():
            if folder.scan_at <= now:
                began = time.thread_time()
                self._look_at(library, [path], now)
                folder.scan_at = now + max(SCAN_SECONDS, (time.thread_time() - began) / SCAN_SHARE)
        results = []
        if ready := self._waiting.ready(now):
            with suppress(Timeout), syncing.alone(library.database, wait=False):
                results = self._take(library, ready, now)
        if results:
            is_urgent = any(each.status == "removed" for each in results)
            self._erase_at = min(self._erase_at, now + (0 if is_urgent else ERASE_SECONDS))
        if self._erase_at <= now:
            library.tidy()
            self._erase_at = float("inf")
        return results

    def _reported(self) -> set[Path]:
        places = set()
        for _ in range(self._reports.qsize()):
            report = self._reports.get()
            source, *target = (Path(os.fsdecode(each)) for each in (report.src_path, report.dest_path) if each)
            places |= {source, *target}
            if source in self._folders:  # a new folder in its place may get the same identity
                self._folders[source].identity = None
            if report.event_type == "modified" and _TELLS_OF_CLOSING:
                self._waiting.being_written.add(source)
            elif report.event_type != "created" and source in self._waiting.being_written:
                self._waiting.being_written.remove(source)
                self._waiting.being_written.update(target)
        return places

    def _follow(self, followed: list[Path]) -> None:
        identities = {path: _identity(path) for path in followed}
        for path, folder in list(self._folders.items()):
            if path not in identities or identities[path] != folder.identity or (folder.watch and not folder.identity):
                del self._folders[path]
                if folder.watch:
                    self._observer.unschedule(folder.watch)
        for path in identities.keys() - self._folders.keys():
            self._folders[path] = folder = _Folder(identities[path], None)
            if folder.identity:
                with suppress(OSError):  # the system's limit on watches; the scans remain
                    folder.watch = self._observer.schedule(self, str(path), recursive=True, event_filter=_REPORTS)

    def _folder_of(self, place: Path) -> Path | None:
        return next((each for each in (place, *place.parents) if each in self._folders), None)

    def _look_at(self, library: Library, places: Iterable[Path], now: float) -> None:
        """Each place is a file or a folder, which may be gone."""
        finder = folders.Finder(library.database.home)
        for place in places:
            if folder := self._folder_of(place):
                present = {path: folders.stamp(path) for path in finder.documents_at(place, folder)}
                with library.database.reading() as connection:
                    known = folders.stamps_at(connection, place)
                    deleted = folders.deleted_among(connection, known.keys() - present.keys())
                    failed = failures.files_at(connection, place)
                for path, stamp in present.items():
                    last, until = self._left_out.get(path, (None, now))
                    if stamp != known.get(path) and not (stamp == last and now < until):
                        self._waiting.add(path, stamp, now)
                for path in {*map(Path, map(os.fsdecode, deleted)), *failed}:
                    if not os.path.lexists(path) and finder.is_there(self._folder_of(path) or folder):
                        self._waiting.add(path, None, now)

    def _take(self, library: Library, ready: dict[Path, str | None], now: float) -> list[Result]:
        self._waiting.forget(ready)
        within = {path: folder for path in ready if (folder := self._folder_of(path))}
        offers = [
            replace(folders.offer_in(folder, path), by_sync=True, by_watcher=True, stamp=ready[path])
            for path, folder in sorted(within.items())
            if ready[path]
        ]
        gone = [path for path in within if not ready[path]]

        def deleted(connection: sqlite3.Connection) -> list[bytes]:
            is_there = folders.Finder(library.database.home).is_there
            files = folders.deleted_among(connection, gone)
            return [each for each in files if is_there(within[Path(os.fsdecode(each))])]

        results = library.keep_up(offers, deleted, "watcher", {}, self._on_removal, self._heed_stop)
        with library.database.writing() as connection:
            for folder in {within[path] for path in gone}:
                failures.forget_deleted(connection, folder)
            for path in within:
                self._left_out.pop(path, None)
            for offer, result in zip(offers, results, strict=False):
                path = Path(os.fsdecode(offer.address or b""))
                if folders.stamps_at(connection, path).get(path) != offer.stamp:
                    self._left_out[path] = offer.stamp, now + RETRY_SECONDS if result.may_pass else float("inf")
        return results

    def _heed_stop(self, _result: Result) -> None:
        if self._stopping.is_set():
            raise _Stopped


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
