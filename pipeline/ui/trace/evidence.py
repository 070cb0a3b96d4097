"""What lies behind a step: a search's candidates, a grade's confidence, a model's calls and a review's checks."""

from pipeline.answers.grading import Grade
from pipeline.answers.review import SentenceCheck
from pipeline.graph.state import Conversation
from pipeline.models.llm import ModelCall
from pipeline.records import Candidate
from pipeline.ui.trace import words
from pipeline.ui.trace.markup import Html, joined, lesson, table, tag

_SCORES = ("keyword", "vector", "rerank", "trust", "date", "score")


def gauge(grade: Grade) -> Html:
    confidence, threshold = grade["confidence"], grade["threshold"]
    bar = tag(
        "div",
        "t-track",
        tag("div", "t-fill", style=f"width: {confidence:.1%}"),
        tag("div", "t-mark", style=f"left: {threshold:.1%}"),
    )
    label = [tag("b", "", f"{words.percent(confidence)} confidence"), f" · threshold {threshold:.0%}"]
    return tag("div", f"t-gauge {'passed' if grade['success'] else 'missed'}", bar, tag("span", "", label))


def signals(grade: Grade) -> Html:
    rows = [
        tag("tr", "", tag("td", "", name.replace("_", " ")), tag("td", "t-number", f"{number:.2f}"))
        for name, number in grade["signals"].items()
    ]
    return joined([table("", ["Signal", "Value"], rows), lesson("The confidence is worked out from these signals.")])


def candidates(found: list[Candidate]) -> Html:
    rows = []
    for rank, candidate in enumerate(found, 1):
        passage, dropped = candidate["passage"], candidate["dropped"]
        fate = tag("span", "t-fate", f"dropped: {dropped}" if dropped else "kept")
        title = tag(
            "summary", "", tag("b", "", f"{rank}. {words.place(passage)}"), " ", tag("span", "", passage["text"])
        )
        kind = "dropped" if dropped else "kept"
        rows.append(tag("tr", f"t-passage {kind}", tag("td", "", tag("details", "", title), colspan="7")))
        scores = [tag("td", "t-number", _number(candidate.get(name))) for name in _SCORES]
        rows.append(tag("tr", kind, tag("td", "", fate), scores))
    explained = lesson(
        "Keyword (BM25) and vector (cosine) search nominate passages. The reranker reads the best of them, and "
        "score = rerank + trust + date. A dash means that a stage never saw the passage."
    )
    return joined([table("t-candidates", ["Outcome", *map(str.capitalize, _SCORES)], rows), explained])


def model_calls(calls: list[ModelCall]) -> Html:
    parts = []
    for call in calls:
        prompt = f"about {call['estimated_tokens']}" if call["prompt_tokens"] is None else call["prompt_tokens"]
        reply = "uncounted" if call["reply_tokens"] is None else call["reply_tokens"]
        facts = f"{call['model']} at {call['host']} · {prompt} prompt tokens · {reply} reply tokens"
        parts += [
            tag("b", "", call["purpose"].capitalize()),
            tag("div", "t-small", f"{facts} · {words.duration(call['seconds'])}"),
            *(_said(message["role"], message["content"]) for message in call["messages"]),
            _said("reply", call["reply"]),
        ]
        if call["problem"]:
            parts.append(tag("p", "t-error", call["problem"]))
    return joined(parts)


def checks(sentences: list[SentenceCheck]) -> Html:
    rows = [
        tag(
            "tr",
            "",
            tag("td", "", check["sentence"]),
            tag("td", "", " ".join(f"[{number}]" for number in check["cited"])),
            tag("td", "t-error" if check["problem"] else "", check["problem"] or "supported"),
        )
        for check in sentences
    ]
    return table("", ["Sentence", "Cites", "Verdict"], rows)


def conversation(kept: Conversation) -> Html:
    summary = [_said("summary of earlier turns", kept["summary"])] if kept["summary"] else []
    return joined([*summary, *(_said(message["role"], message["content"]) for message in kept["messages"])])


def _said(role: str, content: str) -> Html:
    return joined([tag("div", "t-small", role), tag("pre", "t-raw", content)])


def _number(score: object) -> str:
    return f"{score:.2f}" if isinstance(score, int | float) else "–"
