"""What lies behind a step: a search's candidates, a grade's confidence, a model's calls and a review's checks."""

from pipeline.answers.review import SentenceCheck
from pipeline.chats import words
from pipeline.judging.grades import Grade
from pipeline.models.llm import ModelCall
from pipeline.planning.plans import Conversation
from pipeline.records import Candidate, Passage
from pipeline.ui.trace.markup import Html, joined, lesson, table, tag

_SCORES = ("keyword", "vector", "rerank", "trust", "date", "score")
_SIGNAL_SCALE = 3.0  # so that a weak signal looks weak even when it is the strongest


def best_passage(passage: Passage) -> Html:
    return tag("div", "t-best", _passage(f"Best: {words.place(passage)}", passage))


def judged(grade: Grade, passages: list[Passage]) -> Html:
    """Each part's winner, with the sentence that answers most directly, or comes closest to it."""
    winners = {each.get("part"): each for each in reversed(grade["findings"])}
    shown = []
    for finding in reversed(winners.values()) if passages else ():
        passage = passages[finding["passage"]]
        sentence = finding["sentences"][finding["direct"]] if "direct" in finding else None  # not in a version 3 trace
        start, end, text = sentence["start"] if sentence else 0, sentence["end"] if sentence else 0, passage["text"]
        title = tag("b", "", f"Judged at {words.percent(finding['confidence'])}: {words.place(passage)}")
        marked = [text[:start], tag("mark", "", text[start:end]) if end else None, text[end:]]
        shown.append(tag("div", "t-judged", title, tag("div", "", marked)))
    return joined(shown)


def gauge(grade: Grade) -> Html:
    confidence, threshold = grade["confidence"], grade["threshold"]
    bar = tag(
        "div",
        "t-track",
        tag("div", "t-fill", style=f"width: {confidence:.1%}"),
        tag("div", "t-mark", style=f"left: {threshold:.1%}"),
    )
    label = [tag("b", "", f"{words.percent(confidence)} confidence"), f" · threshold {threshold:.0%}"]
    outcome = "passed" if grade["success"] else "missed"
    return joined([tag("div", f"t-gauge {outcome}", bar, tag("span", "", label)), _signals(grade["signals"])])


def candidates(found: list[Candidate]) -> Html:
    rows = []
    by_outcome = sorted(found, key=lambda each: (bool(each["dropped"]), each["score"] is None, -(each["score"] or 0)))
    for rank, candidate in enumerate(by_outcome, 1):
        passage, dropped = candidate["passage"], candidate["dropped"]
        fate = tag("div", "t-fate", f"Dropped: {dropped}" if dropped else "Kept")
        title = _passage(f"{rank}. {words.place(passage)}", passage)
        kind = "dropped" if dropped else "kept"
        rows.append(tag("tr", f"t-passage {kind}", tag("td", "", title, fate, colspan="6")))
        scores = [tag("td", "t-number", _number(candidate.get(name))) for name in _SCORES]
        rows.append(tag("tr", kind, scores))
    explained = lesson(
        "Keyword (BM25) and vector (cosine) search nominate passages. The judge reads the best of them, and "
        "score = rerank + trust + date, less up to 3 for a poor match in those two. "
        "A dash means that a stage never saw the passage."
    )
    return joined([explained, table("t-candidates", map(str.capitalize, _SCORES), rows)])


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


def _signals(signals: dict[str, float]) -> Html:
    """What each adds to the confidence's log-odds: bars to the right speak for an answer, those to the left against."""
    weighed = sorted(((name, added) for name, added in signals.items() if round(added, 1)), key=lambda each: -each[1])
    scale = max([_SIGNAL_SCALE, *(abs(added) for _, added in weighed)])
    rows = []
    for name, added in weighed:
        bar = tag("div", "for" if added > 0 else "against", style=f"width: {abs(added) / scale / 2:.1%}")
        rows += [tag("span", "", name), tag("div", "t-pull", bar), tag("span", "t-note", f"{added:+.1f}")]
    if not rows:
        return Html()
    heading = [tag("span", "", "Signal"), tag("span", "t-axis", "against · for"), tag("span", "t-note", "log-odds")]
    return tag("div", "t-signals", heading, rows)


def _passage(title: str, passage: Passage) -> Html:
    """One line, which opens to the whole text."""
    return tag("details", "t-text", tag("summary", "", tag("b", "", title), " ", tag("span", "", passage["text"])))


def _said(role: str, content: str) -> Html:
    return joined([tag("div", "t-small", role), tag("pre", "t-raw", content)])


def _number(score: object) -> str:
    return f"{score:.2f}" if isinstance(score, int | float) else "–"
