"""Examines one passage: which sentence would answer, and what speaks for and against it."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pipeline.answers.flag import gaps
from pipeline.answers.flag.kinds import Kind, kind_asked_for
from pipeline.language.sentences import Span, sentence_spans
from pipeline.language.terms import STOP_WORDS
from pipeline.models.local import Models
from pipeline.models.protocols import Reading
from pipeline.records import Passage
from pipeline.search.ranking import in_context

# In the reranker's logits
_SATURATED = 6.0  # past this, it only says that more words match
_WORTH_READING = -5.0
_FITS_THE_OTHER_BETTER = 2.0
_KIND_COUNTS = 4.0

_WIDEST_MARGIN = 12.0
_MOST_SENTENCES = 8
_NOT_LATIN = re.compile(r"[^\W\d_\u0000-\u03ff]")  # Greek letters stand in English papers too
_FOREIGN = re.compile(r"(?i)[¿¡]|\b(?:qué|cuál|quién|cómo|dónde|quel(?:le)?s?|est-ce|welche[rs]?|wie|wer|wann)\b")
_WH_WORD = re.compile(r"(?i)\b(?:what|who|whom|when|where|which|how (?:many|much|long|old|far))\b")
_CHATTY = re.compile(r"(?i)\b(?:i|you|my|me|we|your)\b")


@dataclass(frozen=True)
class Examination:
    """`sentences` are the passage's, with the answering one first. `signals` are keyed as the weights are.

    `lacks` holds the question's own words that stand behind a signal, for the reason that is shown.
    """

    sentences: list[tuple[Span, float]]
    signals: dict[str, float]
    lacks: dict[str, str]
    kind: Kind | None


def examine(question: str, passage: Passage, models: Models) -> Examination:
    sentences, reading = _consult_models(question, passage, models)
    best = max(passage.get("score", -math.inf), *(score for _, score in sentences))
    start, end = sentences[0][0]
    whole, sentence = gaps.Text(in_context(passage)), gaps.Text(in_context(passage, passage["text"][start:end]))
    asked, kind = gaps.telling_words(question), kind_asked_for(question)
    comparable = [] if _FOREIGN.search(question) else [word for word in asked if whole.is_in_script_of(word)]
    absent = [word for word in comparable if not whole.holds(word)]
    unsaid = sum(not sentence.holds(word) for word in comparable)
    found = {
        "another code": gaps.other_code(question, whole) or gaps.other_code(question, sentence),
        "a code is missing": gaps.missing_code(question, whole),
        "not the kind asked for": kind and not kind.is_given(passage["text"], question) and kind.english,
        "the opposite word": gaps.opposite(question, whole) and gaps.opposite(question, sentence),
        "another sort": best > _WORTH_READING and _other_sort(question, passage, whole, sentence, len(absent), models),
    }
    lacks = {name: words for name, words in found.items() if isinstance(words, str) and words}
    margin = max(-_WIDEST_MARGIN, min(_WIDEST_MARGIN, reading.margin)) if reading else 0.0
    # The reader learnt from plain quiz questions, and is much less to be trusted on any other wording.
    is_plain = bool(reading and _WH_WORD.search(question) and not question.islower() and not _CHATTY.search(question))
    is_complete = reading is None and bool(asked) and comparable == asked and not unsaid
    signals = dict.fromkeys(lacks, 1.0) | {
        "relevance": min(best, _SATURATED),
        "reader": margin,
        "reader, on a plain question": margin * is_plain,
        "a plain question": float(is_plain),
        "the title alone matches": _title_match(question, passage, models) if best > 0 else 0.0,
        "a conversational question": float(bool(_CHATTY.search(question))),
        "no reader": float(reading is None),
        "words not in the sentence": unsaid / max(1, len(asked)),
        "every word in one sentence": float(is_complete),
        "and the kind asked for": float(
            bool(is_complete and kind and kind.is_given(passage["text"][start:end], question))
        ),
    }
    if absent:
        lacks["words not in the sentence"] = "”, “".join(map(gaps.plain, absent[:3]))
    return Examination(sentences, signals, lacks, kind)


def scored_sentences(question: str, passage: Passage, models: Models) -> list[tuple[Span, float]]:
    """Best first. The reranker overlooks a fact in the middle of a passage, so it reads each sentence alone."""
    text = passage["text"]
    spans = [(0, len(text))] if passage["row"] else sentence_spans(text)
    spans = [span for span in spans if text[span[0] : span[1]] not in (passage["heading"], passage["title"])] or spans
    if len(spans) > _MOST_SENTENCES:
        asked = gaps.telling_words(question)
        spans.sort(key=lambda span: -sum(map(gaps.Text(text[span[0] : span[1]]).holds, asked)))
    spans = spans[:_MOST_SENTENCES]
    scores = models.reranker.score(_apart_from_its_code(question, passage), [text[start:end] for start, end in spans])
    kind = kind_asked_for(question)

    def promise(scored: tuple[Span, float]) -> tuple[bool, bool, float]:
        sentence = text[scored[0][0] : scored[0][1]]
        is_of_kind = bool(kind and kind.is_given(sentence, question)) and scored[1] > max(scores) - _KIND_COUNTS
        return not gaps.other_code(question, gaps.Text(sentence)), is_of_kind, scored[1]

    return sorted(zip(spans, scores, strict=True), key=promise, reverse=True)


def _apart_from_its_code(question: str, passage: Passage) -> str:
    """A matching code sways the reranker, so that any sentence with "X-203" would seem to give its weight."""
    is_settled = not passage["row"] and not gaps.missing_code(question, gaps.Text(in_context(passage)))
    return gaps.without_codes(question) if is_settled else question


def _consult_models(question: str, passage: Passage, models: Models) -> tuple[list[tuple[Span, float]], Reading | None]:
    text = in_context(passage)
    if _NOT_LATIN.search(question) or _FOREIGN.search(question) or len(_NOT_LATIN.findall(text)) > len(text) / 10:
        return scored_sentences(question, passage, models), None  # the reader knows only English
    with ThreadPoolExecutor(1) as beside:
        read = beside.submit(models.reader.read, _well_written(question, text), [text])
        sentences, [reading] = scored_sentences(question, passage, models), read.result()
    if reading.margin > 0:
        last = reading.end - 1 - (len(text) - len(passage["text"]))
        sentences.sort(key=lambda each: not each[0][0] <= last < each[0][1])
    return sentences, reading


def _well_written(question: str, text: str) -> str:
    """The reader goes by capitals, so a question typed without any borrows the text's."""
    if not question.islower():
        return question
    in_lower_case = set(re.findall(r"\w+", text)) | STOP_WORDS
    spelled = {word.lower(): word for word in re.findall(r"\w+", text) if word.lower() not in in_lower_case}
    question = re.sub(r"\w+", lambda word: spelled.get(word[0], word[0]), question)
    return f"{question[0].upper()}{question[1:].rstrip(' ?')}?"


def _title_match(question: str, passage: Passage, models: Models) -> float:
    """Under a title that repeats the question, every passage looks relevant."""
    [score] = models.reranker.score(question, [passage["title"]]) if passage["title"] else [0.0]
    return max(0.0, min(score, _SATURATED / 2))  # capped, so that a question about the whole subject can still pass


def _other_sort(
    question: str, passage: Passage, whole: gaps.Text, sentence: gaps.Text, absent: int, models: Models
) -> str | None:
    """Another word before the same noun is mostly harmless. It counts if the question about that one fits far better."""
    if not (found := gaps.other_sort(question, whole, sentence)):
        return None
    texts = [whole.text, sentence.text]
    phrase, neighbour = found
    if gaps.opposite(phrase, gaps.Text(neighbour)):
        return phrase
    gains = zip(models.reranker.score(neighbour, texts), models.reranker.score(question, texts), strict=True)
    return phrase if max(theirs - ours for theirs, ours in gains) > _FITS_THE_OTHER_BETTER * absent**1.5 else None
