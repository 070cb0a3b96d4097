"""Sentences about the library that the command line and the app share."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pipeline.library.records import Document, IndexProgress, Result
from pipeline.notes import Note, Worded, counted, listed, note

UNCUT = note("Its passages could not be cut again at the new size.")
TRUST = {"high": note("high trust"), "normal": note("normal trust"), "low": note("low trust")}
# By a warning's English, which is all that one from an earlier version has. Any other tells of text that went unread.
_CAUTIONS = {
    "choose another encoding": note("not Unicode"),
    "was read by OCR": note("read by OCR"),
    "is hard to read": note("hard to read"),
    "Left out: ": note("parts left out"),
    "do not line up": note("figures in doubt"),
    "are not calculated with": note("figures in doubt"),
}


def passages(count: int) -> Note:
    return counted("{count:,} passage", "{count:,} passages", count)


def documents(count: int) -> Note:
    return counted("{count:,} document", "{count:,} documents", count)


def summary(results: Iterable[Result]) -> Worded:
    counts = Counter(each.status for each in results)
    parts = {
        "added": note("{count:,} added", count=counts["added"]),
        "updated": note("{count:,} updated", count=counts["updated"]),
        "unchanged": note("{count:,} unchanged", count=counts["unchanged"]),
        "removed": note("{count:,} removed", count=counts["removed"]),
        "failed": note("{count:,} failed", count=counts["failed"]),
    }
    return Worded(listed((parts[status] for status in counts), ", "))


def cautions(document: Document) -> list[Worded]:
    """Short tags for its warnings."""
    tags = [
        next((tag for words, tag in _CAUTIONS.items() if words in each), note("partly unread"))
        for each in document.warnings
    ]
    if document.outdated:
        is_uncut = document.outdated.startswith(Worded(UNCUT))
        tags.append(note("cut at another size") if is_uncut else note("read by an earlier version"))
    return list(dict.fromkeys(map(Worded, tags)))


def chosen_labels(document: Document) -> list[Note]:
    """Those that the user has set."""
    labels = (
        (document.trust != "normal", TRUST[document.trust]),
        (document.collection, note("the collection {name}", name=document.collection)),
        (document.date_from == "user" and document.date, note("the date {date}", date=document.date)),
        (document.valid_until, note("the valid-until {date}", date=document.valid_until)),
    )
    return [label for is_set, label in labels if is_set]


def indexing(progress: IndexProgress) -> Worded:
    done = counted(
        "Indexed {done:,} of {count:,} passage",
        "Indexed {done:,} of {count:,} passages",
        progress.total,
        done=progress.done,
    )
    if (seconds := progress.seconds_left) is None:
        return Worded(done)
    if seconds < 60:
        left = counted("about {count} second left", "about {count} seconds left", max(1, round(seconds)))
    else:
        left = counted("about {count:,} minute left", "about {count:,} minutes left", round(seconds / 60))
    return Worded(listed([done, left], ", "))


def set_aside(record: Path) -> Worded:
    return Worded(
        note(
            "The damaged record is kept as {path}. It still holds old text: delete it once you do not need it.",
            path=str(record),
        )
    )


def quotations(answers: int, kept: bool) -> Worded:
    quoted = counted(
        "Removed text was quoted by {count:,} answer in your chats.",
        "Removed text was quoted by {count:,} answers in your chats.",
        answers,
    )
    fate = note("The quotations stay there, as you asked.") if kept else note("The quotations were erased too.")
    return Worded(listed([quoted, fate]))


def unsound_originals(names: list[str]) -> Note:
    return note(
        "The stored copy of each of these files is missing or was altered: {names}. Their text is whole. "
        "To see their pages again, remove them and add them again.",
        names=", ".join(names),
    )
