"""Long work on a thread of its own, so that a click or a reload in the app does not end it."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from pipeline.chats.records import Turn
from pipeline.errors import GlassragError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.results import Result
from pipeline.evaluation.running import run_case
from pipeline.evaluation.store import Evaluations
from pipeline.notes import Note, note
from pipeline.records import WebMode
from pipeline.session import Session

Item = TypeVar("Item")


class Job(Generic[Item]):
    """Starts at once. `done` grows as it goes; `problem` says why it ended early."""

    def __init__(self, work: Iterator[Item], total: int) -> None:
        self.total = total
        self.done: list[Item] = []
        self.problem: Note | str | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name="evaluation", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """After the question in hand."""
        self._stopping.set()

    def _run(self, work: Iterator[Item]) -> None:
        try:
            for item in work:
                self.done.append(item)
                if self._stopping.is_set():
                    return
        except GlassragError as error:
            self.problem = error.message
        except Exception:
            logging.getLogger(__name__).exception("The evaluation failed")
            self.problem = note("Something went wrong in Glassrag. The terminal has the details.")


def evaluate_and_keep(
    session: Session, name: Note | str, cases: Sequence[Case], web_mode: WebMode | None = None
) -> Iterator[tuple[Result, Turn]]:
    """The user's word on a reply holds again wherever the same question gets the same reply."""
    kept = Evaluations(session)
    uses_web = (web_mode or session.settings.web) == "auto" and not all(case.documents for case in cases)
    evaluation = kept.begin(name, len(cases), uses_web=uses_web)
    overruled = {(repr(each.case), each.response): each.overruled for each in kept.overruled()}
    for case in filter(kept.can_be_asked, cases):
        mode = web_mode if uses_web else "off"
        result, turn = run_case(session, case, threshold=evaluation.threshold, web_mode=mode, store=True)
        result = replace(result, overruled=overruled.get((repr(case), result.response)))
        kept.add(evaluation.id, result, turn)
        yield result, turn
