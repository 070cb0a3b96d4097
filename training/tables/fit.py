"""Fits `pipeline/tables/vouching.json`, or scores the held-out questions. Fit again when the judge or embedder changes.

python -m training.tables.fit FOLDER [--score]
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.settings import Settings, load_settings
from pipeline.storage.database import Database
from pipeline.tables import answer_from_tables, answering, vouching
from training.download import download
from training.tables.labels import Case, cases_in, is_right

HERE = Path(__file__).parent
_OF_THE_JUDGE = HERE.parent / "questions"
_FEWEST_TABLES = 3  # that a signal must occur in


@dataclass(frozen=True)
class Trial:
    case: Case
    verdict: str
    signals: vouching.Signals | None


def trials(path: Path, folder: Path, models: Models) -> Iterator[Trial]:
    for table, cases in groupby(sorted(cases_in(path), key=lambda each: each.table), lambda each: each.table):
        own = _OF_THE_JUDGE / table / "documents"
        with tempfile.TemporaryDirectory() as home, patch("pipeline.library.indexer.Indexer.start"):
            database = Database(Path(home))
            library = Library(Settings(home=Path(home)), database, models.embedder)
            library.add([own if own.is_dir() else folder / table / "documents"])
            previous = ""
            for case in cases:
                trial, previous = _try(case, previous if case.follows_up else "", library, models)
                yield trial
            library.close()
            database.close()


def _try(case: Case, previous: str, library: Library, models: Models) -> tuple[Trial, str]:
    with (
        patch.object(vouching, "log_odds", wraps=vouching.log_odds) as weighed,
        patch.object(answering, "answered", wraps=answering.answered) as answered,
    ):
        outcome = answer_from_tables(case.question, previous, library, models, None)
    if outcome is None:
        return Trial(case, "searched", None), case.question
    verdict = "asked" if not answered.called else "right" if is_right(case, answered.call_args.args[0]) else "wrong"
    return Trial(case, verdict, weighed.call_args.args[0] if weighed.called else None), outcome.question


def fit(tried: list[Trial]) -> vouching.Signals:
    """The judge is too sure on tables that it was trained on, so its signals from those get weights of their own."""
    weighed = [(each, each.signals) for each in tried if each.signals]
    tables = defaultdict(set)
    for trial, signals in weighed:
        for name in signals:
            tables[name].add(trial.case.table)
    rows = [
        {
            f"seen {name}" if "judge" in name and (_OF_THE_JUDGE / trial.case.table).is_dir() else name: float(value)
            for name, value in signals.items()
            if len(tables[name]) >= _FEWEST_TABLES
        }
        for trial, signals in weighed
    ]
    stands = [each.verdict != "wrong" and each.case.kind != "near miss" for each, _ in weighed]
    vectorizer = DictVectorizer(sparse=False)
    model = LogisticRegression(C=0.3, max_iter=500, fit_intercept=False).fit(vectorizer.fit_transform(rows), stands)
    weights = zip(vectorizer.feature_names_, np.round(model.coef_[0], 2).tolist(), strict=True)
    return {name: weight for name, weight in weights if abs(weight) >= 0.05 and not name.startswith("seen ")}


def main(folder: Path, scoring: bool) -> None:
    print(*download(folder, data=HERE / "origins"), sep="\n")
    models = Models(load_settings())
    if scoring:
        counts = Counter((each.case.kind, each.verdict) for each in trials(HERE / "held-out.txt", folder, models))
        print(*(f"{kind}, {verdict}: {count}" for (kind, verdict), count in sorted(counts.items())), sep="\n")
        return
    with patch.object(vouching, "log_odds", return_value=9.0):  # every plan is carried out, to learn which were right
        weights = fit(list(trials(HERE / "questions.txt", folder, models)))
    vouching.WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where training.download put the documents")
    parser.add_argument("--score", action="store_true")
    given = parser.parse_args()
    main(given.folder, given.score)
