"""Matches everyday terms between English and Korean, where the models take a phone for a laptop."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pipeline.language.scripts import is_korean
from pipeline.language.words import Word, words


@dataclass(frozen=True)
class _Entry:
    """Each language's terms, and the form in which each stands in a `_matchable` text."""

    english: dict[str, str]
    korean: dict[str, str]


def terms_across(question: str, text: str) -> dict[str, bool]:
    """The question's terms that the glossary knows, and whether the text has each in either language."""
    said = _matchable(text)
    return {
        term: any(form in said for entry in entries for form in (entry.english | entry.korean).values())
        for term, entries in _terms_in(question).items()
    }


def is_all_said(asked: list[Word], terms: dict[str, bool]) -> bool:
    """Whether each of a question's words belongs to a term that `terms_across` has found in the text."""
    held = [word.stem for term, is_held in terms.items() if is_held for word in words(term)]
    return bool(asked) and all(any(word.stem.startswith(each) for each in held) for word in asked)


def translations(question: str) -> list[str]:
    """Its terms in the other language."""
    entries = (entry for each in _terms_in(question).values() for entry in each)
    korean = is_korean(question)
    return list(dict.fromkeys(term for entry in entries for term in (entry.english if korean else entry.korean)))


def _terms_in(question: str) -> dict[str, list[_Entry]]:
    asked, korean = _matchable(question), is_korean(question)
    found: dict[str, list[_Entry]] = {}
    for entry in _entries():
        for term, form in (entry.korean if korean else entry.english).items():
            if form in asked:
                found.setdefault(term, []).append(entry)
    # "보증" is no term of "보증금", nor "leave" of "annual leave".
    return {term: found[term] for term in found if not any(term != longer and term in longer for longer in found)}


def _matchable(text: str) -> str:
    """English as stems between spaces, then Korean, whose spacing varies, with none."""
    return f"{_stems(text)}{''.join(text.split())}"


def _stems(text: str) -> str:
    """A short word is marked, so that "car" does not meet the stem of "carried"."""
    english = (word for word in words(text) if word.text.isascii())
    return f" {' '.join(word.stem + '.' * (len(word.text.removesuffix('s')) <= 3) for word in english)} "


@cache
def _entries() -> list[_Entry]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    sides = ([side.split(", ") for side in line.split(" = ")] for line in lines if not line.startswith("#"))
    return [
        _Entry({term: _stems(term) for term in english}, {term: term.replace(" ", "") for term in korean})
        for english, korean in sides
    ]
