"""Grids in the library's record. The schema erases a document's cells when it is changed or removed."""

import json
import sqlite3
from collections.abc import Sequence

from pipeline.across.cells import Cell
from pipeline.errors import QuestionError
from pipeline.grids.records import Grid, GridCell, GridRow, ListedGrid, NoSuchGrid
from pipeline.library import catalog
from pipeline.library.contents import now
from pipeline.library.records import Document
from pipeline.notes import note
from pipeline.planning.limits import checked
from pipeline.records import Scope
from pipeline.storage.database import Database

MOST_QUESTIONS = 20
MOST_CELLS = 2000
LONGEST_CORRECTION = 4000  # characters
_FIRST_PASSAGE = "(SELECT coalesce(min(id), 0) FROM passages WHERE document_id = {})"
_OF_GRID = "question_id IN (SELECT id FROM grid_questions WHERE grid_id = ?)"


class GridStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[ListedGrid]:
        """The newest first."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT id, created_at FROM grids ORDER BY id DESC").fetchall()
            return [ListedGrid(number, _questions(connection, number), created_at) for number, created_at in rows]

    def get(self, grid_id: int) -> Grid:
        """With a row for each document that it covers by now."""
        with self._database.reading() as connection:
            grid, questions = _stored(connection, grid_id), _questions(connection, grid_id)
            return Grid(grid_id, questions, grid["created_at"], _rows(connection, grid, questions))

    def open(self, questions: Sequence[str], scope: Scope | None = None) -> int:
        """The id of the grid with these questions and documents. It is made unless there is one."""
        asked = list(dict.fromkeys(map(checked, questions)))
        collections = json.dumps(sorted(set((scope or {}).get("collections", []))))
        with self._database.writing() as connection:
            named = {catalog.document_id(connection, name) for name in (scope or {}).get("documents", [])}
            kind = [not catalog.scope_values(scope), collections]
            alike = connection.execute("SELECT id FROM grids WHERE is_of_all = ? AND collections = ?", kind).fetchall()
            for (number,) in alike:
                if list(_questions(connection, number).values()) == asked and set(_named(connection, number)) == named:
                    return number
            number = connection.execute("INSERT INTO grids VALUES (NULL, ?, ?, ?)", [*kind, now()]).lastrowid or 0
            connection.executemany("INSERT INTO grid_documents VALUES (?, ?)", [(number, each) for each in named])
            if not (documents := _documents(connection, _stored(connection, number))):
                raise QuestionError(note("There is no document to ask. Add some to the library first."))
            check_size(len(documents), len(asked))
            connection.executemany("INSERT INTO grid_questions VALUES (NULL, ?, ?)", [(number, each) for each in asked])
            return number

    def add_question(self, grid_id: int, question: str) -> None:
        with self._database.writing() as connection:
            documents = _documents(connection, _stored(connection, grid_id))
            connection.execute("INSERT OR IGNORE INTO grid_questions VALUES (NULL, ?, ?)", [grid_id, checked(question)])
            check_size(len(documents), len(_questions(connection, grid_id)))

    def remove_question(self, grid_id: int, question_id: int) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM grid_questions WHERE grid_id = ? AND id = ?", [grid_id, question_id])
            check_size(0, len(_questions(connection, grid_id)))
        self._database.empty_log()

    def correct(self, grid_id: int, question: str, document: str, text: str | None) -> None:
        """An empty text says that the document gives no answer. None goes back to what was found."""
        if len(text or "") > LONGEST_CORRECTION:
            raise QuestionError(note("A cell holds {limit:,} characters at most.", limit=LONGEST_CORRECTION))
        with self._database.writing() as connection:
            rows = _documents(connection, _stored(connection, grid_id))
            key = [number for number, asked in _questions(connection, grid_id).items() if asked == question]
            key += [each.id for each in rows if each.name == document]
            if len(key) < 2:
                raise NoSuchGrid(note("The grid has no cell for that document and question."))
            connection.execute("DELETE FROM grid_corrections WHERE question_id = ? AND document_id = ?", key)
            if text is not None:
                insert = "INSERT INTO grid_corrections SELECT ?1, id, sha256, ?3 FROM documents WHERE id = ?2"
                connection.execute(insert, [*key, text.strip().encode(errors="replace").decode()])

    def keep(self, question_id: int, document_id: int, first_passage_id: int, name: str, cell: Cell) -> None:
        """Unless the question has gone meanwhile, or the text that was read, or the name that it was read by."""
        with self._database.writing() as connection:
            connection.execute(
                f"""REPLACE INTO grid_cells SELECT id, ?2, ?3, ?4 FROM grid_questions
                    WHERE id = ?1 AND ?3 = {_FIRST_PASSAGE.format("?2")}
                    AND ?5 = (SELECT name FROM documents WHERE id = ?2)""",
                [question_id, document_id, first_passage_id, json.dumps(cell, ensure_ascii=False), name],
            )

    def clear(self, grid_id: int) -> None:
        """Forgets what was found, so that all is asked again. Corrections stay."""
        with self._database.writing() as connection:
            connection.execute(f"DELETE FROM grid_cells WHERE {_OF_GRID}", [_stored(connection, grid_id)["id"]])

    def delete(self, grid_id: int) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM grids WHERE id = ?", [_stored(connection, grid_id)["id"]])
        self._database.empty_log()


def check_size(documents: int, questions: int) -> None:
    if not 1 <= questions <= MOST_QUESTIONS:
        raise QuestionError(note("A grid has from 1 to {limit} questions.", limit=MOST_QUESTIONS))
    if documents * questions > MOST_CELLS:
        raise QuestionError(
            note(
                "That makes {cells:,} cells, and a grid has {limit:,} at most. Choose fewer documents or questions.",
                cells=documents * questions,
                limit=MOST_CELLS,
            )
        )


def _stored(connection: sqlite3.Connection, grid_id: int) -> sqlite3.Row:
    # As text, since SQLite cannot take a number above 64 bits.
    if found := connection.execute("SELECT * FROM grids WHERE id = ?", [str(grid_id)]).fetchone():
        return found
    raise NoSuchGrid(note("There is no grid number {number}.", number=grid_id))


def _questions(connection: sqlite3.Connection, grid_id: int) -> dict[int, str]:
    select = "SELECT id, text FROM grid_questions WHERE grid_id = ? ORDER BY id"
    return dict(map(tuple, connection.execute(select, [grid_id])))


def _named(connection: sqlite3.Connection, grid_id: int) -> dict[int, str]:
    select = "SELECT id, name FROM grid_documents JOIN documents ON id = document_id WHERE grid_id = ?"
    return dict(map(tuple, connection.execute(select, [grid_id])))


def _documents(connection: sqlite3.Connection, grid: sqlite3.Row) -> list[Document]:
    """An expired document counts only if it was chosen by name."""
    named = _named(connection, grid["id"])
    scope = Scope(collections=json.loads(grid["collections"]), documents=list(named.values()))
    covered = catalog.documents(connection, scope) if grid["is_of_all"] or any(scope.values()) else []
    return [each for each in covered if each.id in named or not each.expired]


def _rows(connection: sqlite3.Connection, grid: sqlite3.Row, questions: dict[int, str]) -> list[GridRow]:
    def by_place(select: str) -> dict[tuple[int, int], tuple[str, bool]]:
        rows = connection.execute(f"SELECT question_id, document_id, {select} WHERE {_OF_GRID}", [grid["id"]])
        return {(question, document): (text, bool(is_old)) for question, document, text, is_old in rows}

    found = by_place(f"cell, first_passage_id != {_FIRST_PASSAGE.format('c.document_id')} FROM grid_cells c")
    typed = by_place("text, c.sha256 != d.sha256 FROM grid_corrections c JOIN documents d ON d.id = document_id")

    def cell(question_id: int, document: Document) -> GridCell:
        stored, is_due = found.get((question_id, document.id), ("null", True))
        held = json.loads(stored)
        for citation in [*held["citations"], *held["closest"]] if held else ():  # it may have been renamed
            citation["source"] = citation["passage"]["source"] = document.name
        correction = typed.get((question_id, document.id), (None, False))
        return GridCell(question_id, questions[question_id], held, is_due, *correction)

    documents = _documents(connection, grid)
    return [GridRow(each.id, each.name, each.expired, [cell(one, each) for one in questions]) for each in documents]
