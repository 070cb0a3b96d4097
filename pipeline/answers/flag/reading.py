"""Finds the sentence of a passage that would answer, with the reranker and, for English, the reader."""

import re
from concurrent.futures import ThreadPoolExecutor

from pipeline.answers.flag import gaps
from pipeline.answers.flag.kinds import kind_asked_for
from pipeline.language.sentences import Span, sentence_spans
from pipeline.language.terms import STOP_WORDS
from pipeline.models.local import Models
from pipeline.models.protocols import Reading
from pipeline.records import Passage
from pipeline.search.ranking import in_context

Scored = list[tuple[Span, float]]

OTHER_LATIN_LANGUAGE = re.compile(r"(?i)[¿¡]|\b(?:qué|cuál|quién|cómo|dónde|quel(?:le)?s?|est-ce|welche[rs]?|wann)\b")
_NOT_LATIN = re.compile(r"[^\W\d_\u0000-\u03ff]")  # Greek letters stand in English papers too
_MOST_SENTENCES = 8
_KIND_COUNTS = 4.0  # reranker logits below the best sentence


def part_that_counts(question: str, passage: Passage) -> Span:
    """Of a passage on both X-203 and X-204, the run of sentences on the one asked about."""
    text = passage["text"]
    spans = [] if passage["row"] else sentence_spans(text)
    others = [span for span in spans if gaps.other_code(question, gaps.Text(text[span[0] : span[1]]))]
    if not others or gaps.other_code(question, gaps.Text(text)):
        return 0, len(text)
    own = (span for span in spans if span not in others and gaps.shares_a_code(question, text[span[0] : span[1]]))
    start = next((span[0] for span in own), 0)
    end = next((span[0] for span in others if span[0] > start), len(text))
    return start, start + len(text[start:end].rstrip())


def scored_sentences(question: str, passage: Passage, models: Models) -> Scored:
    """Best first. The reranker overlooks a fact in the middle of a passage, so it reads each sentence alone."""
    text, (first, last) = passage["text"], part_that_counts(question, passage)
    spans = [(0, len(text))] if passage["row"] else [span for span in sentence_spans(text) if first <= span[0] < last]
    names = (*passage["heading"].split(" › "), passage["title"])
    spans = [span for span in spans if text[span[0] : span[1]] not in names] or spans
    if len(spans) > _MOST_SENTENCES:
        asked = gaps.telling_words(question)
        spans.sort(key=lambda span: -sum(map(gaps.Text(text[span[0] : span[1]]).holds, asked)))
    spans = spans[:_MOST_SENTENCES]
    # A matching code sways the reranker, so that any sentence with "X-203" would seem to give its weight.
    is_settled = not passage["row"] and not gaps.missing_code(question, gaps.Text(in_context(passage)))
    wording = gaps.without_codes(question) if is_settled else question
    scores = models.reranker.score(wording, [text[start:end] for start, end in spans])
    kind = kind_asked_for(question)

    def promise(scored: tuple[Span, float]) -> tuple[bool, float]:
        (start, end), score = scored
        return bool(kind and kind.is_given(text[start:end], question)) and score > max(scores) - _KIND_COUNTS, score

    return sorted(zip(spans, scores, strict=True), key=promise, reverse=True)


def read_passage(question: str, passage: Passage, models: Models) -> tuple[Scored, Reading | None]:
    """Where the reader finds an answer, its sentence comes first."""
    first, last = part_that_counts(question, passage)
    text = in_context(passage, passage["text"][first:last])
    is_english = not (_NOT_LATIN.search(question) or OTHER_LATIN_LANGUAGE.search(question))
    if not is_english or len(_NOT_LATIN.findall(text)) > len(text) / 10:
        return scored_sentences(question, passage, models), None
    with ThreadPoolExecutor(1) as beside:
        read = beside.submit(models.reader.read, _well_written(question, text), [text])
        sentences, [reading] = scored_sentences(question, passage, models), read.result()
    if reading.margin > 0:
        ends_at = last - (len(text) - reading.end)
        sentences.sort(key=lambda each: not each[0][0] < ends_at <= each[0][1])
    return sentences, reading


def _well_written(question: str, text: str) -> str:
    """The reader goes by capitals, so a question typed without any borrows the text's."""
    if not question.islower():
        return question
    written = re.findall(r"\w+", text)
    in_lower_case = STOP_WORDS.union(written)
    spelled = {word.lower(): word for word in written if word.lower() not in in_lower_case}
    question = re.sub(r"\w+", lambda word: spelled.get(word[0], word[0]), question)
    return f"{question[0].upper()}{question[1:].rstrip(' ?')}?"
