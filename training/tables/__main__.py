"""Trains the table ranker into WORK/weights, and measures it on the held-out libraries."""

import argparse
import pickle
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.models.local import Models
from pipeline.scripts import is_korean
from pipeline.settings import load_settings
from pipeline.tables.ranker.meaning import Meaning
from pipeline.tables.ranker.ranking import WEIGHTS, Ranker
from training.download import from_clones, from_github
from training.files import DATA, whole
from training.tables import examples, measure, sheets, wikipedia
from training.tables.fit import fit

_SHARE = 2000  # questions that are worked through at a time


def kept(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        with whole(path) as draft:
            draft.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def all_examples(work: Path) -> list[examples.Example]:
    def made(make: Callable[[Meaning], Iterable[examples.Example]]) -> list[examples.Example]:
        with sheets.remembering(work) as meaning:
            return list(make(meaning))

    makers = {"written": partial(examples.written, work), "templates": partial(examples.from_templates, work)}
    for start in range(0, len(wikipedia.questions(work)), _SHARE):
        makers[f"wikipedia-{start}"] = partial(wikipedia.examples, work, share=slice(start, start + _SHARE))
    return [each for name, make in makers.items() for each in kept(work / f"tables/{name}.pickle", partial(made, make))]


def main(work: Path, rounds: list[int]) -> None:
    paths = [work / f"tables/network-{seed}.pickle" for seed in range(len(rounds))]
    found = [] if all(map(Path.exists, paths)) else all_examples(work)
    trained = [kept(path, partial(fit, found, rounds[seed], seed)) for seed, path in enumerate(paths)]
    with whole(weights := work / "weights" / WEIGHTS.name) as draft:
        np.savez_compressed(
            draft, **{name: np.array([each[name] for each in trained], np.float16) for name in trained[0]}
        )
    ranker = Ranker(Models(load_settings()).word_embedder, weights)
    tried = list(measure.trials(DATA / "tables/held-out", work, ranker))
    measure.report("Held-out workbooks", tried)
    measure.report("Those asked in Korean", [each for each in tried if is_korean(each.case.question)])
    measure.report("Held-out Wikipedia tables", list(measure.wikipedia_trials(work, ranker)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.tables", description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK", help="where training.download put the documents")
    parser.add_argument("--clones", type=Path, help="as for training.download")
    parser.add_argument("--rounds", type=int, nargs="+", default=[24, 12], help="of each network")
    given = parser.parse_args()
    wikipedia.download(given.work, partial(from_clones, given.clones) if given.clones else from_github)
    main(given.work, given.rounds)
