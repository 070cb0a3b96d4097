"""Chat messages with their intents and the roles of their words, which the sifter learns to read."""

import re
from dataclasses import dataclass
from random import Random

from pipeline.models.heads import INTENTS
from training.corpus import Searched
from training.files import rows_of
from training.libraries import PART, trained_on
from training.run import Run

_ROLE_OF_MARK = {"1": 1, "2": 2, "0": 3}  # places in heads.ROLES
_MOST_WORDS = 60
_PLAIN_QUESTIONS = 9000
_REPEATS = 3  # of the other messages, which are fewer


@dataclass(frozen=True)
class Message:
    words: list[str]
    roles: list[int]
    intent: int


def message(marked: str, intent: str) -> Message:
    """A word has the role of its first letter."""
    roles = [0] * len(plain := PART.sub(r"\2", marked))
    for found in PART.finditer(marked):
        start = len(PART.sub(r"\2", marked[: found.start()]))
        roles[start : start + len(found[2])] = [_ROLE_OF_MARK[found[1]]] * len(found[2])
    words = list(re.finditer(r"\S+", plain))[:_MOST_WORDS]
    return Message([each[0] for each in words], [roles[each.start()] for each in words], INTENTS.index(intent))


def messages_of(run: Run, corpus: list[Searched]) -> list[Message]:
    special = [message(text, intent) for intent, text in rows_of(run.data / "intents.tsv")]
    special += [message(text, "search") for (text,) in rows_of(run.data / "parts.tsv")]
    for folder in trained_on(run.data):
        for kind, _, asked, previous in rows_of(folder / "questions.tsv"):
            if kind == "T" or previous:
                special.append(message(asked, "follow-up" if previous else "search"))
    alone = []
    for questions in (each.library.questions for each in corpus):
        followed = {each.previous for each in questions}  # the first half of a two-part question among them
        alone += [each.text for each in questions if not each.previous and each.text not in followed]
    plain = [message(text, "search") for text in Random(0).sample(alone, min(len(alone), _PLAIN_QUESTIONS))]
    return _REPEATS * special + plain
