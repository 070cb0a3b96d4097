"""The tables that the questions are about, read as Glassrag reads them, and an embedder that forgets nothing."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from pipeline.library.records import Table
from pipeline.models.local import Models
from pipeline.readers.formats import extract
from pipeline.readers.source import Source
from pipeline.records import Passage, Row
from pipeline.settings import load_settings
from pipeline.tables.ranker.meaning import Meaning
from pipeline.tables.sheets.sheet import Sheet
from training.files import DATA, whole


def sheet_of(document: str, rows: list[Row]) -> Sheet:
    key, columns = rows[0]["table"], rows[0]["columns"]
    table = Table(_number(f"{document} {key}"), _number(document), document, key, columns, len(rows))
    return Sheet(table, [cast(Passage, {"row": row, "location": "", "heading": "", "page": None}) for row in rows])


def _number(name: str) -> int:
    return zlib.crc32(name.encode())


def sheets_in(path: Path) -> list[Sheet]:
    tables = defaultdict(list)
    for row in (block.row for block in extract(Source(path), path.name).blocks if block.row):
        tables[row["table"], tuple(row["columns"])].append(row)
    return [sheet_of(path.name, rows) for rows in tables.values() if len(rows) > 1]


def library(name: str, work: Path) -> list[Sheet]:
    folders = (each / name / "documents" for each in (work, DATA / "tables/origins", DATA / "questions"))
    return [sheet for folder in folders for path in sorted(folder.glob("[!.]*")) for sheet in sheets_in(path)]


def named(start: str, sheets: list[Sheet]) -> Sheet:
    file, _, key = start.partition(":")
    return next(each for each in sheets if each.table.document.startswith(file) and each.table.key.startswith(key))


@contextmanager
def remembering(work: Path) -> Iterator[Meaning]:
    meaning, path = Meaning(Models(load_settings()).word_embedder, remembered=10**7), work / "tables/vectors.pickle"
    meaning.known.update(pickle.loads(path.read_bytes()) if path.exists() else {})
    before = len(meaning.known)
    try:
        yield meaning
    finally:
        if len(meaning.known) > before:
            with whole(path) as draft:
                draft.write_bytes(pickle.dumps(dict(meaning.known)))
