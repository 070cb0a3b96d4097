"""Fits the linear model that tells from a question's letters whether it compares, or wants the latest or a topic."""

from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from pipeline.models.messages import TRAIT_WEIGHTS, TRAITS, letter_runs
from training.files import rows_of, whole
from training.libraries import trained_on
from training.run import Run

_PLAIN_QUESTIONS = 8000  # which are taken to have no trait


def weights_of(run: Run) -> Path:
    return run.work / "weights" / TRAIT_WEIGHTS.name


def fit(run: Run) -> None:
    rows = (row for folder in trained_on(run.data) for row in rows_of(folder / "questions.tsv"))
    plain = [asked for kind, _, asked, previous in rows if kind != "T" and not previous]
    plain = Random(0).sample(plain, min(len(plain), _PLAIN_QUESTIONS))
    labelled = rows_of(run.data / "traits.tsv")
    weights = [_fitted(trait, labelled, plain) for trait in TRAITS]
    with whole(weights_of(run)) as draft:
        np.save(draft, np.array(weights, dtype=np.float16))


def _fitted(trait: str, labelled: list[list[str]], plain: list[str]) -> np.ndarray:
    texts = [*(text for _, text in labelled), *plain]
    wanted = np.array([label == trait for label, _ in labelled] + [False] * len(plain))
    given = vstack([csr_matrix(np.append(letter_runs(text), 1)) for text in texts])
    model = LogisticRegression(C=3, fit_intercept=False, class_weight={True: 20, False: 1}, solver="liblinear")
    found = cross_val_predict(model, given, wanted, cv=StratifiedKFold(shuffle=True, random_state=0))
    print(f"{trait}: finds {found[wanted].mean():.0%}, and {found[~wanted].mean():.1%} of the others, cross-validated")
    return model.fit(given, wanted).coef_[0]
