"""What lies behind a step: a search's candidates, a model's calls and a review's checks."""

from pipeline.answers.review import SentenceCheck
from pipeline.chats import formatting
from pipeline.llm.client import ModelCall
from pipeline.notes import note
from pipeline.planning.plans import Conversation
from pipeline.records import Candidate, Passage
from pipeline.search.ranking import ranked
from pipeline.ui import locations
from pipeline.ui.language import _, said
from pipeline.ui.trace import glossary, lessons
from pipeline.ui.trace.markup import Html, joined, preformatted, table, tag

_SCORES = {
    "keyword": note("Keyword"),
    "vector": note("Vector"),
    "rerank": note("Rerank"),
    "trust": note("Trust"),
    "date": note("Date"),
    "score": note("Score"),
}


def candidates(found: list[Candidate]) -> Html:
    rows = []
    for rank, candidate in enumerate(ranked(found), 1):
        dropped = candidate["dropped"]
        fate = tag("div", "t-fate", _("Dropped: {why}", why=glossary.why_dropped(dropped)) if dropped else _("Kept"))
        kind = "dropped" if dropped else "kept"
        title = tag("td", "t-clipped", passage_line(candidate["passage"], f"{rank}. "), fate, colspan="6")
        rows.append(tag("tr", f"t-passage {kind}", title))
        rows.append(tag("tr", kind, [tag("td", "t-number", score(candidate.get(name))) for name in _SCORES]))
    return joined([lessons.lesson(lessons.SCORES), table("t-candidates", map(said, _SCORES.values()), rows)])


def passage_line(passage: Passage, rank: str = "") -> Html:
    """One line, which opens to the whole text."""
    title = tag("b", "", rank, locations.place(passage))
    return tag("details", "t-text", tag("summary", "", title, " ", tag("span", "", passage["text"])))


def score(held: object) -> str:
    return f"{held:.2f}" if isinstance(held, int | float) else "–"


def model_calls(calls: list[ModelCall]) -> Html:
    parts = []
    for call in calls:
        facts = [f"{call['model']} ({call['host']})", *_tokens(call), formatting.duration(call["seconds"])]
        parts += [
            tag("b", "t-purpose", glossary.request_purpose(call["purpose"])),
            tag("div", "t-small", " · ".join(facts)),
            *(_message(glossary.role(message["role"]), message["content"]) for message in call["messages"]),
            _message(glossary.role("assistant"), call["reply"]),
        ]
        if call["problem"]:
            parts.append(tag("p", "t-error", said(call["problem"])))
    return joined(parts)


def checks(sentences: list[SentenceCheck]) -> Html:
    rows = [
        tag(
            "tr",
            "",
            tag("td", "", check["sentence"]),
            tag("td", "", " ".join(f"[{number}]" for number in check["cited"])),
            tag("td", "t-error" if check["problem"] else "", check["problem"] or _("supported")),
        )
        for check in sentences
    ]
    return table("t-checks", [_("Sentence"), _("Cites"), _("Finding")], rows)


def conversation(kept: Conversation) -> Html:
    summary = [_message(_("summary of earlier turns"), kept["summary"])] if kept["summary"] else []
    return joined([*summary, *(_message(glossary.role(each["role"]), each["content"]) for each in kept["messages"])])


def _tokens(call: ModelCall) -> list[str]:
    if call["prompt_tokens"] is None:
        prompt = _("about {count} prompt tokens", count=call["estimated_tokens"])
    else:
        prompt = _("{count} prompt tokens", count=call["prompt_tokens"])
    return [prompt] if call["reply_tokens"] is None else [prompt, _("{count} reply tokens", count=call["reply_tokens"])]


def _message(title: str, content: str) -> Html:
    return joined([tag("div", "t-small", title), preformatted(content)])
