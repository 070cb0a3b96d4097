"""Questions from public data sets, which people wrote and labelled."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline.language.chunking import CountTokens, cut_into_chunks
from pipeline.records import Block, Extraction
from training.files import DATA, rows_of
from training.libraries import Library, Question, Text, documents_of, fingerprint, text_of

_ANSWER_START = 60  # characters; a longer answer runs over sentences
_SHORTEST_SENTENCE = 30
_TAG = re.compile(r"</?[a-z]+>")  # left over in TyDi QA


@dataclass(frozen=True)
class Entry:
    """A question on a text. Without an `answer`, the text does not say."""

    question: str
    title: str
    text: str
    answer: str

    @property
    def label(self) -> str:
        return fingerprint("", self.question + self.text, Counter())


def public_sets(data: Path = DATA) -> list[Path]:
    return sorted(path.parent for path in data.glob("public/*/chosen.txt"))


def read_public_set(folder: Path, work: Path, count_tokens: CountTokens) -> Library:
    """Only the chosen questions, since others of these sets are used to measure Glassrag."""
    chosen = {label for (label,) in rows_of(folder / "chosen.txt")}
    by_text = defaultdict(list)
    for label, entry in {each.label: each for each in entries_of(documents_of(folder, work))}.items():
        if label in chosen:
            by_text[entry.title, entry.text].append(entry)
    library = Library(folder.name)
    for (title, text), entries in by_text.items():
        blocks = [Block(" ".join(each.split())) for each in text.split("\n\n") if each.strip()]
        chunks = cut_into_chunks(Extraction(blocks), count_tokens)
        own = {number: text_of("", title, each) for number, each in enumerate(chunks, len(library.texts))}
        library.texts += own.values()
        library.questions += filter(None, (_question(each, own) for each in entries))
    library.lost = len(chosen) - len(library.questions)
    return library


def entries_of(files: list[Path]) -> Iterator[Entry]:
    """A question whose id an earlier file had is a translation, and is asked of that file's text."""
    originals: dict[str, tuple[str, str, str]] = {}
    for file in files:
        for key, entry in (_unanswerable if file.suffix == ".jsonl" else _squad)(file.read_bytes()):
            yield Entry(entry.question.strip(), *originals.setdefault(key, (entry.title, entry.text, entry.answer)))


def _squad(source: bytes) -> Iterator[tuple[str, Entry]]:
    for article in json.loads(source)["data"]:
        for paragraph in article["paragraphs"]:
            text = _TAG.sub("", paragraph["context"])
            title = article.get("title", text.partition("\n")[0]).replace("_", " ")
            for each in paragraph["qas"]:
                yield each["id"], Entry(each["question"], title, text, _TAG.sub("", each["answers"][0]["text"]))


def _unanswerable(source: bytes) -> Iterator[tuple[str, Entry]]:
    """CLAP NQ's, which has a space on both sides of every mark."""
    for line in map(json.loads, source.splitlines()):
        passage = line["passages"][0]
        text = re.sub(r" (?=[.,;:!?%)]|'s\b)|(?<=[($]) ", "", re.sub(r"`` | ''", '"', passage["text"]))
        yield line["id"], Entry(line["input"], passage["title"], text.replace(" - ", "-"), "")


def _question(entry: Entry, texts: dict[int, Text]) -> Question | None:
    if not (answer := " ".join(entry.answer.split())):
        return Question(entry.question, near=list(texts))
    places = [
        (passage, number)
        for passage, text in texts.items()
        for number, sentence in enumerate(text.sentences)
        if answer[:_ANSWER_START] in sentence or (len(sentence) > _SHORTEST_SENTENCE and sentence in answer)
    ]
    if not places or len({passage for passage, _ in places}) > 2:  # too common to tell which mention answers
        return None
    asked, question = set(entry.question.casefold().split()), Question(entry.question)
    places.sort(key=lambda at: -len(asked & set(texts[at[0]].sentences[at[1]].casefold().split())))
    question.add_answer(places)
    return question
