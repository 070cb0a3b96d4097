"""Chat messages with their intents and the roles of their words, for the judge's planning heads."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from pipeline.models.heads import INTENTS
from training.libraries import PART, QUESTIONS, Library, rows_of

_ROLE_OF_MARK = {"1": 1, "2": 2, "0": 3}


@dataclass(frozen=True)
class Message:
    """`intent` and `is_quiz` are None where they are not known."""

    words: list[str]
    roles: list[int]
    intent: int | None
    is_quiz: bool | None = None


def message(marked: str, intent: str | None, is_quiz: bool | None = None) -> Message:
    roles, end = [], 0
    for found in PART.finditer(marked):
        roles += [0] * (found.start() - end) + [_ROLE_OF_MARK[found[1]]] * len(found[2])
        end = found.end()
    plain = PART.sub(r"\2", marked)
    roles += [0] * (len(plain) - len(roles))
    words, at = plain.split(), 0
    by_word = []
    for word in words:
        at = plain.index(word, at)
        by_word.append(roles[at])
        at += len(word)
    return Message(words, by_word, None if intent is None else INTENTS.index(intent), is_quiz)


def written_messages(held_out: set[str]) -> list[Message]:
    folder = Path(__file__).parent
    found = [message(text, intent) for intent, text in rows_of(folder / "intents.tsv")]
    found += [message(text, "search") for (text,) in rows_of(folder / "parts.tsv")]
    for path in sorted(QUESTIONS.glob("*/questions.tsv")):
        for kind, _, asked, previous in rows_of(path) if path.parent.name not in held_out else ():
            if kind == "T" or previous:
                found.append(message(asked, "follow-up" if previous else "search", is_quiz=False))
    return found


def ordinary_messages(libraries: list[Library], count: int, random: Random) -> list[Message]:
    """Questions that ask one thing and stand alone."""
    found = []
    for library in libraries:
        followed = {each.previous for each in library.questions}  # the first half of a two-part question among them
        alone = (each.text for each in library.questions if not each.previous and each.text not in followed)
        found += [message(text, "search", library.is_quiz) for text in alone]
    return random.sample(found, min(count, len(found)))
