"""Fits the weights that turn the signals into a confidence: python -m training.calibrate FOLDER [SET...]

It uses the held-out libraries, and any question sets as benchmarks/question_sets.py describes them. Each one's signals
are kept in FOLDER/signals, so a run that was cut off carries on. Delete that folder after changing the models.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import question_sets
from pipeline.judging.signals import JUDGE, MATCH, WEIGHTS
from pipeline.judging.trained import TrainedJudge
from pipeline.records import Message
from pipeline.search.ranking import MATCH_WEIGHT
from pipeline.session import Session
from pipeline.settings import Settings
from training.measure import held_out, history_of

_EVERYDAY_WEIGHT = 4  # against 1 for each public set

Asked = tuple[str, list[Message], bool]


def signals_of(session: Session, questions: Iterable[Asked]) -> Iterator[dict]:
    """Those of each question's best passage. A question that the search never sees has none."""
    judge = TrainedJudge(session.parts.models)
    for question, history, is_answerable in questions:
        state = session.ask(question, history).state
        if state.get("passages"):
            examined = (
                each
                for part, asked in enumerate(state.get("parts") or [state["question"]])
                for each in judge.examine(asked, part, state["passages"])
            )
            best = max(examined, key=lambda each: each.log_odds)
            yield {"question": question, "answerable": is_answerable, "style": best.style, **best.signals}


def everyday(folder: Path) -> Iterator[dict]:
    for session, library in held_out(folder):
        yield from signals_of(
            session, ((each.text, history_of(each), bool(each.answers)) for each in library.questions[1::3])
        )


def public(folder: Path, path: Path) -> Iterator[dict]:
    given = question_sets.load(path)
    with closing(Session(Settings(home=folder / "homes" / given.name, web="off"))) as session:
        session.library.add([question_sets.write_files(given.library, folder / "sets" / given.name)])
        session.library.wait_until_indexed()
        yield from signals_of(session, ((each.text, each.history, each.expect == "local") for each in given.questions))


def calibrate(folder: Path, sets: list[Path]) -> None:
    (folder / "signals").mkdir(exist_ok=True)
    rows = []
    for name, lines in {"everyday": everyday(folder), **{path.stem: public(folder, path) for path in sets}}.items():
        if not (kept := folder / "signals" / f"{name}.json").exists():
            kept.write_text(json.dumps(list(lines)))
        own = json.loads(kept.read_bytes())
        sizes, weight = Counter(row["answerable"] for row in own), 100 * (_EVERYDAY_WEIGHT if name == "everyday" else 1)
        # As if half of each set's questions were answerable.
        rows += [row | {"set": name, "weight": weight / sizes[row["answerable"]]} for row in own]
    for style in WEIGHTS:
        print(
            style,
            fit([row for row in rows if row["style"] == style], [each for each in WEIGHTS[style] if each != MATCH]),
        )
    report(rows)


def fit(rows: list[dict], names: list[str]) -> dict[str, float]:
    """Also gives each row its confidence. The search keeps the proportion to the judge at which it ranks best."""
    signals = [[row[name] - (name == JUDGE) * MATCH_WEIGHT * row[MATCH] for name in names] for row in rows]
    model = LogisticRegression(fit_intercept=False)
    model.fit(signals, [row["answerable"] for row in rows], [row["weight"] for row in rows])
    for row, (_, confidence) in zip(rows, model.predict_proba(signals), strict=True):
        row["confidence"] = confidence
    fitted = dict(zip(names, model.coef_[0].round(2).tolist(), strict=True))
    return fitted | {MATCH: round(-MATCH_WEIGHT * fitted[JUDGE], 2)}


def report(rows: list[dict]) -> None:
    sets, answerable, sure, weights = (
        np.array([row[key] for row in rows]) for key in ("set", "answerable", "confidence", "weight")
    )
    for name in dict.fromkeys(sets):
        y, p = answerable[sets == name], sure[sets == name]
        print(
            f"{name}: area {roc_auc_score(y, p):.3f}, routing {((p[y] >= 0.5).mean() + (p[~y] < 0.5).mean()) / 2:.1%}"
        )
    fifths = np.minimum(sure * 5, 4).astype(int)
    print("Answerable, by fifths:", (np.bincount(fifths, weights * answerable) / np.bincount(fifths, weights)).round(2))


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])
