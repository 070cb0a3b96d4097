"""Evaluations that are kept. Removing a document erases, by a trigger, the words of each result that drew on it."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from pipeline.chats.records import Turn
from pipeline.chats.store import now
from pipeline.errors import QuestionError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.results import Outcome, Result
from pipeline.notes import Note, note
from pipeline.session import Session


@dataclass(frozen=True)
class Evaluation:
    """`model` is the language model that it used, if any."""

    id: int
    name: Note | str
    created_at: str
    total: int
    threshold: float
    uses_web: bool
    model: str | None


class Evaluations:
    def __init__(self, session: Session) -> None:
        self._session, self._database = session, session.library.database

    def begin(self, name: Note | str, total: int, *, uses_web: bool) -> Evaluation:
        llm, threshold = self._session.llm, self._session.settings.threshold
        with self._database.writing() as connection:
            # What an evaluation that was cut off left behind.
            connection.execute(
                """DELETE FROM turns WHERE chat_id IS NULL AND rerun_of IS NULL AND status NOT IN ('queued', 'running')
                AND NOT EXISTS (SELECT 1 FROM evaluation_results WHERE turn_id = turns.id)"""
            )
            values = [json.dumps(name), now(), total, threshold, uses_web, llm.model if llm else None]
            insert = "INSERT INTO evaluations VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING *"
            return _evaluation(connection.execute(insert, values).fetchone())

    def add(self, evaluation_id: int, result: Result, turn: Turn) -> None:
        """Of the turns, only those that someone may want to look into stay stored."""
        documents = _drawn_on(result.case, turn)
        with self._database.writing() as connection:
            is_kept = connection.execute("SELECT 1 FROM evaluations WHERE id = ?", [evaluation_id]).fetchone()
            is_whole = _all_stored(connection, documents)
            if not (is_kept and is_whole and (result.is_miss or result.outage)):
                connection.execute("DELETE FROM turns WHERE id = ?", [turn.id])
            if is_kept:
                words = [_encoded(result.case), result.response] if is_whole else [None, ""]
                values = [evaluation_id, turn.id, result.case.route, *words, json.dumps(asdict(result.outcome))]
                result_id = connection.execute(
                    """INSERT INTO evaluation_results
                    VALUES (NULL, ?, (SELECT id FROM turns WHERE id = ?), ?, ?, ?, ?, ?)""",
                    [*values, result.overruled],
                ).lastrowid
                links = [(result_id, each) for each in documents if is_whole]
                connection.executemany("INSERT INTO evaluation_documents VALUES (?, ?)", links)
        if not is_kept:
            raise QuestionError(note("This evaluation has been deleted."))

    def all(self) -> list[Evaluation]:
        """The newest first."""
        with self._database.reading() as connection:
            return list(map(_evaluation, connection.execute("SELECT * FROM evaluations ORDER BY id DESC")))

    def results(self, evaluation_id: int) -> list[Result]:
        with self._database.reading() as connection:
            select = "SELECT * FROM evaluation_results WHERE evaluation_id = ? ORDER BY id"
            return list(map(_result, connection.execute(select, [evaluation_id])))

    def overruled(self) -> list[Result]:
        """Of all evaluations, oldest first."""
        with self._database.reading() as connection:
            select = "SELECT * FROM evaluation_results WHERE overruled IS NOT NULL ORDER BY id"
            return list(map(_result, connection.execute(select)))

    def overrule(self, result_id: int, is_right: bool | None) -> None:
        """It holds wherever the same question got the same reply. None goes back to Glassrag's own verdict."""
        with self._database.writing() as connection:
            connection.execute(
                """UPDATE evaluation_results SET overruled = :right
                WHERE (asked, response) = (SELECT asked, response FROM evaluation_results WHERE id = :id)""",
                {"right": is_right, "id": result_id},
            )

    def delete(self, evaluation_id: int) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM evaluations WHERE id = ?", [evaluation_id])
        self._database.empty_log()

    def can_be_asked(self, case: Case) -> bool:
        """Not once a document that it was made from has been removed."""
        with self._database.reading() as connection:
            return bool(case.question) and _all_stored(connection, case.documents)


def _drawn_on(case: Case, turn: Turn) -> set[int]:
    shown = {each["passage"]["document_id"] for each in turn.citations + turn.closest}
    read = [*turn.state.get("document_ids", []), *turn.state.get("documents_read", [])]
    return {*case.documents, *read, *filter(None, shown)}


def _all_stored(connection: sqlite3.Connection, documents: Iterable[int]) -> bool:
    return all(connection.execute("SELECT 1 FROM documents WHERE id = ?", [each]).fetchone() for each in documents)


def _encoded(case: Case) -> str:
    return json.dumps(asdict(case), ensure_ascii=False)


def _evaluation(row: sqlite3.Row) -> Evaluation:
    return Evaluation(**{**row, "name": json.loads(row["name"]), "uses_web": bool(row["uses_web"])})


def _result(row: sqlite3.Row) -> Result:
    case = Case(**json.loads(row["asked"])) if row["asked"] else Case("", row["expected"])
    overruled = None if row["overruled"] is None else bool(row["overruled"])
    return Result(case, Outcome(**json.loads(row["outcome"])), row["response"], overruled, row["id"], row["turn_id"])
