"""Takes in the app's uploads on a thread of its own, so that no click or reload can interrupt them."""

import threading
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pipeline.errors import problem_of
from pipeline.library import recovery
from pipeline.library.adding import failures
from pipeline.library.errors import NoSuchDocument
from pipeline.library.library import Library
from pipeline.library.names import clean_name
from pipeline.library.records import Clash, Document, Incoming, Labels, Result
from pipeline.notes import Worded, note

_UNFINISHED = Worded(note("Glassrag was closed before it had read this file. Upload it again."))


@dataclass
class Upload:
    """`result` is None while it waits. The bytes are kept only as long as an answer from the user could help."""

    offer: Incoming
    result: Result | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def needs(self) -> str | None:
        return self.result.needs if self.result else None

    @property
    def is_expired(self) -> bool:
        return bool(self.result and self.result.expired)


@dataclass
class Sync:
    folder: Path
    results: list[Result] = field(default_factory=list)
    problem: Worded | None = None
    running: bool = True
    keeps_quotations: bool = False
    answers: int = 0  # that quoted the documents that it removed


class Jobs:
    """`uploads` and `sync` are what the page shows: the work under way, and the results of the latest."""

    def __init__(self) -> None:
        self.uploads: list[Upload] = []
        self.sync: Sync | None = None
        self._guard = threading.Lock()
        self._one_at_a_time = threading.Lock()

    @property
    def busy(self) -> bool:
        return any(each.result is None for each in self.uploads) or bool(self.sync and self.sync.running)

    @property
    def arriving(self) -> set[str]:
        """The names of the uploads that have not been read yet."""
        return {each.offer.name for each in self.uploads if each.result is None}

    def upload(self, library: Library, files: Iterable[tuple[str, bytes]], clash: Clash = "ask") -> None:
        self._queue(library, [Upload(Incoming("upload", clean_name(name), data, clash=clash)) for name, data in files])

    def recover(self, library: Library) -> None:
        """Adds the stored originals that belong to no document."""
        self._queue(library, [Upload(offer) for offer in recovery.offers(library.database)])

    def answer(
        self,
        library: Library,
        uploads: Sequence[Upload],
        clash: Clash | None,
        password: str | None,
        encoding: str | None = None,
    ) -> None:
        """Tries again with what the uploads needed."""
        with self._guard:
            asking = [each for each in uploads if each.needs]  # another tab may have answered already
            for each in asking:
                offer = replace(each.offer, clash=clash or each.offer.clash, password=password or each.offer.password)
                each.offer, each.result = replace(offer, encoding=encoding or offer.encoding), None
        self._start(library, asking)

    def dismiss(self, library: Library, uploads: Sequence[Upload]) -> None:
        with library.database.writing() as connection:
            for each in uploads:
                if each.needs == "choice":
                    failures.record(connection, each.offer, Result(each.offer.name, "unchanged"))
        with self._guard:
            keys = {each.key for each in uploads}
            self.uploads = [each for each in self.uploads if each.key not in keys]

    def settle_expiry(self, library: Library, upload: Upload, labels: Labels) -> None:
        """Answers the question about a replaced document's valid-until. With no labels, it stays expired."""
        if upload.result:
            with suppress(NoSuchDocument):  # removed meanwhile
                library.edit([upload.result.name], labels)
            message = Worded() if labels else upload.result.message
            upload.result = replace(upload.result, expired=False, message=message)

    def start_sync(self, library: Library, run: Callable[..., object], folder: Path, keeps_quotations: bool) -> None:
        """`run` is the session's `sync`."""
        self.sync = sync = Sync(folder, keeps_quotations=keeps_quotations)

        def follow() -> None:
            before = library.documents()
            run(folder, report=sync.results.append, keep_quotations=keeps_quotations)
            sync.answers = answers_quoting_removed(library, before, sync.results)

        def work() -> None:
            sync.problem = _problem_in(follow)
            sync.running = False

        threading.Thread(target=work, name="glassrag-sync", daemon=True).start()

    def _queue(self, library: Library, uploads: list[Upload]) -> None:
        with library.database.writing() as connection:
            for each in uploads:  # stands only if the process ends first
                failures.record(connection, each.offer, Result(each.offer.name, "failed", _UNFINISHED))
        with self._guard:
            reading = any(each.result is None for each in self.uploads)
            again = {each.offer.name: each.offer.content for each in uploads}  # one question is enough for each
            earlier = [
                each for each in self.uploads if not (each.needs and again.get(each.offer.name) == each.offer.content)
            ]
            self.uploads = [each for each in earlier if reading or each.needs or each.is_expired] + uploads
        self._start(library, uploads)

    def _start(self, library: Library, uploads: list[Upload]) -> None:
        def in_turn() -> None:
            with self._one_at_a_time:
                _take(library, uploads)

        threading.Thread(target=in_turn, name="glassrag-uploads", daemon=True).start()


def answers_quoting_removed(library: Library, before: Iterable[Document], results: Iterable[Result]) -> int:
    removed = {each.name for each in results if each.status == "removed"}
    return library.answers_quoting(each.id for each in before if each.name in removed)


def _take(library: Library, uploads: list[Upload]) -> None:
    waiting = iter(uploads)
    problem = _problem_in(lambda: library.take([each.offer for each in uploads], lambda r: _finish(next(waiting), r)))
    if problem:
        unread = list(waiting)
        for each in unread:
            _finish(each, Result(each.offer.name, "failed", problem))
        if not unread:  # all are stored, but the text that they replaced could not be erased
            for each in uploads:
                if each.result and each.result.status == "updated":
                    each.result = replace(each.result, message=problem)


def _finish(upload: Upload, result: Result) -> None:
    if not result.needs:
        upload.offer = replace(upload.offer, content=b"", password=None)
    upload.result = result


def _problem_in(work: Callable[[], object]) -> Worded | None:
    try:
        work()
    except Exception as error:  # nobody else would hear of it, and the page would wait for ever
        return Worded(problem_of(error))
    return None
