"""Where the training data lies, and how it is read and written."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DATA = Path(__file__).parent


def rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Gives a draft to write to. A step is done once its file is there, so half a file must never be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_stem(f".draft-{path.stem}")
    yield draft
    draft.replace(path)
