"""Sentences about the library that the command line and the app share."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pipeline.library.records import Document, IndexProgress, Result

_OCR_CAUTION = "was read by OCR"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(results: Iterable[Result]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in Counter(each.status for each in results).items())


def cautions(document: Document) -> list[str]:
    """Short tags for its warnings."""
    tags = ["read by OCR" if _OCR_CAUTION in warning else "partly unread" for warning in document.warnings]
    return list(dict.fromkeys(tags + ["read by an earlier version"] * bool(document.outdated)))


def chosen_labels(document: Document) -> str:
    """Empty where the user has set none."""
    labels = [
        document.trust != "normal" and f"{document.trust} trust",
        document.collection and f"the collection {document.collection}",
        document.date_from == "user" and document.date and f"the date {document.date}",
        document.valid_until and f"the valid-until {document.valid_until}",
    ]
    return " and ".join(label for label in labels if label)


def indexing(progress: IndexProgress) -> str:
    line = f"Indexed {progress.done:,} of {counted(progress.total, 'passage')}"
    if progress.seconds_left is None:
        return line
    if progress.seconds_left < 60:
        return f"{line}, about {counted(max(1, round(progress.seconds_left)), 'second')} left"
    return f"{line}, about {counted(round(progress.seconds_left / 60), 'minute')} left"


def set_aside(record: Path) -> str:
    return f"The damaged record is kept as {record}. It still holds old text: delete it once you do not need it."


def quotations(answers: int, kept: bool) -> str:
    fate = "The quotations stay there, as you asked." if kept else "The quotations were erased too."
    return f"Removed text was quoted by {counted(answers, 'answer')} in your chats. {fate}"
