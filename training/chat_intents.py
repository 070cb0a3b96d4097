"""Fits the linear model that tells chat messages apart, on their letters and the trained sifter's view of them."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from pipeline.models import heads
from pipeline.models.messages import CHAT_INTENTS, WEIGHTS, features
from training.files import rows_of, whole
from training.run import Run


def weights_of(run: Run) -> Path:
    return run.work / "weights" / WEIGHTS.name


def fit(run: Run) -> None:
    sifter = run.trained("sifter")
    intents, texts = zip(*(row for row in rows_of(run.data / "intents.tsv") if row[0] in CHAT_INTENTS), strict=True)
    outputs = sifter.run([heads.encode_words(sifter.tokenizer, text.split())[0] for text in texts])
    views = (output.mean(0)[heads.INTENT][-len(CHAT_INTENTS) :] for output in outputs)
    given, wanted = np.array(list(map(features, texts, views))), list(map(CHAT_INTENTS.index, intents))
    model = LogisticRegression(C=100, fit_intercept=False, class_weight="balanced", max_iter=300)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    print(f"Chat intents: {cross_val_score(model, given, wanted, cv=folds).mean():.0%} right, cross-validated")
    with whole(weights_of(run)) as draft:
        np.save(draft, model.fit(given, wanted).coef_.astype(np.float16))
