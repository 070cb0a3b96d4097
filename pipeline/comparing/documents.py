"""Compares a document of the library with another, with its earlier text, or with a file that is not added."""

from dataclasses import replace

from pipeline.comparing.changes import Comparison, NotComparable, compare
from pipeline.errors import ReadError
from pipeline.library import history
from pipeline.library.library import Library
from pipeline.library.names import clean_name
from pipeline.library.records import Incoming
from pipeline.notes import Worded, note
from pipeline.records import Passage


def compare_documents(library: Library, old: str, new: str | Incoming) -> Comparison:
    """Raises NoSuchDocument and NotComparable."""
    before, unread_before = _stored(library, old)
    if isinstance(new, str) and clean_name(new) == clean_name(old):
        raise NotComparable(note("{name} cannot be compared with itself. Choose another version.", name=old))
    after, unread_after = _stored(library, new) if isinstance(new, str) else _previewed(library, new)
    warnings = [
        note("In {name}: {warning}", name=passages[0]["source"], warning=each)
        for passages, unread in ((before, unread_before), (after, unread_after))
        for each in unread
    ]
    return replace(compare(before, after), warnings=warnings)


def compare_with_earlier(library: Library, event: history.Event) -> Comparison:
    """From what the document said until this event, to what it says now."""
    if not (earlier := history.earlier_passages(library.database, event.id)):
        raise NotComparable(note("That earlier text is no longer kept."))
    name = f"{event.name} (–{event.happened_at[:10]})"
    after, unread = _stored(library, event.name)
    comparison = compare([{**each, "source": name} for each in earlier], after, are_versions=True)
    warnings = [note("In {name}: {warning}", name=event.name, warning=each) for each in unread]
    return replace(comparison, warnings=warnings)


def _stored(library: Library, name: str) -> tuple[list[Passage], list[Worded]]:
    if not (passages := library.document_passages(name)):
        raise NotComparable(note("{name} has no text to compare.", name=name))
    documents = library.documents({"documents": [passages[0]["source"]]})
    return passages, [warning for each in documents for warning in each.warnings]


def _previewed(library: Library, file: Incoming) -> tuple[list[Passage], list[Worded]]:
    try:
        return library.preview(file)
    except ReadError as error:
        raise NotComparable(note("{name} cannot be compared. {why}", name=file.name, why=error.message)) from error
