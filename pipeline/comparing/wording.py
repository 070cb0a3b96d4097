"""What every front end says of a comparison."""

from collections import Counter
from collections.abc import Callable

from pipeline.comparing.changes import Change, Comparison, Kind, Side
from pipeline.language.passages import heading_of
from pipeline.notes import Note, counted, listed, note

KINDS = {"changed": note("Modified"), "added": note("Added"), "removed": note("Removed"), "moved": note("Moved")}
CONCERNS = {"amount": note("amount"), "date": note("date"), "negation": note("negation")}

_LONGEST_HEADING = 60


def heading(comparison: Comparison) -> Note:
    return note("Changes from {old} to {new}", old=comparison.old, new=comparison.new)


def summary(comparison: Comparison) -> Note:
    kinds, renumbered = Counter(each.kind for each in comparison.changes), comparison.renumbered
    counts: dict[Kind, Note] = {
        "changed": note("{count:,} modified", count=kinds["changed"]),
        "added": note("{count:,} added", count=kinds["added"]),
        "removed": note("{count:,} removed", count=kinds["removed"]),
        "moved": note("{count:,} moved", count=kinds["moved"]),
    }
    told = listed((counts[kind] for kind in counts if kinds[kind]), ", ")
    weighty = sum(bool(each.concerns) for each in comparison.changes)
    sentences = [note("Clauses: {counts}.", counts=told) if kinds else note("The wording is the same in both.")]
    if weighty:
        sentences.append(note("An amount, a date or a negation differs in {count:,} of them.", count=weighty))
    if renumbered:
        sentences.append(
            counted(
                "{count:,} clause differs only in its numbering, and is not listed.",
                "{count:,} clauses differ only in their numbering, and are not listed.",
                renumbered,
            )
        )
    return listed(sentences)


def title(change: Change) -> Note:
    """As in "Modified · amount · date"."""
    also_moved = [KINDS["moved"]] if change.moved and change.kind != "moved" else []
    return listed([KINDS[change.kind], *also_moved, *(CONCERNS[each] for each in change.concerns)], " · ")


def place(side: Side, located: Callable[[str], str] = str) -> str:
    """Its page or line, and its nearest heading. `located` puts a location into the reader's language."""
    location, heading = side.source["location"], heading_of(side.source["passage"])[:_LONGEST_HEADING]
    return ", ".join(filter(None, (located(location), "" if heading in location else heading)))
