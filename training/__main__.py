"""Trains every model into WORK/weights, from the documents that training.download put in WORK."""

import argparse
import sys
from functools import partial
from pathlib import Path

from training import chat_intents, corpus, tasks, traits
from training.embedder import train_embedder
from training.judge import train_judge
from training.report import report
from training.run import Run


def rebuild(run: Run) -> None:
    """Whatever is in the folder already is not made again."""
    corpus.prepare(run)
    steps = {
        run.weights("judge"): partial(train_judge, run, "judge"),
        run.weights("sifter"): partial(train_judge, run, "sifter"),
        run.weights("embedder"): partial(train_embedder, run),
        chat_intents.weights_of(run): partial(chat_intents.fit, run),
        traits.weights_of(run): partial(traits.fit, run),
        tasks.weights_of(run): partial(tasks.fit, run),
    }
    for result, step in steps.items():
        if not result.exists():
            step()
    report(run)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--only", nargs="+", default=[""], metavar="NAME", help="the libraries whose names start so")
    parser.add_argument("--steps", type=int, help="the most steps for each model")
    given = parser.parse_args()
    run = Run(given.work, tuple(given.only), given.steps)
    if missing := corpus.missing_documents(run):
        sys.exit(f"{len(missing)} documents are missing, such as {missing[0]}. Run python -m training.download first.")
    rebuild(run)
