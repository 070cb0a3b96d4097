"""A comparison as a reply in the chat: its counts, and the first few changes in brief."""

from pipeline.answers.layout import shown
from pipeline.comparing import wording
from pipeline.comparing.changes import Comparison, Side
from pipeline.notes import Language, counted, note, say
from pipeline.records import Answer, Citation

MOST_CHANGES = 3

_AROUND = 50  # characters on either side of an edit
_LONGEST = 300


def reply_to(comparison: Comparison, language: Language) -> Answer:
    opening = [wording.heading(comparison), wording.summary(comparison), *comparison.warnings]
    paragraphs = ["\n".join(say(each, language) for each in opening)]
    citations: list[Citation] = []
    for change in comparison.changes[:MOST_CHANGES]:
        lines = [say(wording.title(change), language)]
        for label, side in ((note("Old version"), change.old), (note("New version"), change.new)):
            if side.text:
                citations.append(side.source)
                lines.append(f"{say(label, language)}: {shown(_in_brief(side))} [{len(citations)}]")
        paragraphs.append("\n".join(lines))
    if (rest := len(comparison.changes) - MOST_CHANGES) > 0:
        more = counted(
            "The Compare page has {count:,} more change.", "The Compare page has {count:,} more changes.", rest
        )
        paragraphs.append(say(more, language))
    return Answer(response="\n\n".join(paragraphs), citations=citations)


def _in_brief(side: Side) -> str:
    """Its edits with a few whole words around each."""
    text, kept, at = side.text, "", 0
    for start, end in side.edits or [(0, _AROUND)]:
        start = text.rfind(" ", 0, max(0, start - _AROUND)) + 1
        end = f"{text} ".find(" ", min(len(text), end + _AROUND))
        kept += (" … " if start > at + 1 else " " * (start > at)) + text[max(start, at) : end]
        at = max(at, end)
    brief = " ".join((kept + " …" * (at < len(text))).split())
    return brief if len(brief) <= _LONGEST else f"{brief[:_LONGEST].rsplit(' ', 1)[0]} …"
