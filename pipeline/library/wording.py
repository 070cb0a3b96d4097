"""Sentences about the library that the command line and the app share."""

from collections import Counter
from collections.abc import Iterable

from pipeline.library.records import IndexProgress, Result


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(results: Iterable[Result]) -> str:
    return ", ".join(f"{count:,} {status}" for status, count in Counter(each.status for each in results).items())


def indexing(progress: IndexProgress) -> str:
    line = f"Indexed {progress.done:,} of {counted(progress.total, 'passage')}"
    if progress.seconds_left is None:
        return line
    if progress.seconds_left < 60:
        return f"{line}, about {counted(max(1, round(progress.seconds_left)), 'second')} left"
    return f"{line}, about {counted(round(progress.seconds_left / 60), 'minute')} left"


def quotations(answers: int, kept: bool) -> str:
    fate = "The quotations stay there, as you asked." if kept else "The quotations were erased too."
    return f"Removed text was quoted by {counted(answers, 'answer')} in your chats. {fate}"
