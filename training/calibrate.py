"""Fits the confidence to the held-out libraries: python -m training.calibrate WORK

It prints the weights for pipeline/judging/signals.py, and how often the present ones' replies are right. It uses the
replies that training.measure keeps.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pipeline.judging.signals import BASE, WEIGHTS
from training.measure import Outcome, outcomes

_BANDS = (0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def fitted(found: list[Outcome]) -> dict[str, float]:
    """Only the scale and the starting point move. The weights' proportions decide which passage wins."""
    given = [[sum(added for name, added in each["signals"].items() if name != BASE)] for each in found]
    model = LogisticRegression(C=100).fit(given, [each["if_answered"] == "right" for each in found])
    weights = {name: round(weight * float(model.coef_[0, 0]), 2) for name, weight in WEIGHTS.items()}
    return weights | {BASE: round(float(model.intercept_[0]), 2)}


def report(found: list[Outcome]) -> None:
    confidence = expit([sum(each["signals"].values()) for each in found])
    verdicts, bands = np.array([each["if_answered"] for each in found]), np.digitize(confidence, _BANDS)
    for band, (low, high) in enumerate(zip((0, *_BANDS), (*_BANDS, 1), strict=True)):
        if len(own := verdicts[bands == band]):
            right, partial = (np.mean(own == each) for each in ("right", "partial"))
            print(f"{low:.0%} to {high:.0%}: {len(own)} questions, {right:.0%} right, {partial:.0%} in part")


if __name__ == "__main__":
    graded = [each for each in outcomes(Path(sys.argv[1])) if each["signals"]]
    report(graded)
    print(fitted(graded))
