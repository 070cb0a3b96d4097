"""Long work on a thread of its own, so that a click or a reload in the app does not end it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from pipeline.chats.records import Turn
from pipeline.errors import problem_of
from pipeline.evaluation.cases import Case
from pipeline.evaluation.results import Result
from pipeline.evaluation.running import run_case
from pipeline.evaluation.store import Evaluations
from pipeline.evaluation.trials import Trial, settings_of
from pipeline.library.indexing.trial import Tell
from pipeline.notes import Note
from pipeline.outgoing import StoppedError
from pipeline.session import Session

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


def evaluate(
    session: Session,
    cases: Sequence[Case],
    trial: Trial | None = None,
    name: Note | str | None = None,
    tell: Tell = lambda doing, done: None,
) -> Iterator[tuple[Result, Turn]]:
    """With a `name` it is kept, and the user's word on a reply holds again where its question gets that reply."""
    trial, kept = trial or Trial(), Evaluations(session)
    threshold = session.settings.threshold if trial.threshold is None else trial.threshold
    uses_web = (trial.web_mode or session.settings.web) == "auto" and not all(case.documents for case in cases)
    overruled = {(repr(each.case), each.response): each.overruled for each in kept.overruled() if name}
    with session.trial(trial.tuning, tell) as asked:
        waiting = kept.begin(name, cases, settings_of(asked, threshold, uses_web)) if name else dict(enumerate(cases))
        for result_id, case in (each for each in waiting.items() if kept.can_be_asked(each[1])):
            mode = trial.web_mode or session.settings.web  # read anew, so that turning the web off counts at once
            mode = "off" if mode == "auto" and not uses_web else mode
            result, turn = run_case(asked, case, threshold=threshold, web_mode=mode)
            if name:
                result = replace(result, id=result_id, overruled=overruled.get((repr(case), result.response)))
                kept.add(result, turn)
            yield result, turn
