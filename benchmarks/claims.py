"""Measures the review on Korean claims and across languages, and times it: `python -m benchmarks.claims`."""

import statistics
import time
import tomllib
from collections import defaultdict
from pathlib import Path

from pipeline.cli.check_command import sentences_of
from pipeline.language.scripts import is_korean
from pipeline.models.local import Models
from pipeline.settings import load_settings

KINDS = ("faithful", "unfaithful", "number", "negation")


def main() -> None:
    models = Models(load_settings())
    cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["case"]

    def stands(answer: str, passages: list[str]) -> bool:
        checked = sentences_of({"answer": answer, "passages": passages}, models)
        return all(sentence["supported"] for sentence in checked["sentences"])

    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        source = "Korean" if is_korean(case["passages"][0]) else "English"
        for kind in KINDS:
            for claim in case[kind]:
                pair = f"{'Korean' if is_korean(claim) else 'English'} claim, {source} source"
                right[pair][kind].append(stands(claim, case["passages"]) == (kind == "faithful"))
    for pair, kinds in right.items():
        print(f"{pair}:", ", ".join(f"{kind} {sum(marks)} of {len(marks)}" for kind, marks in kinds.items()))

    seconds = []
    for case in cases:
        started = time.perf_counter()
        stands(" ".join(case["faithful"][:3]), case["passages"])
        seconds.append(time.perf_counter() - started)
    print(f"Three sentences: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
