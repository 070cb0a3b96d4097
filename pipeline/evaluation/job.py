"""Long work on a thread of its own, so that a click or a reload in the app does not end it."""

import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from pipeline.errors import problem_of
from pipeline.library.indexing.trial import Tell
from pipeline.notes import Note
from pipeline.outgoing import StoppedError

Item = TypeVar("Item")


class Job(Generic[Item]):
    """Starts at once. `done` grows as it goes; `problem` says why it ended early.

    The work is given a function by which it can tell what it is `preparing`, and the part of that which is done.
    """

    def __init__(self, work: Callable[[Tell], Iterator[Item]], total: int) -> None:
        self.total = total
        self.done: list[Item] = []
        self.problem: Note | str | None = None
        self.preparing: tuple[Note | str, float] | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name="evaluation", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    def stop(self) -> None:
        """After the question in hand."""
        self._stopping.set()

    def _tell(self, doing: Note | str, done: float) -> None:
        if self._stopping.is_set():
            raise StoppedError
        self.preparing = doing, done

    def _run(self, work: Callable[[Tell], Iterator[Item]]) -> None:
        try:
            for item in work(self._tell):
                self.done.append(item)
                if self._stopping.is_set():
                    return
        except StoppedError:
            pass
        except Exception as error:
            self.problem = problem_of(error)
