"""Which passages a search may return."""

import datetime
import sqlite3
from dataclasses import dataclass

from pipeline.library import catalog
from pipeline.records import Scope


@dataclass(frozen=True)
class Selection:
    """The passages of `documents` or, if `inverted`, of all others. They number `size` of the library's `total`."""

    documents: set[int]
    inverted: bool
    size: int
    total: int

    def condition(self, column: str) -> str:
        """SQL that holds where `column` is the id of a selected passage."""
        if self.size == self.total:
            return "TRUE"
        listed = f"SELECT id FROM passages WHERE document_id IN ({', '.join(map(str, self.documents))})"
        return f"{column} {'NOT IN' if self.inverted else 'IN'} ({listed})"

    def holds(self, document_id: int) -> bool:
        return (document_id in self.documents) != self.inverted


def select(connection: sqlite3.Connection, scope: Scope | None, expired: bool | None) -> Selection:
    total = catalog.state(connection)["passages"]
    sizes = "SELECT id, passages FROM documents WHERE"
    past = {}
    if expired is not None:
        past = dict(connection.execute(f"{sizes} valid_until < ?", [datetime.date.today().isoformat()]))
    if values := catalog.scope_values(scope):
        scoped = connection.execute(f"{sizes} {catalog.in_scope('id', values)}", values)
        chosen = {document: size for document, size in scoped if (document in past) == bool(expired)}
    elif expired:
        chosen = past
    else:
        return Selection(set(past), True, total - sum(past.values()), total)
    return Selection(set(chosen), False, sum(chosen.values()), total)
