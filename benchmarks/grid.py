"""Times a grid, and one ten times the size, with the real models: `python -m benchmarks.grid FOLDER`.

FOLDER holds documents such as contracts. They are copied, each time with another name, until there are enough. The
exit status is 1 if a floor is missed.
"""

import argparse
import sys
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.readers.isolation import read_document
from pipeline.session import Session
from pipeline.settings import Settings

QUESTIONS = (
    "Who are the parties?",
    "What notice is needed to terminate?",
    "When must payment be made?",
    "Can the agreement be assigned?",
    "Who owns the trademarks?",
)
MOST_SECONDS, FIRST_CELL_SECONDS, MOST_GROWTH = 2.0, 2.0, 12  # the first is for each document


def timed(texts: list[str], count: int) -> tuple[float, float]:
    """The seconds until the first cell, and until the last."""
    with TemporaryDirectory() as home, closing(Session(Settings(home=Path(home), web="off"))) as session:
        for number, text in zip(range(count), cycle(texts)):  # a name of its own keeps a copy out of the models' memory
            session.library.add_upload(f"agreement {number}.txt", f"{text}\n\nCopy {number}.".encode())
        session.library.wait_until_indexed()
        session.load_models()
        _ = session.graph  # as the app has it ready
        grid_id, start, cpu = session.grids.open(QUESTIONS), time.perf_counter(), time.process_time()
        session.grids.fill(grid_id)
        while (grid := session.grids.wait(grid_id, 0.05)).is_running and grid.due == grid.size:
            pass
        first = time.perf_counter() - start
        if (grid := session.grids.wait(grid_id)).due:
            sys.exit(f"The grid was not filled: {grid.problem}")
        whole, cpu = time.perf_counter() - start, time.process_time() - cpu
    print(f"{grid.size} cells: the first after {first:.1f} s, all after {whole:.1f} s, {cpu:.1f} s of CPU")
    return first, whole


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.grid", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--documents", type=int, default=20)
    parser.add_argument("--small-only", action="store_true")
    given = parser.parse_args()
    read = [read_document(each, each.name).text for each in sorted(given.folder.glob("*.*"))]
    first, small = timed(read, given.documents)
    large = 0 if given.small_only else timed(read, 10 * given.documents)[1]
    sys.exit(first > FIRST_CELL_SECONDS or small > MOST_SECONDS * given.documents or large > MOST_GROWTH * small)
