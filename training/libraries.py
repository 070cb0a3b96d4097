"""Labelled questions, with the passages that they were written on."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.language import question as asking
from pipeline.language.chunking import CountTokens, cut_into_chunks
from pipeline.language.passages import context_of, pieces_of
from pipeline.language.structure import subject_of
from pipeline.readers.formats import extract
from pipeline.readers.source import Source
from pipeline.records import Chunk
from training.files import DATA, rows_of
from training.origins import origins_of

PART = re.compile(r"\{([012]) ([^{}]*)\}")

Place = tuple[int, int]  # a passage, and a sentence in it


@dataclass(frozen=True)
class Text:
    """A passage as the models read it."""

    context: str
    sentences: tuple[str, ...]

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.context, " ".join(self.sentences))))


@dataclass
class Question:
    """`answers` maps a passage to the sentences needed, the most direct first; to none where they are not labelled.

    `related` passages hold the rest of an answer, so they are no negatives. `near` ones are mistaken for an answer.
    """

    text: str
    previous: str = ""
    answers: dict[int, list[int]] = field(default_factory=dict)
    related: set[int] = field(default_factory=set)
    near: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        """As the models read it."""
        return str(asking.Question(self.text, [self.previous]))

    def add_answer(self, places: list[Place]) -> None:
        best = places[0][0]
        self.answers.setdefault(best, list(dict.fromkeys(number for passage, number in places if passage == best)))
        self.related |= {passage for passage, _ in places}


@dataclass
class Library:
    """`lost` counts the questions that were left out, since the readers no longer give their sentences."""

    name: str
    texts: list[Text] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    lost: int = 0


def held_out(data: Path = DATA) -> list[Path]:
    """The folders of the libraries that no model is trained on."""
    return [data / "questions" / name for (name,) in rows_of(data / "questions" / "held-out.txt")]


def trained_on(data: Path = DATA) -> list[Path]:
    return sorted({path.parent for path in data.glob("questions/*/questions.tsv")} - set(held_out(data)))


def documents_of(folder: Path, work: Path) -> list[Path]:
    """In the order of its origins. `work` is where training.download put those that are not made up."""
    return [
        (work / folder.name if "repo" in each else folder) / "documents" / each["file"] for each in origins_of(folder)
    ]


def read_library(folder: Path, work: Path, count_tokens: CountTokens) -> Library:
    library = Library(folder.name)
    places: dict[str, Place] = {}
    for text, labels in labelled_texts(folder, work, count_tokens):
        places |= {label: (len(library.texts), number) for number, label in enumerate(labels)}
        library.texts.append(text)
    for kind, given, question in _questions(folder):
        if _label(question, kind, [each.split(",") for each in given.split("/") if each], places):
            library.questions.append(question)
        else:
            library.lost += 1
    return library


def labelled_texts(folder: Path, work: Path, count_tokens: CountTokens) -> Iterator[tuple[Text, list[str]]]:
    """Each passage, with the labels of its sentences."""
    seen: Counter[str] = Counter()
    for origin, path in zip(origins_of(folder), documents_of(folder, work), strict=True):
        file, pages = origin["file"], origin.get("pages")
        extraction = extract(Source(path), file)
        subject = subject_of(extraction)
        for chunk in cut_into_chunks(extraction, count_tokens):
            text = text_of(file, extraction.title, chunk, subject)
            labels = [fingerprint(file, each, seen) for each in text.sentences]  # repeats count from the first page
            if not pages or pages[0] <= (chunk.page or 0) <= pages[1]:
                yield text, labels


def text_of(source: str, title: str, chunk: Chunk, subject: str = "") -> Text:
    spans = pieces_of(chunk.text, is_row=chunk.row is not None)
    return Text(
        context_of(source, title, chunk.heading, chunk.text, subject, chunk.lead_in),
        tuple(chunk.text[a:b] for a, b in spans),
    )


def fingerprint(file: str, sentence: str, seen: Counter[str]) -> str:
    """Names a sentence without quoting it, whatever its marks and spacing. `seen` tells repeats apart."""
    letters = file + re.sub(r"[\W_]", "", sentence.casefold())
    seen[letters] += 1
    return hashlib.sha1(f"{letters}{seen[letters]}".encode()).hexdigest()[:7]


def _questions(folder: Path) -> Iterator[tuple[str, str, Question]]:
    """Each with its kind and labels. "the fee for {1 cars} {0 and} {2 bikes}" is two."""
    for kind, labels, asked, previous in rows_of(folder / "questions.tsv"):
        if kind == "T":
            first, second = (_part(asked, number) for number in "12")
            yield from zip("AA", labels.split(";"), (Question(first), Question(second, first)), strict=True)
        else:
            yield kind, labels, Question(asked, previous)


def _part(marked: str, number: str) -> str:
    return " ".join(PART.sub(lambda found: found[2] if found[1] == number else "", marked).split())


def _label(question: Question, kind: str, alternatives: list[list[str]], places: dict[str, Place]) -> bool:
    """Whether it could. With one of its answers lost, a question would teach that answer as a negative."""
    found = [[places[label] for label in labels if label in places] for labels in alternatives]
    if kind == "N":
        question.near = list(dict.fromkeys(passage for each in found for passage, _ in each))
        return True
    if not all(found) or (kind == "A" and any(labels[0] not in places for labels in alternatives)):
        return False
    for each in found:
        if kind == "A":
            question.add_answer(each)
        else:  # no sentence is singled out, so the passage with most of them answers
            passages = Counter(passage for passage, _ in each)
            question.answers[passages.most_common(1)[0][0]] = []
            question.related |= set(passages)
    return True
