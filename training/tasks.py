"""Fits the linear models that tell which task a message sets, and which of its words that is about.

A line of tasks.tsv is a label and a pattern, or a slot's name and its fillings. In a pattern, `(a|b)` is either,
`{name}` is a slot, and `[...]` marks what the task is about. `python -m training.tasks` fits the shipped weights anew.
"""

import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from pipeline.language.terms import STOP_WORDS
from pipeline.models import tasks
from pipeline.scripts import is_korean
from training.files import DATA, rows_of, whole
from training.libraries import trained_on
from training.run import Run

_DRAWS = 400  # of each pattern
_REPEATS = 20  # of the chat messages, which are few
_PLAIN_COUNTS = 0.25  # an ordinary question, against a drawn example; those that look like a task teach more
_HIDDEN = 0.35  # of each example's features, so that no pattern is known by one word alone
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")


def weights_of(run: Run) -> Path:
    return run.work / "weights" / tasks.WEIGHTS.name


def fit(run: Run) -> None:
    _fit(run.data, weights_of(run))


def _fit(data: Path, out: Path) -> None:
    rows = (row for folder in trained_on(data) for row in rows_of(folder / "questions.tsv"))
    plain = [asked for kind, _, asked, _ in rows if kind != "T"]
    drawn = _drawn(rows_of(data / "tasks.tsv"), plain)
    examples = [(label, re.sub(r"[][]", "", text)) for label, text in drawn]
    examples += [("other", text) for text in [*plain, *(text for _, text in rows_of(data / "traits.tsv"))]]
    chat = rows_of(data / "intents.tsv")
    examples += _REPEATS * [(intent if intent == "documents" else "other", text) for intent, text in chat]
    counts = np.where(np.arange(len(examples)) < len(drawn), 1, _PLAIN_COUNTS)
    given = [tasks.message_features(text) for _, text in examples]
    labels = _fitted(given, [tasks.LABELS.index(label) for label, _ in examples], _HIDDEN, counts)
    marked = [(label, *_marks(text)) for label, text in drawn[::2] if "[" in text]
    given = [each for label, words, _ in marked for each in tasks.word_features(words, label)]
    words = _fitted(given, [each for _, _, marks in marked for each in marks], _HIDDEN / 3)
    with whole(out) as draft:
        np.savez_compressed(draft, labels=labels, words=words)


def _fitted(
    features: list[list[int]], wanted: list[int], hidden: float, counts: np.ndarray | None = None
) -> np.ndarray:
    ends = np.cumsum([0, *map(len, features)])
    shown = (np.random.default_rng(0).random(ends[-1]) > hidden).astype(np.float32)
    given = csr_matrix((shown, np.concatenate(features), ends), (len(wanted), tasks.BUCKETS))
    model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=200)
    weights = model.fit(given, wanted, counts).coef_.T
    return (np.round(weights * 128) / 128).astype(np.float16)  # rounded, they pack to a fraction


def _drawn(rows: list[list[str]], plain: list[str]) -> list[tuple[str, str]]:
    """Real questions, and words out of them, fill the open slots, so that no subject speaks for a task."""
    random = Random(0)
    slots = {name: fillings.split("|") for name, fillings in rows if name not in tasks.LABELS}
    for question, topic, korean in (("question", "topic", False), ("질문", "주제", True)):
        slots[question] = [each.rstrip("?. ") for each in plain if is_korean(each) == korean and len(each) < 60]
        slots[question] = [each for each in slots[question] if not set(each) & set("[]{}()|")]
        slots[topic] = [found for each in slots[question] if (found := _topic(each, random))]

    def filled(text: str) -> str:
        while (more := _CHOICE.sub(lambda found: random.choice(found[1].split("|")), text)) != text:
            text = more
        more = _SLOT.sub(lambda found: random.choice(slots[found[1]]), text)
        return " ".join(text.split()) if more == text else filled(more)

    return [(label, filled(pattern)) for label, pattern in rows if label in tasks.LABELS for _ in range(_DRAWS)]


def _topic(question: str, random: Random) -> str:
    words = question.split()[:-1] if is_korean(question) else question.split()[1:]
    start = random.randrange(len(words) or 1)
    words = words[start : start + random.choice([1, 1, 2, 2, 3, 4])]
    return " ".join(words) if words and not {words[0].lower(), words[-1].lower()} & (STOP_WORDS - {"the"}) else ""


def _marks(text: str) -> tuple[list[str], list[int]]:
    words = list(re.finditer(r"\S+", text))
    inside = [text.count("[", 0, each.start() + 1) > text.count("]", 0, each.start()) for each in words]
    kept = [(plain, int(mark)) for each, mark in zip(words, inside, strict=True) if (plain := each[0].strip("[]"))]
    return [re.sub(r"[][]", "", word) for word, _ in kept], [mark for _, mark in kept]


def report(data: Path) -> None:
    """On messages and questions that nothing was fitted to."""
    right: Counter[bool] = Counter()
    for label, text, *subject in rows_of(data / "held-out" / "tasks.tsv"):
        likely = tasks.likelihoods(text)
        task = tasks.task_of(likely)
        found = [task or ("documents" if likely["documents"] >= tasks.MAY_LIST else "other")]
        found += [tasks.subject_of(text, task)] if task and subject else []
        right[found == [label, *subject]] += 1
        if found != [label, *subject]:
            print(f"  {text} -> {found}")
    lines = [line for path in data.glob("held-out/*/questions.jsonl") for line in path.read_text("utf-8").splitlines()]
    caught = [asked for line in lines if tasks.task_of(tasks.likelihoods(asked := json.loads(line)["question"]))]
    print(f"Tasks: {right[True]} of {right.total()} right. Caught {len(caught)} of {len(lines)} questions: {caught}")


if __name__ == "__main__":
    _fit(DATA, tasks.WEIGHTS)
    report(DATA)
