"""The default answer: the sources' own sentences."""

from collections.abc import Sequence

from pipeline.answers.grading import Grade
from pipeline.language.sentences import sentences
from pipeline.models.local import Models
from pipeline.records import Answer, Citation, Passage


def quote_answer(query: str, passages: Sequence[Passage], grade: Grade, models: Models) -> Answer:
    if not passages:
        return Answer(response="", citations=[])
    passage = passages[0]
    choices = [passage["text"]] if passage["row"] else sentences(passage["text"])
    quote = max(zip(models.reranker.score(query, choices), choices, strict=True))[1]
    citation = Citation(source=passage["source"], location=passage["location"], quote=quote, passage=passage)
    return Answer(response=f"{quote} [1]", citations=[citation])


def disagreement(query: str, passages: Sequence[Passage], grade: Grade) -> tuple[str, Passage, str] | None:
    """Where another source answers differently: the words that introduce it, its passage, and the sentence to quote.

    Append it to an answer as `{words} {sentence} [n]`.
    """
    return None
