"""Finds the question in a long message."""

from pipeline.language.sentences import sentence_spans

_SHORT = 200  # characters; the models were taught on questions with a sentence or two of background


def focus(message: str) -> str:
    """The last sentence that asks, or else the last, with as much of what leads up to it as fits."""
    spans = sentence_spans(message)
    if len(message) <= _SHORT or len(spans) < 2:
        return message
    last = max((at for at, (_, end) in enumerate(spans) if message[end - 1] in "?？"), default=len(spans) - 1)
    start, end = spans[last]
    return message[min((a for a, _ in spans[:last] if end - a <= _SHORT), default=start) : end]
