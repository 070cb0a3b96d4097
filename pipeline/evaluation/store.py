"""Evaluations that are kept. Removing a document erases, by a trigger, the words of each result that drew on it."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from pipeline.chats.records import Turn, Values
from pipeline.chats.store import now
from pipeline.errors import QuestionError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.results import Outcome, Result
from pipeline.notes import Note, note
from pipeline.session import Session

LONGEST_NAME = 80
_ERASED = (None, "", "[]", None)


@dataclass(frozen=True)
class Evaluation:
    """`settings` are as `trials.settings_of` gives them. One kept by an earlier release has only the three below."""

    id: int
    name: Note | str
    created_at: str
    total: int
    settings: Values

    @property
    def threshold(self) -> float:
        return self.settings["threshold"]

    @property
    def uses_web(self) -> bool:
        return self.settings["web"] == "auto"

    @property
    def model(self) -> str | None:
        return self.settings["llm_model"]


class Evaluations:
    def __init__(self, session: Session) -> None:
        self._session, self._database = session, session.library.database

    def begin(self, name: Note | str, cases: Sequence[Case], settings: Values) -> dict[int, Case]:
        """Keeps every question at once, so that a stopped evaluation can be asked again whole.

        Returns those that can still be asked, by the ids of their results.
        """
        with self._database.writing() as connection:
            # What an evaluation that was cut off left behind.
            connection.execute(
                """DELETE FROM turns WHERE chat_id IS NULL AND rerun_of IS NULL AND status NOT IN ('queued', 'running')
                AND NOT EXISTS (SELECT 1 FROM evaluation_results WHERE turn_id = turns.id)"""
            )
            askable = [each for each in cases if each.question and _all_stored(connection, each.documents)]
            evaluation_id = connection.execute(
                "INSERT INTO evaluations (name, created_at, total, settings) VALUES (?, ?, ?, ?)",
                [json.dumps(checked_name(name)), now(), len(askable), json.dumps(settings, ensure_ascii=False)],
            ).lastrowid
            waiting = {}
            for case in askable:
                (result_id,) = connection.execute(
                    """INSERT INTO evaluation_results (evaluation_id, expected, asked, response, outcome)
                    VALUES (?, ?, ?, '', 'null') RETURNING id""",
                    [evaluation_id, case.route, _encoded(asdict(case))],
                ).fetchone()
                _link(connection, result_id, case.documents)
                waiting[result_id] = case
        return waiting

    def add(self, result: Result, turn: Turn) -> None:
        """Fills in the result with this id. Only a turn that someone may want to look into is stored."""
        documents, turn_id = _drawn_on(result.case, turn), None
        if result.is_miss or result.outage:
            with suppress(QuestionError):  # a document that it saw has been removed meanwhile
                turn_id = self._session.chats.add(turn).id
        with self._database.writing() as connection:
            is_whole = _all_stored(connection, documents)
            words = [_encoded(asdict(result.case)), result.response, _encoded(result.closest), turn_id]
            is_kept = connection.execute(
                """UPDATE evaluation_results SET asked = ?, response = ?, closest = ?,
                turn_id = (SELECT id FROM turns WHERE id = ?), outcome = ?, overruled = ? WHERE id = ?""",
                [*(words if is_whole else _ERASED), _encoded(asdict(result.outcome)), result.overruled, result.id],
            ).rowcount
            if is_kept and is_whole:
                _link(connection, result.id, documents)
        if turn_id and not (is_kept and is_whole):
            self._session.chats.delete_turns([turn_id])
        if not is_kept:
            raise QuestionError(note("This evaluation has been deleted."))

    def rename(self, evaluation_id: int, name: str) -> None:
        with self._database.writing() as connection:
            values = [json.dumps(checked_name(name)), evaluation_id]
            connection.execute("UPDATE evaluations SET name = ? WHERE id = ?", values)

    def cases(self, evaluation_id: int) -> list[Case]:
        """Also those that it did not get to, but none that has been erased."""
        with self._database.reading() as connection:
            select = "SELECT asked FROM evaluation_results WHERE evaluation_id = ? AND asked NOT NULL ORDER BY id"
            return [Case(**json.loads(asked)) for (asked,) in connection.execute(select, [evaluation_id])]

    def all(self) -> list[Evaluation]:
        """The newest first."""
        with self._database.reading() as connection:
            return list(map(_evaluation, connection.execute("SELECT * FROM evaluations ORDER BY id DESC")))

    def results(self, evaluation_id: int) -> list[Result]:
        with self._database.reading() as connection:
            select = "SELECT * FROM evaluation_results WHERE evaluation_id = ? AND outcome != 'null' ORDER BY id"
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


def checked_name(name: Note | str) -> Note | str:
    if not isinstance(name, str):
        return name
    if not (line := " ".join(name.split())):
        raise QuestionError(note("Give the evaluation a name."))
    return line[:LONGEST_NAME]


def _link(connection: sqlite3.Connection, result_id: int, documents: Iterable[int]) -> None:
    links = [(result_id, each) for each in documents]
    connection.executemany("INSERT OR IGNORE INTO evaluation_documents VALUES (?, ?)", links)


def _drawn_on(case: Case, turn: Turn) -> set[int]:
    shown = {each["passage"]["document_id"] for each in turn.citations + turn.closest}
    read = [*turn.state.get("document_ids", []), *turn.state.get("documents_read", [])]
    return {*case.documents, *read, *filter(None, shown)}


def _all_stored(connection: sqlite3.Connection, documents: Iterable[int]) -> bool:
    return all(connection.execute("SELECT 1 FROM documents WHERE id = ?", [each]).fetchone() for each in documents)


def _encoded(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _evaluation(row: sqlite3.Row) -> Evaluation:
    return Evaluation(**{**row, "name": json.loads(row["name"]), "settings": json.loads(row["settings"])})


def _result(row: sqlite3.Row) -> Result:
    case = Case(**json.loads(row["asked"])) if row["asked"] else Case("", row["expected"])
    overruled = None if row["overruled"] is None else bool(row["overruled"])
    outcome, closest = Outcome(**json.loads(row["outcome"])), json.loads(row["closest"])
    return Result(case, outcome, row["response"], overruled, row["id"], row["turn_id"], closest)
