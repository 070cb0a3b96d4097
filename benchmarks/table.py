"""A long CSV, with the real models: `python -m benchmarks.table`.

Times the first right total after an upload of 50,000 rows, and then `add` of 5,000 and of 50,000 rows.
"""

import argparse
import gc
import random
import statistics
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.driving import glassrag, report
from pipeline.models.local import Models
from pipeline.readers.isolation import read_document
from pipeline.session import Session
from pipeline.settings import Settings

SHORT, LONG = 5_000, 50_000
QUESTION = "What is the total amount in the North region?"


def write_orders(path: Path, rows: int) -> int:
    """Gives the answer to the question."""
    chance, lines, total = random.Random(rows), ["Order,Date,Region,Product,Amount"], 0
    for number in range(rows):
        region, amount = chance.choice(["North", "South", "East", "West"]), chance.randrange(5, 900)
        product = chance.choice(["valve", "gasket", "pump", "filter", "hose", "bearing"])
        lines.append(
            f"A-{number},2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02},{region},{product},{amount}"
        )
        total += amount * (region == "North")
    path.write_text("\n".join(lines), encoding="utf-8")
    return total


def first_total(home: Path, models: Models, path: Path, total: int) -> tuple[float, float, float]:
    """Seconds for reading the file alone, from its upload to the right total, and for that answer asked again."""
    with closing(Session(Settings(home=home, web="off"), models)) as session:
        session.library.warm_up()
        session.ask(QUESTION, [])
        read_document(path, path.name)  # so that starting the reader's process is not counted as reading
        started = time.perf_counter()
        read_document(path, path.name)
        read = time.perf_counter()
        session.library.add_upload(path.name, path.read_bytes())
        turn = session.ask(QUESTION, [])
        answered = time.perf_counter()
        if str(total) not in turn.response.replace(",", ""):
            raise ValueError(f"{total} is not in the answer: {turn.response}")
        return read - started, answered - read, session.ask(QUESTION, []).seconds


def main(work: Path, arguments: argparse.Namespace) -> None:
    gc.set_threshold(50_000)  # as in the app and the command
    short, long = work / "few-orders.csv", work / "orders.csv"
    write_orders(short, SHORT)
    total, models = write_orders(long, LONG), Models(Settings())
    models.warm_up()
    runs = [first_total(work / f"upload{n}", models, long, total) for n in range(arguments.repeats)]
    reading, first, answer = map(statistics.median, zip(*runs, strict=True))
    print(f"{LONG:,} rows: reading alone {reading:.2f} s, one answer {answer:.2f} s")
    report("first right total", first, 3 * reading + answer, ("after upload", "three readings and an answer"))
    if arguments.adds:
        seconds = [
            statistics.median(glassrag(work / f"{path.stem}{n}", "add", path)[0] for n in range(arguments.adds))
            for path in (long, short)
        ]
        report("add", *seconds, (f"{LONG:,} rows", f"{SHORT:,} rows"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="of the upload")
    parser.add_argument("--adds", type=int, default=3, help="repeats of `add`, which takes minutes; 0 leaves it out")
    with TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
