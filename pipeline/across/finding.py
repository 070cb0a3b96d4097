"""Every place at which the library has some words or a phrase, or the places nearest to a meaning."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pipeline.errors import QuestionError
from pipeline.language.sentences import Span, sentences
from pipeline.language.words import Word, stem, words
from pipeline.library.library import Library
from pipeline.library.records import Document
from pipeline.library.view import LibraryView
from pipeline.models.local import Models
from pipeline.notes import note
from pipeline.records import Passage, Scope
from pipeline.scripts import CJK, HANGUL

Mode = Literal["words", "phrase", "meaning"]

LONGEST = 300  # characters
MOST_BY_MEANING = 100  # passages
_RUNS_ON = 4  # passages
_FEW_WORDS = 0.75  # a few words come less near to a passage on their topic than a question does
_BEHIND_THE_BEST = 0.1  # in cosine
_LETTER = rf"[^\W_{CJK}]"  # of a script that has spaces around its words
_UNSPACED = re.compile(rf"[{CJK}]")
_SAME_IN_SQLITE = re.compile(rf"[a-z0-9{CJK}]+")  # whose lower() knows ASCII only
_MAY_BE_SPACED = 4  # syllables; a shorter word would be found across the ends of two others
_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "‐‑–—-") for mark in marks}
_SPACE = re.compile(r"\s+")


@dataclass(frozen=True)
class Hit:
    """`spans` are the found words in the passage's text. A hit by meaning has none."""

    passage_id: int
    spans: list[Span]
    count: int = 1


@dataclass(frozen=True)
class Found:
    """One document's hits, in reading order or, by meaning, best first."""

    document: Document
    hits: list[Hit]

    @property
    def count(self) -> int:
        return sum(each.count for each in self.hits)


@dataclass(frozen=True)
class Pattern:
    """Every text that it fits holds `needle`. Its groups must have the `stems`, where those are not empty.

    A phrase of several sentences may run on into later passages, from one that has its `opening` sentence.
    """

    regex: re.Pattern[str]
    needle: str
    stems: Sequence[str] = ()
    opening: re.Pattern[str] | None = None

    def spans(self, text: str) -> list[Span]:
        return [
            found.span()
            for found in self.regex.finditer(text)
            if all(not wanted or stem(word) == wanted for word, wanted in zip(found.groups(), self.stems, strict=True))
        ]


def checked_words(query: str) -> str:
    """Unlike a question, it may be a sign alone, such as "€"."""
    if not 0 < len(query.strip()) <= LONGEST:
        raise QuestionError(note("Type what to find, in {limit} characters at most.", limit=LONGEST))
    return unicodedata.normalize("NFC", query.strip().encode(errors="replace").decode())


def find(query: str, mode: Mode, library: Library, models: Models, scope: Scope | None = None) -> list[Found]:
    """The document with the most hits comes first or, by meaning, the one with the best."""
    if mode == "meaning":
        near = library.vector_search(query, MOST_BY_MEANING, scope)
        least = max([_FEW_WORDS * models.embedder.related, *(cosine - _BEHIND_THE_BEST for _, cosine in near[:1])])
        passages = library.passages(number for number, cosine in near if cosine >= least)
        return _grouped(((each["document_id"], Hit(each["id"], [])) for each in passages), library, scope)
    return find_all([phrase(query)] if mode == "phrase" else each_word(query), library, scope)


def find_all(patterns: Sequence[Pattern], library: LibraryView, scope: Scope | None) -> list[Found]:
    """The passages that all the patterns fit. The text itself is read, since the keyword index holds headings too."""

    def hits() -> Iterator[tuple[int, Hit]]:
        for passage_id, document_id, text in library.texts_holding([each.needle for each in patterns], scope):
            if all(spans := [_spans_from(passage_id, text, each, library) for each in patterns]):
                marked = sorted({one for each in spans for one in each})
                yield document_id, Hit(passage_id, marked, min(map(len, spans)))

    return sorted(_grouped(hits(), library, scope), key=lambda each: -each.count)


