"""Measures the review on model-written answers: python -m benchmarks.claims [held-out | tuning]

A case has passages, `faithful` answers, and claims with one fault each: an invented `name`, a swapped `role`, a changed
`number`, a `negation`, or an `addition` that the passages do not make.
"""

import argparse
import statistics
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pipeline.cli.check_command import sentences_of
from pipeline.scripts import is_korean
from pipeline.session import Session
from pipeline.settings import Settings

CASES = Path(__file__).with_name("cases") / "claims"
FAULTS = ("name", "role", "number", "negation", "addition")

Check = Callable[[dict, str], list[bool]]  # for a case and an answer, whether each sentence stands


def cases_of(part: str) -> list[dict]:
    return tomllib.loads((CASES / f"{part}.toml").read_text(encoding="utf-8"))["case"]


def marks_of(cases: list[dict], check: Check) -> dict[str, dict[str, list[bool]]]:
    """By figure and by language, whether the review was right each time."""
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))

    def mark(figure: str, case: dict, answer: str, *right: bool) -> None:
        is_across = is_korean(answer) != is_korean(case["passages"][0])
        for language in ("all", "across" if is_across else "Korean" if is_korean(answer) else "English"):
            marks[figure][language] += right

    for case in cases:
        for answer in case["faithful"]:
            kept = check(case, answer)
            mark("faithful sentences kept", case, answer, *kept)
            mark("faithful answers whole", case, answer, all(kept))
        for fault in FAULTS:
            for claim in case.get(fault, ()):
                mark(f"{fault} caught", case, claim, not all(check(case, claim)))
    return marks


def main(part: str) -> None:
    seconds = []
    with tempfile.TemporaryDirectory() as home, closing(Session(Settings(home=Path(home), web="off"))) as session:

        def check(case: dict, answer: str) -> list[bool]:
            started = time.perf_counter()
            sentences = sentences_of(case | {"answer": answer}, session)["sentences"]
            seconds.append((time.perf_counter() - started) / len(sentences))
            return [each["supported"] for each in sentences]

        marks = marks_of(cases_of(part), check)
    for figure, languages in marks.items():
        print(f"{figure}:", ", ".join(f"{name} {sum(each)} of {len(each)}" for name, each in languages.items()))
    print(f"A sentence takes a median of {statistics.median(seconds):.2f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("held-out", "tuning"), default="held-out")
    main(parser.parse_args().part)
