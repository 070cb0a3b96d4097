"""How well the trained models do on the held-out libraries, each by itself."""

import numpy as np
from sklearn.metrics import roc_auc_score

from training.corpus import Searched, held_out_part, search
from training.run import Run
from training.scores import Scores, scores_of

_READ = 8


def report(run: Run) -> None:
    if not (corpus := held_out_part(run)):
        return
    embedder = run.trained("embedder")
    print("Before training:", _finding(corpus))
    print("The embedder:", _finding([Searched(each.library, search(each.library, embedder)) for each in corpus]))
    for kind in ("sifter", "judge"):
        print(f"The {kind}:", _judging(corpus, scores_of(run, kind, corpus)))


def _finding(corpus: list[Searched]) -> str:
    found = [
        [bool(question.related & set(candidates[:count])) for count in (1, _READ)]
        for each in corpus
        for question, candidates in zip(each.library.questions, each.candidates, strict=True)
        if question.answers
    ]
    first, within = np.mean(found, axis=0)
    return f"the search puts a helpful passage first for {first:.0%}, and in the first {_READ} for {within:.0%}"


def _judging(corpus: list[Searched], scores: dict[str, Scores]) -> str:
    answerable, best_scores, helped = [], [], 0
    for each in corpus:
        rows = zip(each.library.questions, each.candidates, scores[each.library.name], strict=True)
        for question, candidates, scored in rows:
            best = max(candidates[:_READ], key=scored.__getitem__)
            answerable.append(bool(question.answers))
            best_scores.append(scored[best])
            helped += best in question.related
    area = roc_auc_score(answerable, best_scores)
    return f"its choice among {_READ} helps for {helped / sum(answerable):.0%}; area under the ROC curve {area:.2f}"
