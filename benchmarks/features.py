"""Times each feature through each door, on a small input and one ten times the size: `python -m benchmarks.features`.

It uses the real models and a web on loopback. The exit status is 1 if a result is wrong or a floor is missed.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.doors import DOORS, Bench, Clock, CommandLine, Door
from benchmarks.feature_actions import ACTIONS, Actions
from benchmarks.feature_inputs import Author, Case
from benchmarks.question_sets import write_files
from pipeline.readers.isolation import read_document
from pipeline.session import Session
from pipeline.settings import Settings
from tests.web.loopback import LoopbackWeb

QUESTIONS = ("fact", "list", "total", "follow-up", "summary", "web")
GROWTH, MOST_GROWTH = 10, 12
CSV_ROWS, MOST_READINGS = 50_000, 3


class Timing(NamedTuple):
    seconds: float
    is_right: bool


def timing(door: Door, action: Callable[[], bool]) -> Timing:
    door.clock = Clock()
    is_right = action()
    return Timing(door.clock.seconds, is_right)


def is_answered(door: Door, case: Case) -> bool:
    route, response = door.ask(case.query, case.earlier)
    if not (is_right := case.is_met_by(route, response)):
        print(f"Wrong: {case.query} -> {route}: {response[:300]!r}", file=sys.stderr)
    return is_right


def time_questions(door: Door, cases: list[Case]) -> Timing:
    """The median. A command is asked only the first, since its start takes seconds."""
    asked = cases[:1] if isinstance(door, CommandLine) else cases
    timings = [timing(door, lambda case=case: is_answered(door, case)) for case in asked]
    return Timing(statistics.median(each.seconds for each in timings), all(each.is_right for each in timings))


def time_actions(actions: Actions, features: list[str]) -> Iterator[tuple[str, Timing]]:
    """Leaves the library as it was, for the next door."""
    wanted = {*features, "add"} if "remove" in features else set(features)
    for name in ACTIONS:
        if name in wanted and hasattr(actions.door, name):
            yield name, timing(actions.door, getattr(actions, name))
    actions.undo()


@contextmanager
def bench_with(documents: dict[str, bytes], pages: dict[str, str]) -> Iterator[Bench]:
    with TemporaryDirectory() as scratch, LoopbackWeb(pages) as web:
        home = Path(scratch) / "home"
        environment = {"GLASSRAG_HOME": str(home), "GLASSRAG_WEB": "auto", **web.environment}
        with closing(Session(Settings(home=home, web="off"))) as observer:
            bench = Bench(Path(scratch), environment, observer, web)
            CommandLine(bench).add(write_files(documents, bench.folder / "documents"))
            yield bench


@contextmanager
def opened(name: str, bench: Bench) -> Iterator[Door]:
    with DOORS[name](bench) as door:
        door.start()
        if not isinstance(door, CommandLine):
            door.ask("Which crates were inspected?")  # so that the models are loaded
        yield door


def measure(seed: int, scale: int, features: list[str], doors: list[str]) -> dict[tuple[str, str], Timing]:
    author = Author(seed, scale)
    inputs, timings = author.inputs(), {}
    with bench_with(inputs.documents, inputs.pages) as bench:
        for name in doors:
            print(f"Timing {name} at scale {scale}", file=sys.stderr, flush=True)
            with opened(name, bench) as door:
                for feature in (each for each in QUESTIONS if each in features):
                    timings[feature, name] = time_questions(door, inputs.cases[feature])
                actions = Actions(door, author, inputs)
                timings |= {(feature, name): each for feature, each in time_actions(actions, features)}
    return timings


def first_total(seed: int, name: str) -> tuple[Timing, float, float]:
    """From the upload to the total; the seconds for reading the file alone; and those for a total of 100 rows."""
    author = Author(seed, 1)
    (small, small_cases), (large, large_cases) = author.sales(100), author.sales(CSV_ROWS)
    with bench_with({"small.csv": small}, {}) as bench:
        path = write_files({"sales.csv": large}, bench.folder) / "sales.csv"
        read_document(bench.folder / "documents" / "small.csv", "small.csv")  # starts the reader's process
        reading = Clock()
        with reading:
            read_document(path, path.name)
        door: Any
        with opened(name, bench) as door:
            answer = time_questions(door, small_cases)
            door.remove("small.csv")

            def upload_and_ask() -> bool:
                door.add(path, wait=False)
                return is_answered(door, large_cases[0])

            return timing(door, upload_and_ask), reading.seconds, answer.seconds


def verdict(is_right: bool, is_within_floor: bool) -> str:
    return "WRONG" if not is_right else "ok" if is_within_floor else "SLOW"


def growth_rows(seed: int, scale: int, features: list[str], doors: list[str]) -> Iterator[list[str]]:
    small, large = (measure(seed, each, features, doors) for each in (scale, scale * GROWTH))
    yield ["Feature", "Door", "Small", f"{GROWTH} times the size", f"Ratio, at most {MOST_GROWTH}", "Result"]
    yield ["---"] * 6
    for key in ((feature, door) for feature in features for door in doors if (feature, door) in small):
        ratio = large[key].seconds / small[key].seconds
        result = verdict(small[key].is_right and large[key].is_right, ratio <= MOST_GROWTH)
        yield [*key, f"{small[key].seconds:.2f} s", f"{large[key].seconds:.2f} s", f"{ratio:.1f}", result]


def csv_rows(seed: int, doors: list[str]) -> Iterator[list[str]]:
    floor = f"Floor: {MOST_READINGS} readings and one answer"
    yield [f"{CSV_ROWS:,}-row CSV", "First right total after upload", "Reading it alone", "One answer", floor, "Result"]
    yield ["---"] * 6
    for door in doors:
        total, reading, answer = first_total(seed, door)
        most = MOST_READINGS * reading + answer
        seconds = [f"{each:.2f} s" for each in (total.seconds, reading, answer, most)]
        yield [door, *seconds, verdict(total.is_right, total.seconds <= most)]


def main(seed: int, scale: int, features: list[str], doors: list[str]) -> int:
    tables, results = [], set()
    if set(features) - {"csv"}:
        tables.append(growth_rows(seed, scale, features, doors))
    # A command returns only once every row is embedded, and MCP cannot add.
    if "csv" in features and (uploading := [each for each in doors if each in ("page", "http")]):
        tables.append(csv_rows(seed, uploading))
    for table in tables:
        for row in table:
            print(f"| {' | '.join(row)} |", flush=True)
            results.add(row[-1])
        print()
    return int(bool(results & {"WRONG", "SLOW"}))


if __name__ == "__main__":
    every_feature = [*QUESTIONS, *ACTIONS, "csv"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=every_feature, default=every_feature)
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=list(DOORS))
    parser.add_argument("--seed", type=int, default=1, help="another one gives other documents and questions")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the size of both inputs")
    sys.exit(main(**vars(parser.parse_args())))
