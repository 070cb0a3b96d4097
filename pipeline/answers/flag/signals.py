"""Examines one passage for what speaks for and against its answering the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

from pipeline.answers.flag import gaps, names
from pipeline.answers.flag.kinds import Kind, kind_asked_for
from pipeline.answers.flag.reading import OTHER_LATIN_LANGUAGE, Scored, part_that_counts, read_passage
from pipeline.answers.flag.sorts import another_of_its_group
from pipeline.language.glossary import is_all_said, terms_across
from pipeline.language.scripts import is_korean
from pipeline.language.words import words
from pipeline.models.local import Models
from pipeline.models.protocols import Reading
from pipeline.records import Passage
from pipeline.search.ranking import in_context
from pipeline.settings import Settings

# In the reranker's logits
_SATURATED = 6.0  # past this, it only says that more words match
_OFF_TOPIC = -5.0
_FITS_THE_OTHER_BETTER = 2.0

_USUAL_COSINE = 0.6

_WIDEST_MARGIN = 12.0
_WH_WORD = re.compile(r"(?i)\b(?:what|who|whom|when|where|which|how (?:many|much|long|old|far))\b")
_TELL_ME = re.compile(
    r"(?i)^(?:tell me(?: more)? about|explain|describe|(?:information|info) (?:on|about))(?: the| my)? "
    r"|(?:에 대해서?)? (?:알려|설명해) ?[가-힣]+"
)
_LONGEST_TOPIC = 3  # words
_CONVERSATIONAL = re.compile(r"(?i)\b(?:i|you|my|me|we|your)\b")


@dataclass(frozen=True)
class Examination:
    """`sentences` have the answering one first. `signals` are keyed as the weights are.

    `lacks` holds the question's own words that stand behind a signal, for the reason that is shown.
    """

    sentences: Scored
    signals: dict[str, float]
    lacks: dict[str, str]
    kind: Kind | None
    has_the_name: bool


def examine(question: str, passage: Passage, kept: Sequence[Passage], models: Models) -> Examination:
    """`kept` are all that the search kept, which may show whose passage this is where it names no code itself."""
    sentences, reading = read_passage(question, passage, models)
    part, said = (passage["text"][start:end] for start, end in (part_that_counts(question, passage), sentences[0][0]))
    whole, sentence = gaps.Text(in_context(passage, part)), gaps.Text(in_context(passage, said))
    is_scored = "score" in passage and part == passage["text"]
    as_a_whole = passage["score"] if is_scored else models.reranker.score(question, [whole.text])[0]

    asked, kind = gaps.telling_words(question), kind_asked_for(question)
    comparable = [] if OTHER_LATIN_LANGUAGE.search(question) else list(filter(whole.is_in_script_of, asked))
    absent = [word for word in comparable if not whole.holds(word)]
    unsaid = [word for word in comparable if not sentence.holds(word)]
    beyond_the_title = list(filterfalse(gaps.Text(in_context(passage, "")).holds, comparable))
    is_named = names.has_one(question)
    # Read alone, "The president was elected in 2014" answers for any country.
    subject = names.missing_subject(question, absent) if reading is None or is_named else None
    relevance = as_a_whole if subject else max(as_a_whole, *(score for _, score in sentences))
    is_on_topic = relevance > _OFF_TOPIC
    faults = {
        "another code": gaps.other_code(question, whole) or _other_code_nearby(question, passage, kept),
        "another year or number": gaps.other_number(question, whole, sentence),
        "a code is missing": gaps.missing_code(question, whole),
        "not the kind asked for": kind.english if kind and not kind.is_given(part, question) else None,
        "the opposite word": gaps.opposite(question, whole) and gaps.opposite(question, sentence),
        "another sort": _other_sort(question, whole, sentence, len(absent), models) if is_on_topic else None,
        "the subject is missing": subject,
        "another name": names.other_name(question, absent, whole, models.embedder),
    }
    lacks = {name: lacking for name, lacking in faults.items() if lacking}
    in_translation = reading is None and not comparable
    signals = dict.fromkeys(lacks, 1.0) | _reader_signals(question, reading)
    signals |= {
        "relevance": min(relevance, _SATURATED),
        "the title alone matches": _title_match(question, passage, models) if relevance > 0 else 0.0,
        "ahead of the rest": _lead(as_a_whole, passage, kept) if reading is None and comparable else 0.0,
        "words not in the sentence": len(unsaid) / max(1, len(beyond_the_title)),
        "the topic asked for": float(_is_a_topic(question) and comparable == asked and not unsaid),
        "another language": float(in_translation),
    }
    if in_translation:
        signals |= _translation_signals(question, said, sentence, whole, models)
    if absent:
        lacks["words not in the sentence"] = "”, “".join(map(gaps.plain, absent[:3]))
    return Examination(sentences, signals, lacks, kind, has_the_name=is_named and bool(comparable) and not subject)


def _is_a_topic(question: str) -> bool:
    """ "Warranty", or "Tell me about annual leave": no fact is asked for, so the models find none."""
    rest = words(_TELL_ME.sub("", question))
    return len(rest) <= _LONGEST_TOPIC and all(word.is_content for word in rest) and bool(gaps.telling_words(question))


def _translation_signals(
    question: str, said: str, sentence: gaps.Text, whole: gaps.Text, models: Models
) -> dict[str, float]:
    """Two languages share no words, so the embedder and, between English and Korean, the glossary stand in."""
    terms = terms_across(question, sentence.text) if is_korean(question) != is_korean(whole.text) else {}
    if is_all_said(gaps.telling_words(question), terms):  # the embedder does not know words such as "연차"
        return {"every term in the sentence": 1.0}
    return {
        "alike in meaning": _likeness(question, {said, sentence.text}, models),
        "a term is missing": float(bool(terms) and not all(terms_across(question, whole.text).values())),
    }


def _likeness(question: str, texts: set[str], models: Models) -> float:
    """Another embedder's cosines are on another scale, for which there is no weight."""
    if models.embedder.identity != Settings.embedding_model:
        return 0.0
    cosines = models.embedder.embed_passages(sorted(texts)) @ models.embedder.embed_query(question)
    return 10 * (float(cosines.max()) - _USUAL_COSINE)