def phrase(query: str, *, whole_words: bool = True) -> Pattern:
    """As typed, but for letter case, line breaks and the shape of quotation marks and dashes."""
    query = query.strip().strip('"“”').strip() or query
    body = r"\s+".join("".join(_ALIKE.get(each) or re.escape(each) for each in word) for word in query.split())
    start = rf"(?<!{_LETTER})" if whole_words and re.match(_LETTER, query[0]) else ""
    end = rf"(?!{_LETTER})" if whole_words and re.match(_LETTER, query[-1]) else ""
    first, *others = sentences(query)
    opening = phrase(first, whole_words=False).regex if others else None
    return Pattern(re.compile(start + body + end, re.IGNORECASE), _needle(first), opening=opening)


def each_word(query: str) -> list[Pattern]:
    """Each telling word in any of its forms."""
    telling = [each for each in words(query) if _is_telling(each)] or words(query)
    return [_in_a_row([each]) for each in {each.stem: each for each in telling}.values()] or [phrase(query)]


def words_in_a_row(query: str) -> Pattern:
    """From its first telling word to its last, each in any of its forms."""
    given = words(query)
    telling = [at for at, each in enumerate(given) if _is_telling(each)]
    return _in_a_row(given[telling[0] : telling[-1] + 1]) if telling else phrase(query)


def excerpt(passage: Passage, span: Span, reach: int) -> Span:
    """The span with up to `reach` characters on either side, in whole words."""
    text, (start, end) = passage["text"], span
    before = _SPACE.search(text, start - reach, start) if start > reach else None
    after = list(_SPACE.finditer(text, end, end + reach))[-1:]
    first = before.end() if before else start if start > reach else 0
    return first, len(text) if end + reach >= len(text) else after[0].start() if after else end


def _spans_from(passage_id: int, text: str, pattern: Pattern, library: LibraryView) -> list[Span]:
    """Of those that start in this passage, as far as it goes."""
    if not (pattern.opening and pattern.opening.search(text)):
        return pattern.spans(text)
    following = (each["text"] for at, each in sorted(library.passages_around(passage_id, 0, _RUNS_ON).items()) if at)
    spans = pattern.spans("\n".join([text, *following]))
    return [(start, min(end, len(text))) for start, end in spans if start < len(text)]


def _is_telling(word: Word) -> bool:
    """Korean nouns such as 해지 look like verb endings."""
    return word.is_content or (len(word.text) > 1 and not word.text.isascii())


def _in_a_row(given: Sequence[Word]) -> Pattern:
    pieces, needles, stems = [], [], []
    for word in given:
        if _UNSPACED.match(word.text):  # any particle may follow, and a compound may be written apart
            is_long = len(word.stem) >= _MAY_BE_SPACED
            pieces.append(f"({(' ?' * is_long).join(word.stem or word.text)})[{HANGUL}]{{0,2}}?")
            needles.append(word.stem[:1] if is_long else word.stem)
            stems.append("")
        else:
            start = word.text.lower()
            while not word.stem.startswith(start):
                start = start[:-1]
            start = start[:-1] if len(start) > 3 and start.isalpha() else start  # "policy" and "policies" part here
            pieces.append(rf"(?<!{_LETTER})({re.escape(start)}{_LETTER}*)")
            needles.append(_needle(start))
            stems.append(word.stem)
    return Pattern(re.compile(r"[\W_]*".join(pieces), re.IGNORECASE), max(needles, key=len), stems)


def _needle(text: str) -> str:
    return max(
        _SAME_IN_SQLITE.findall("".join(each.lower() if each.isascii() else each for each in text)) or [""], key=len
    )


def _grouped(hits: Iterator[tuple[int | None, Hit]], library: LibraryView, scope: Scope | None) -> list[Found]:
    by_document: dict[int | None, list[Hit]] = {}
    for document_id, hit in hits:
        by_document.setdefault(document_id, []).append(hit)
    documents = {each.id: each for each in library.documents(scope)}
    return [Found(documents[key], its_hits) for key, its_hits in by_document.items() if key in documents]
