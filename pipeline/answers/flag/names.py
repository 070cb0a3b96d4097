"""Whether a passage is about the very thing that a question names. `absent` are the question's words that it lacks."""

from itertools import pairwise

from pipeline.answers.flag.gaps import CODE, Text, adjoin, qualifies
from pipeline.answers.subjects import named_in, subject_of, subject_words
from pipeline.language.words import Word, words
from pipeline.models.protocols import Embedder


def has_one(question: str) -> bool:
    return bool(named_in(question)) and not CODE.search(question)  # a code has signals of its own


def missing_subject(question: str, absent: list[Word]) -> str | None:
    subject = subject_words(question)
    return subject_of(question) if subject and all(word in absent for word in subject) else None


def other_name(question: str, absent: list[Word], text: Text, embedder: Embedder) -> str | None:
    """ "Project Heron" or "Fenwick Library", where the text has only "Project Kite" or "Oakden Library"."""
    if not (names := _likely_names(question, absent, embedder)):
        return None
    capitalised = (word for word in text.words if word.text.istitle() and word.is_content)
    stated = [pair for pair in pairwise(capitalised) if adjoin(text.text, *pair)]
    for asked in (pair for pair in pairwise(words(question)) if adjoin(question, *pair)):
        for shared, own in ((0, 1), (1, 0)):
            others = (pair[own] for pair in stated if pair[shared].stem == asked[shared].stem)
            if asked[own] in names and any(qualifies(word, question) for word in others):
                return question[asked[0].start : asked[1].end]
    return None


def _likely_names(question: str, among: list[Word], embedder: Embedder) -> list[Word]:
    """Where a question is typed without capitals, an uninflected word too rare to be one token may be a name."""
    if not (among and question.islower()):
        return [word for word in among if word.start and word.text.istitle()]
    counts = embedder.count_tokens([word.text for word in among])
    return [word for word, tokens in zip(among, counts, strict=True) if tokens > 1 and word.text == word.stem]