def _lead(score: float, passage: Passage, kept: Sequence[Passage]) -> float:
    """Where many passages match alike, it is mostly the topic that matches. A copy is no rival."""
    others = (each["score"] for each in kept if "score" in each and each["text"] != passage["text"])
    return max(0.0, min(score - max(others, default=score), _SATURATED))


def _other_code_nearby(question: str, passage: Passage, kept: Sequence[Passage]) -> str | None:
    if passage["row"]:  # a row stands alone
        return gaps.missing_code(question, gaps.Text(in_context(passage)))
    same_source = gaps.Text("\n".join(in_context(each) for each in kept if each["source"] == passage["source"]))
    return gaps.missing_code(question, same_source) and gaps.other_code(question, same_source)


def _reader_signals(question: str, reading: Reading | None) -> dict[str, float]:
    """The reader learnt from plain quiz questions, and is much less to be trusted on any other wording."""
    margin = max(-_WIDEST_MARGIN, min(_WIDEST_MARGIN, reading.margin)) if reading else 0.0
    is_conversational = bool(_CONVERSATIONAL.search(question))
    is_plain = bool(reading and _WH_WORD.search(question)) and not question.islower() and not is_conversational
    return {
        "reader": margin,
        "reader, on a plain question": margin * is_plain,
        "a plain question": float(is_plain),
        "a conversational question": float(is_conversational),
        "no reader": float(reading is None),
    }


def _title_match(question: str, passage: Passage, models: Models) -> float:
    """Under a title that repeats the question, every passage looks relevant."""
    [score] = models.reranker.score(question, [passage["title"]]) if passage["title"] else [0.0]
    return max(0.0, min(score, _SATURATED / 2))  # capped, so that a question about the whole subject can still pass


def _other_sort(question: str, whole: gaps.Text, sentence: gaps.Text, absent: int, models: Models) -> str | None:
    """Another word before the same noun is mostly harmless. It counts if a question about that one fits far better."""
    if listed := another_of_its_group(question, whole.text, sentence.text):
        return listed
    # A Korean sentence often leaves its subject to an earlier one.
    if not (found := absent and gaps.other_sort(question, whole, whole if is_korean(question) else sentence)):
        return None
    phrase, neighbour = found
    if gaps.opposite(phrase, gaps.Text(neighbour)):
        return phrase
    theirs, ours = (models.reranker.score(each, [whole.text, sentence.text]) for each in (neighbour, question))
    gain = max(better - worse for better, worse in zip(theirs, ours, strict=True))
    # The more words are absent, the likelier it is that the question is merely worded differently.
    return phrase if gain > _FITS_THE_OTHER_BETTER * absent**1.5 else None
