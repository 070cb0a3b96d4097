"""Fills grids on threads of their own, so that a click or a reload in the page does not end it."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pipeline.errors import QuestionError, problem_of
from pipeline.graph.context import Caller, Overrides
from pipeline.graph.parts import Parts
from pipeline.grids.records import Grid, NoSuchGrid
from pipeline.grids.store import GridStore, check_size
from pipeline.notes import Note, note
from pipeline.outgoing import Stop, StoppedError

MOST_RUNNING = 3
_CLOSING_SECONDS = 5
_IN_ONE_RUN = 50  # cells; LangGraph's cost for a step grows with the square of its branches
_AT_ONCE = 2  # while one cell waits for a single passage, another keeps the second core busy


@dataclass
class _Job:
    stop: Stop = field(default_factory=Stop)
    over: threading.Event = field(default_factory=threading.Event)
    problem: Note | str | None = None

    @property
    def is_running(self) -> bool:
        return not (self.stop.is_set() or self.over.is_set())


class Grids(GridStore):
    """Each cell is kept as soon as it is found, so filling can be stopped at any time and taken up again."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(parts.database)
        self._parts = parts
        self._jobs: dict[int, _Job] = {}
        self._lock = threading.Lock()

    def get(self, grid_id: int) -> Grid:
        # Read first, so that a grid that has ended is whole.
        job, is_running = self._jobs.get(grid_id), self.is_running(grid_id)
        return replace(super().get(grid_id), is_running=is_running, problem=job.problem if job else None)

    def is_running(self, grid_id: int) -> bool:
        return grid_id in self._jobs and self._jobs[grid_id].is_running

    def fill(self, grid_id: int, *, afresh: bool = False) -> None:
        """Starts asking the cells that are due, or all of them `afresh`, and returns at once."""
        grid = self.get(grid_id)
        check_size(len(grid.rows), len(grid.questions))  # documents may have been added
        with self._lock:
            running = {number for number, job in self._jobs.items() if job.is_running}
            if len(running - {grid_id}) >= MOST_RUNNING:
                raise QuestionError(
                    note("{limit} grids are being filled. Wait for one, or stop it.", limit=MOST_RUNNING)
                )
            if afresh:
                self.stop(grid_id)
                self.clear(grid_id)
            elif grid_id in running:
                return
            job = self._jobs[grid_id] = _Job()
        threading.Thread(target=self._run, args=(grid_id, job), name="glassrag-grid", daemon=True).start()

    def stop(self, grid_id: int) -> None:
        if job := self._jobs.get(grid_id):
            job.stop.set()

    def wait(self, grid_id: int, seconds: float | None = None) -> Grid:
        if job := self._jobs.get(grid_id):
            job.over.wait(seconds)
        return self.get(grid_id)

    def delete(self, grid_id: int) -> None:
        self.stop(grid_id)
        super().delete(grid_id)

    def close(self) -> None:
        for job in (jobs := list(self._jobs.values())):
            job.stop.set()
        for job in jobs:
            job.over.wait(_CLOSING_SECONDS)

    def _run(self, grid_id: int, job: _Job) -> None:
        try:
            with suppress(StoppedError, NoSuchGrid):
                while self._ask_some(grid_id, job.stop):
                    pass
        except Exception as error:
            job.problem = problem_of(error)
        finally:
            job.over.set()

    def _ask_some(self, grid_id: int, stop: Stop) -> bool:
        """False if none was due. Questions and documents that are added meanwhile are taken in."""
        from pipeline.grids.graph import build_map  # imports LangGraph

        library, grid = self._parts.library, self.get(grid_id)
        check_size(len(grid.rows), len(grid.questions))
        due = [(row, cell) for row in grid.rows for cell in row.cells if cell.is_due][:_IN_ONE_RUN]
        # A cell is kept for good, so it must not rest on keywords alone.
        while due and library.unindexed_count() and not stop.is_set() and not library.wait_until_indexed(0.2):
            pass
        if not due or stop.is_set():
            return False
        places = {}
        for row, cell in due:
            first_passage_id = library.first_passage_id(row.document_id) or 0
            places[row.document, cell.question] = cell.question_id, row.document_id, first_passage_id
        context = Overrides(parts=self._parts, caller=Caller(stop=stop))
        graph = build_map(self._parts)
        for event in graph.stream({"pairs": list(places)}, {"max_concurrency": _AT_ONCE}, context=context):
            for update in event.values():
                (asked,) = update["cells"]
                if hosts := sorted({each["to"] for each in update.get("disclosures", [])}):
                    asked["cell"]["sent_to"] = hosts
                if not stop.is_set():
                    self.keep(*places[asked["document"], asked["question"]], asked["document"], asked["cell"])
        return True
