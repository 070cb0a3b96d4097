"""The library, as the rest of Glassrag sees it: `view` reads it, `searching` searches it, and this changes it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pipeline.errors import LibraryError
from pipeline.library import catalog, erasure, removal
from pipeline.library import labels as labelling
from pipeline.library.adding import pages
from pipeline.library.following import folder_labels, folders, syncing
from pipeline.library.history import Cause
from pipeline.library.indexing import rereading
from pipeline.library.names import clean_name
from pipeline.library.records import Clash, Incoming, Labels, OnRemoval, Result
from pipeline.library.searching import SearchableLibrary
from pipeline.library.sharing import shares
from pipeline.models.protocols import Embedder
from pipeline.notes import Worded, note
from pipeline.permissions import NotAllowed, owner_of
from pipeline.readers.text.decoding import known_encoding
from pipeline.records import Passage, WebPage
from pipeline.settings import Settings
from pipeline.storage.database import Database

Report = Callable[[Result], None]


def _unheard(_result: Result) -> None:
    pass


class Library(SearchableLibrary):
    """Safe to share between threads, and to open from several processes.

    Adding returns once the text is stored and found by keyword. Vectors follow in the background: `wait_until_indexed`.
    `on_change` is called after each change that people who share its documents must follow.
    """

    def __init__(
        self, settings: Settings, database: Database, embedder: Embedder, on_change: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(settings, database, embedder)
        self._on_change = on_change
        self.quota = settings.quota if owner_of(self.database.home) else None  # in MB
        erasure.recover(database)

    def add(
        self,
        paths: Iterable[Path],
        labels: Labels | None = None,
        password: str | None = None,
        report: Report = _unheard,
        encoding: str | None = None,
    ) -> list[Result]:
        """Files and folders. A bad file fails alone. `report` hears of each file as soon as it is stored.

        `encoding` is for text that is not Unicode, and is remembered. "auto" goes back to a guess.
        """
        checked, encoding = labelling.checked(labels or {}), encoding and known_encoding(encoding)
        offers = {offer.address: offer for path in paths for offer in folders.offers(path, self.database.home)}
        return self.take(
            [replace(offer, labels=checked, password=password, encoding=encoding) for offer in offers.values()], report
        )

    def add_upload(
        self,
        name: str,
        data: bytes,
        labels: Labels | None = None,
        password: str | None = None,
        clash: Clash = "ask",
        encoding: str | None = None,
    ) -> Result:
        """`clash` says what to do when a different document has this name."""
        offer = Incoming("upload", clean_name(name), data, None, labelling.checked(labels or {}), password, clash)
        return self.take([replace(offer, encoding=encoding and known_encoding(encoding))])[0]

    def add_page(self, page: WebPage) -> Result:
        """At low trust and with the page's own date. Saving the same address again is an update."""
        return self.take([pages.offer_of(page)])[0]

    def take(self, offers: Sequence[Incoming], report: Report = _unheard) -> list[Result]:
        """A result for each offer, in order."""
        results = self._take(offers, report)
        self.tidy()
        return results

    def preview(self, offer: Incoming) -> tuple[list[Passage], list[Worded]]:
        """The passages and warnings that a file would give. Nothing is stored. Raises ReadError."""
        from pipeline.library.adding.preview import preview  # imports the readers

        return preview(offer, self.database.home, self._embedder.count_tokens, self._indexer.passage_size)

    def sync(
        self,
        folder: Path,
        labels: Labels | None = None,
        password: str | None = None,
        report: Report = _unheard,
        on_removal: OnRemoval | None = None,
        encoding: str | None = None,
    ) -> list[Result]:
        """Follows the folder's new, changed and deleted files. `labels` also go to the files that come later."""
        checked, encoding = labelling.checked(labels or {}), encoding and known_encoding(encoding)
        folder = folder.expanduser().resolve()
        found = [offer for offer in folders.offers(folder, self.database.home) if offer.content != folder]
        if not found:
            raise LibraryError(
                note(
                    "{folder} is missing, empty or not a folder. Nothing was removed, "
                    "in case its drive is not connected. Remove any documents that should go.",
                    folder=clean_name(str(folder)),
                )
            )
        offers = [replace(offer, labels=checked, password=password, by_sync=True, encoding=encoding) for offer in found]
        with self.database.writing() as connection:
            folder_labels.follow(connection, folder, checked)
        with syncing.alone(self.database):
            results = self.keep_up(
                offers, partial(folders.deleted_files, folder=folder), "sync", checked, on_removal, report
            )
        with self.database.writing() as connection:
            syncing.finish(connection, folder, offers, on_removal)
        self.tidy()
        return results

    def keep_up(
        self,
        offers: Sequence[Incoming],
        deleted: syncing.Deleted,
        cause: Cause,
        labels: Labels,
        on_removal: OnRemoval | None,
        report: Report,
    ) -> list[Result]:
        """A result for each offer, then those of deleted files. What it deletes is not erased until `tidy`."""
        # An added file is reported last, if it may yet turn out to be a renamed one.
        unsure = ["added"] if syncing.may_find_renames(self.database, deleted) else []
        taken = self._take(offers, lambda result: None if result.status in unsure else report(result))
        results, gone = syncing.settle_deleted(self.database, deleted, taken, cause, labels, on_removal)
        for result in [now for before, now in zip(taken, results, strict=True) if before.status in unsure] + gone:
            report(result)
        self.tidy(erase=False)
        return results + gone

    def unfollow(self, folder: Path) -> None:
        """Takes it off the list of synced folders. Its documents stay."""
        addresses = [os.fsencode(each) for each in (folder, folder.expanduser().resolve())]
        with self.database.writing() as connection:
            if not connection.execute("DELETE FROM synced_folders WHERE address IN (?, ?)", addresses).rowcount:
                raise LibraryError(note("{folder} is not a synced folder.", folder=clean_name(str(folder))))

    def edit(self, names: Sequence[str], labels: Labels) -> None:
        checked = labelling.checked(labels)
        with self.database.writing() as connection:
            shares.check_collection(connection, checked.get("collection"))
            for name in names:
                labelling.apply(connection, shares.own_document_id(connection, name), checked)
        self._on_change()

    def read_as(self, name: str, encoding: str) -> None:
        """Reads its stored original again in this encoding, and remembers that. "auto" goes back to a guess."""
        with self.database.reading() as connection:
            document_id = shares.own_document_id(connection, name)
        rereading.read_as(self.database, self._embedder.count_tokens, document_id, known_encoding(encoding))
        self.tidy()

    def remove(self, *names: str, on_removal: OnRemoval | None = None) -> None:
        """Erases all or none, much sooner than one by one. `on_removal` runs for each, in the same transaction."""
        with self.database.writing() as connection:
            for document_id in {shares.own_document_id(connection, name) for name in names}:
                removal.remove_for_good(connection, document_id, on_removal)
        self.tidy()

    def set_never_web(self, collection: str, never_web: bool) -> None:
        if not (name := labelling.collection_name(collection)):
            raise LibraryError(note("A collection needs a name."))
        with self.database.writing() as connection:
            name = labelling.known_collection(connection, name)
            connection.execute("DELETE FROM webless_collections WHERE name = ?", [name])
            if never_web:
                connection.execute("INSERT INTO webless_collections VALUES (?)", [name])
            elif catalog.webless_collection(connection, {"collections": [name]}, ()):
                raise shares.read_only(name)
        self._on_change()

    def share(self, collection: str, add: Iterable[str] = (), remove: Iterable[str] | None = ()) -> str:
        """Changes who may read it, by people's ids or EVERYONE. None removes all before. Returns its stored name."""
        if owner_of(self.database.home):
            raise NotAllowed(note("Only the operator can share a collection."))
        with self.database.writing() as connection:
            name = shares.change(connection, collection, set(add), None if remove is None else set(remove))
        self._on_change()
        return name

    def stop_sharing_with(self, person: str) -> None:
        """For someone who is removed: if they came back, their old shares would otherwise hold again unnoticed."""
        with self.database.writing() as connection:
            connection.execute("DELETE FROM shares WHERE person = ?", [person])
        self._on_change()

    def clear_failures(self) -> None:
        with self.database.writing() as connection:
            connection.execute("DELETE FROM failures")

    def tidy(self, erase: bool = True) -> None:
        """After a change: passes it on to those who share it, erases what it deleted from the files, and indexes."""
        try:
            self._on_change()
            if erase:
                erasure.purge(self.database)
        finally:
            self._indexer.start()

    def _take(self, offers: Sequence[Incoming], report: Report) -> list[Result]:
        from pipeline.library.adding.intake import Intake  # the readers are of no use to a question

        with self.database.reading() as connection:
            for collection in {offer.labels.get("collection") for offer in offers}:
                shares.check_collection(connection, collection)
            offers = folder_labels.attach(connection, offers)
        results: list[Result] = []
        with erasure.workspace(self.database.home) as workspace:
            intake = Intake(self.database, self._embedder, workspace, self._indexer.passage_size, self.quota)
            for batch in intake.take(offers):
                if any(result.status in ("added", "updated") for result in batch):
                    self._indexer.start()
                results += batch
                for result in batch:
                    report(result)
        return results
