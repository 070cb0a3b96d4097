"""Labelled questions, with the passages that they were written on."""

import csv
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.language.chunking import CountTokens, cut_into_chunks
from pipeline.language.passages import context_of, pieces_of
from pipeline.readers.formats import extract
from pipeline.readers.source import Source
from pipeline.records import Block, Chunk, Extraction

QUESTIONS = Path(__file__).with_name("questions")
_MOST_OF_A_QUIZ = 1800
PART = re.compile(r"\{([012]) ([^{}]*)\}")


@dataclass(frozen=True)
class Text:
    context: str
    sentences: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.context}: {' '.join(self.sentences)}"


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


@dataclass
class Library:
    name: str
    texts: list[Text] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    is_quiz: bool = False
    likeliest: list[list[int]] = field(default_factory=list)  # for each question, what a search finds
    strangers: list[Text] = field(default_factory=list)  # and the likeliest of some passages on other subjects


def text_of(source: str, title: str, chunk: Chunk) -> Text:
    spans = pieces_of(chunk.text, is_row=chunk.row is not None)
    return Text(context_of(source, title, chunk.heading, chunk.text), tuple(chunk.text[a:b] for a, b in spans))


def fingerprint(file: str, sentence: str, seen: Counter[str]) -> str:
    """Names a sentence without quoting it, whatever its marks and spacing."""
    letters = file + re.sub(r"[\W_]", "", sentence.casefold())
    seen[letters] += 1
    return hashlib.sha1(f"{letters}{seen[letters]}".encode()).hexdigest()[:7]


def parts_of(marked: str) -> tuple[str, str]:
    """The two questions in "the fee for {1 cars} {0 and} {2 bikes}"."""
    first, second = (PART.sub(lambda found, n=n: found[2] if found[1] == n else "", marked) for n in "12")  # type: ignore[misc]
    return " ".join(first.split()), " ".join(second.split())


def rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def is_whole(folder: Path, downloads: Path) -> bool:
    origins = json.loads((folder / "origin.json").read_bytes())
    return all((downloads / folder.name / "documents" / each["file"]).exists() for each in origins if "repo" in each)


def own_library(folder: Path, downloads: Path, count_tokens: CountTokens) -> Library:
    """A question is left out if the readers no longer give its most direct sentence."""
    library, places = Library(folder.name), {}
    seen: Counter[str] = Counter()
    for origin in json.loads((folder / "origin.json").read_bytes()):
        name = origin["file"]
        extraction = extract(
            Source((downloads / folder.name if "repo" in origin else folder) / "documents" / name), name
        )
        for chunk in cut_into_chunks(extraction, count_tokens):
            text = text_of(name, extraction.title, chunk)
            for number, sentence in enumerate(text.sentences):
                places[fingerprint(name, sentence, seen)] = len(library.texts), number
            library.texts.append(text)
    for kind, labels, asked, previous in rows_of(folder / "questions.tsv"):
        if kind == "T":
            first, second = parts_of(asked)
            pairs = zip((Question(first), Question(second, first)), labels.split(";"), strict=True)
        else:
            pairs = zip([Question(asked, previous)], [labels], strict=True)
        for question, label in pairs:
            alternatives = [each.split(",") for each in label.split("/") if each]
            found = [[places[mark] for mark in marks if mark in places] for marks in alternatives]
            if kind == "N":
                question.near = [passage for each in found for passage, _ in each]
            elif any(marks[0] not in places for marks in alternatives):
                continue
            else:
                _label(question, found)
                if kind == "P":  # a row whose cells are not labelled
                    question.answers = {passage: [] for passage in question.answers}
            library.questions.append(question)
    return library


def column_library(folder: Path, downloads: Path) -> Library:
    """A table's columns as one text, and questions that name the columns which they measure or filter by."""
    name = json.loads((folder / "origin.json").read_bytes())[0]["file"]
    path = next(each for root in (downloads / folder.name, folder) if (each := root / "documents" / name).exists())
    rows = [block.row for block in extract(Source(path), name).blocks if block.row]
    columns = rows[0]["columns"]
    examples = (
        [*dict.fromkeys(filter(None, (row["cells"][at][:30] for row in rows[:50])))] for at in range(len(columns))
    )
    text = Text(
        "columns", tuple(f"{column} ({', '.join(each[:3])})" for column, each in zip(columns, examples, strict=True))
    )
    questions = [
        Question(asked, "", {0: [columns.index(each) for each in named]}, {0}) if named else Question(asked, near=[0])
        for asked, *named in rows_of(folder / "columns.tsv")
        if set(named) <= set(columns)
    ]
    return Library(f"{folder.name}-columns", [text], questions)


def _label(question: Question, alternatives: list[list[tuple[int, int]]]) -> None:
    for places in alternatives:
        best = places[0][0]
        question.answers.setdefault(best, list(dict.fromkeys(number for passage, number in places if passage == best)))
        question.related |= {passage for passage, _ in places}


def passage_library(folder: Path) -> Library:
    """From passages.jsonl and a questions.tsv that names whole passages."""
    library, places = Library(folder.name), {}
    for each in map(json.loads, (folder / "passages.jsonl").read_bytes().splitlines()):
        places[str(each["id"])] = len(library.texts)
        chunk = Chunk(each["text"], 0, 0, "", each["heading"], None, None)
        library.texts.append(text_of(each["source"], each["title"], chunk))
    for kind, ids, asked in rows_of(folder / "questions.tsv"):
        named = [places[each] for each in ids.split(",") if each in places]
        answers: dict[int, list[int]] = {each: [] for each in named}
        library.questions.append(
            Question(asked, "", answers, set(named)) if kind == "A" else Question(asked, near=named)
        )
    return library


def quiz_libraries(path: Path, count_tokens: CountTokens) -> Iterator[Library]:
    """From lines of set, title, text and questions with their answers' words."""
    by_set = defaultdict(list)
    for line in map(json.loads, path.read_bytes().splitlines()):
        by_set[line["set"]].append(line)
    for name, lines in by_set.items():
        library = Library(name, is_quiz=True)
        for line in lines:
            blocks = [Block(" ".join(each.split())) for each in line["text"].split("\n\n") if each.strip()]
            first = len(library.texts)
            library.texts += [
                text_of("", line["title"], each) for each in cut_into_chunks(Extraction(blocks), count_tokens)
            ]
            own = dict(enumerate(library.texts[first:], first))
            library.questions += filter(None, (_quiz_question(each, own) for each in line["questions"]))
            if len(library.questions) >= _MOST_OF_A_QUIZ:
                break
        yield library


def _quiz_question(given: dict, texts: dict[int, Text]) -> Question | None:
    question = Question(given["question"].strip())
    if not given["answers"]:
        question.near = list(texts)
        return question
    answer = " ".join(given["answers"][0].split())
    found = [
        (passage, number)
        for passage, text in texts.items()
        for number, sentence in enumerate(text.sentences)
        if answer[:60] in sentence or (len(sentence) > 30 and sentence in answer)
    ]
    if not found or len({passage for passage, _ in found}) > 2:  # too common to tell which mention answers
        return None
    asked = set(question.text.casefold().split())
    found.sort(key=lambda at: -len(asked & set(texts[at[0]].sentences[at[1]].casefold().split())))
    _label(question, [found])
    return question
