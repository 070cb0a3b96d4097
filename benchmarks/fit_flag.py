"""Fits the success flag's weights: `python -m benchmarks.fit_flag FOLDER SET...`.

It fits on the given sets and on the folders under `cases/`, and prints routing: for each set with weights fitted
without it, then with the final weights. HELD_OUT_CASES are only ever reported on. Libraries are kept in FOLDER.
"""

import argparse
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import question_sets
from pipeline.answers.flag import weights
from pipeline.answers.flag.signals import examine
from pipeline.answers.followups import resolve_followup
from pipeline.answers.grading import contenders
from pipeline.assistant import Assistant
from pipeline.models.local import Models
from pipeline.search.local import search_library
from pipeline.settings import Settings

HELD_OUT_CASES = ("lease", "minutes", "prices-ko", "school-ko", "software")
CASES, HELD_OUT = "cases, fitted on", "cases, held out"
NAMES = list(weights.FITTED)
_ROUNDS = 3


@dataclass(frozen=True)
class Example:
    """`signals` has a row for each contending passage that no veto rules out."""

    group: str
    question: question_sets.Question
    signals: np.ndarray

    @property
    def is_answerable(self) -> bool:
        return self.question.expect == "local"

    def log_odds(self, rule: np.ndarray) -> float:
        return float((self.signals @ rule[1:]).max(initial=-20) + rule[0])


def examples_of(path: Path, group: str, folder: Path, models: Models) -> list[Example]:
    given, examples = question_sets.load(path), []
    with closing(Assistant(Settings(home=folder / given.name / "local"), models)) as assistant:
        library = assistant.library
        library.add([question_sets.write_files(given.library, folder / given.name / "local-files")])
        library.wait_until_indexed()
        for question in given.questions:
            text = question.text
            if question.history:
                text = resolve_followup(text, question.history, library, models).query
            passages = search_library(text, library, models).kept
            found = [examine(text, passages[index], passages, models).signals for index in contenders(passages)]
            rows = [[each.get(name, 0.0) for name in NAMES] for each in found if not each.keys() & weights.VETOES]
            examples.append(Example(group, question, np.array(rows).reshape(-1, len(NAMES))))
    return examples


def fit(examples: list[Example]) -> np.ndarray:
    """The base rate, then the weights. Every group counts alike, and so do its answerable and unanswerable halves.

    A question is labelled, not a passage, so each round learns from the passage that the last round liked best.
    """
    halves = [(each.group, each.is_answerable) for each in examples]
    usable = [each for each in examples if len(each.signals)]
    shares = [100 / halves.count((each.group, each.is_answerable)) for each in usable]
    rule = np.zeros(1 + len(NAMES))
    for _ in range(_ROUNDS):
        best = [each.signals[(each.signals @ rule[1:]).argmax()] for each in usable]
        model = LogisticRegression(max_iter=1000).fit(best, [each.is_answerable for each in usable], shares)
        rule = np.concatenate([model.intercept_, model.coef_[0]])
    return rule


def routing(examples: list[Example], rule: np.ndarray) -> str:
    stayed = 100 * np.mean([each.log_odds(rule) >= 0 for each in examples if each.is_answerable])
    left = 100 * np.mean([each.log_odds(rule) < 0 for each in examples if not each.is_answerable])
    return f"{(stayed + left) / 2:.1f} (stayed {stayed:.0f}, left {left:.0f})"


def print_calibration(predictions: list[tuple[float, bool]]) -> None:
    """As if half of all questions were answerable, which is what the fit assumes."""
    odds, answerable = map(np.array, zip(*predictions, strict=True))
    confidence, shares = 1 / (1 + np.exp(-odds)), np.where(answerable, 1 / answerable.sum(), 1 / (~answerable).sum())
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        band = (confidence >= low) & (confidence < low + 0.2)
        share = np.average(answerable[band], weights=shares[band])
        print(f"confidence {low:.0%} to {low + 0.2:.0%}: {band.sum()} questions, {share:.0%} answerable")


def main(folder: Path, paths: list[Path], models: Models) -> list[Example]:
    groups = {path: path.stem for path in paths}
    cases = sorted(question_sets.CASES.iterdir())
    groups |= {path: HELD_OUT if path.name in HELD_OUT_CASES else CASES for path in cases}
    examples = [each for path, group in groups.items() for each in examples_of(path, group, folder, models)]
    fitted_on = [each for each in examples if each.group != HELD_OUT]
    final, predictions = fit(fitted_on), []
    for group in dict.fromkeys(groups.values()):
        own = [each for each in examples if each.group == group]
        without = fit([each for each in fitted_on if each.group != group])
        predictions += [(each.log_odds(without), each.is_answerable) for each in own]
        print(f"{group}, {len(own)} questions: fitted without it {routing(own, without)}; final {routing(own, final)}")
    print_calibration(predictions)
    print(f"BASE = {final[0]:.2f}\nFITTED = {dict(zip(NAMES, final[1:].round(2).tolist(), strict=True))}")
    return examples


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="outside the repository")
    parser.add_argument("sets", type=Path, nargs="+", help="see question_sets.py")
    arguments = parser.parse_args()
    main(arguments.folder.resolve(), arguments.sets, Models(Settings()))
