"""Fits the weights that turn the signals into a confidence: python -m training.calibrate FOLDER [SET...]

It uses the held-out libraries, and any question sets as benchmarks/question_sets.py describes them. Each one's signals
are kept in FOLDER/signals, so a run that was cut off carries on. Delete that folder after changing the models.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import question_sets
from pipeline.assistant import Assistant
from pipeline.judging.local import LocalJudge
from pipeline.judging.signals import JUDGE, MATCH, PLACE, WEIGHTS
from pipeline.records import Message
from pipeline.search.ranking import MATCH_WEIGHT
from pipeline.settings import Settings
from training.measure import held_out, history_of

_FITTED = [name for name in WEIGHTS if name not in (PLACE, MATCH)]  # a place is exact, so its weight is by design
_EVERYDAY_WEIGHT = 4  # against 1 for each public set

Asked = tuple[str, list[Message], bool]


def signals_of(assistant: Assistant, questions: Iterable[Asked]) -> Iterator[dict]:
    """Those of each question's best passage. A question that the search never sees has none."""
    judge = LocalJudge(assistant.models)
    for question, history, is_answerable in questions:
        state = assistant.ask(question, history).state
        if state.get("passages"):
            examined = (
                each
                for part, asked in enumerate(state.get("parts") or [state["question"]])
                for each in judge.examine(asked, part, state["passages"])
            )
            yield {
                "question": question,
                "answerable": is_answerable,
                **max(examined, key=lambda each: each.log_odds).signals,
            }


def everyday(folder: Path) -> Iterator[dict]:
    for assistant, library in held_out(folder):
        yield from signals_of(
            assistant, ((each.text, history_of(each), bool(each.answers)) for each in library.questions[1::3])
        )


def public(folder: Path, path: Path) -> Iterator[dict]:
    given = question_sets.load(path)
    with closing(Assistant(Settings(home=folder / "homes" / given.name, web="off"))) as assistant:
        assistant.library.add([question_sets.write_files(given.library, folder / "sets" / given.name)])
        assistant.library.wait_until_indexed()
        yield from signals_of(
            assistant, ((each.text, each.history, each.expect == "local") for each in given.questions)
        )


def calibrate(folder: Path, sets: list[Path]) -> None:
    (folder / "signals").mkdir(exist_ok=True)
    data = {}
    for name, lines in {"everyday": everyday(folder), **{path.stem: public(folder, path) for path in sets}}.items():
        if not (kept := folder / "signals" / f"{name}.json").exists():
            kept.write_text(json.dumps(list(lines)))
        # The search's preference keeps the proportion to the judge at which it ranks passages best.
        rows = [row | {JUDGE: row[JUDGE] - MATCH_WEIGHT * row[MATCH]} for row in json.loads(kept.read_bytes())]
        data[name] = (
            np.array([[row[each] for each in _FITTED] for row in rows]),
            np.array([row["answerable"] for row in rows]),
        )
    # As if half of each set's questions were answerable.
    shares = [(_EVERYDAY_WEIGHT if name == "everyday" else 1) / np.bincount(y)[y * 1] for name, (_, y) in data.items()]
    signals, answerable = (np.concatenate(each) for each in zip(*data.values(), strict=True))
    model = LogisticRegression(fit_intercept=False).fit(signals, answerable, weights := 100 * np.concatenate(shares))
    fitted = dict(zip(_FITTED, model.coef_[0].round(2).tolist(), strict=True))
    print(fitted | {MATCH: round(-MATCH_WEIGHT * fitted[JUDGE], 2)})
    for name, (x, y) in data.items():
        odds = model.decision_function(x)
        stayed, left = (odds[y] >= 0).mean(), (odds[~y] < 0).mean()
        print(
            f"{name}: area {roc_auc_score(y, odds):.3f}, routing {(stayed + left) / 2:.1%} ({stayed:.0%}, {left:.0%})"
        )
    fifths = np.minimum(model.predict_proba(signals)[:, 1] * 5, 4).astype(int)
    print(
        "Answerable, by fifths of confidence:",
        (np.bincount(fifths, weights * answerable) / np.bincount(fifths, weights)).round(2),
    )


if __name__ == "__main__":
    calibrate(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])
