"""The figures and tables of stored PDFs, with their places on the page."""

import json
import sqlite3
from dataclasses import dataclass

from pipeline.library.catalog import DOCUMENTS_IN_SCOPE, scope_values
from pipeline.records import Figure, Scope


@dataclass(frozen=True)
class StoredFigure:
    document_id: int
    document: str
    figure: Figure


def write(connection: sqlite3.Connection, document_id: int, figures: list[Figure]) -> None:
    """In place of the document's earlier ones."""
    connection.execute("DELETE FROM document_figures WHERE document_id = ?", [document_id])
    connection.executemany(
        "INSERT INTO document_figures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        ([document_id, x.kind, x.number, x.caption, x.page, json.dumps(x.box), x.turns, x.table] for x in figures),
    )


def listed(connection: sqlite3.Connection, scope: Scope | None) -> list[StoredFigure]:
    values = scope_values(scope)
    rows = connection.execute(
        f"""SELECT f.*, d.name FROM document_figures f JOIN documents d ON d.id = f.document_id
            {f"WHERE d.id IN ({DOCUMENTS_IN_SCOPE})" if values else ""} ORDER BY d.name, f.id""",
        values,
    )
    return [StoredFigure(row["document_id"], row["name"], _figure(row)) for row in rows]


def _figure(row: sqlite3.Row) -> Figure:
    box = tuple(json.loads(row["box"]))
    return Figure(row["kind"], row["number"], row["caption"], row["page"], box, row["turns"], row["table_key"])
