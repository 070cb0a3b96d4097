"""Fits the model of chat intents, after the judge: python -m training.chat_intents"""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from pipeline.models import heads
from pipeline.models.messages import CHAT_INTENTS, WEIGHTS, features
from pipeline.models.preparation import PreparedModel
from pipeline.models.specs import SIFTER
from pipeline.settings import load_settings
from training.libraries import rows_of


def fit() -> None:
    judge = PreparedModel(SIFTER, load_settings().cache)
    rows = [
        (intent, text) for intent, text in rows_of(Path(__file__).with_name("intents.tsv")) if intent in CHAT_INTENTS
    ]
    outputs = judge.network.run([judge.tokenizer.encode(text) for _, text in rows])
    given = np.array(
        [features(row[1], each.mean(0)[heads.INTENT][2:]) for row, each in zip(rows, outputs, strict=True)]
    )
    wanted = [CHAT_INTENTS.index(intent) for intent, _ in rows]
    model = LogisticRegression(C=100, fit_intercept=False, class_weight="balanced", max_iter=300)
    print(f"{cross_val_score(model, given, wanted).mean():.0%} right, cross-validated")
    np.save(WEIGHTS, model.fit(given, wanted).coef_.astype(np.float16))


if __name__ == "__main__":
    fit()
