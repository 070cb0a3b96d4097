"""A grade in plain words: which passage was graded, and what moved the judge's confidence."""

from itertools import accumulate

from pipeline.answers.drafts import cited_in
from pipeline.chats import formatting
from pipeline.chats.records import Values
from pipeline.judging import signals
from pipeline.judging.grades import Finding, Grade
from pipeline.llm.client import Draft
from pipeline.models.protocols import probability
from pipeline.notes import Note, note
from pipeline.records import Passage
from pipeline.ui import locations
from pipeline.ui.language import _, said
from pipeline.ui.trace.evidence import passage_line
from pipeline.ui.trace.markup import Html, joined, table, tag

_STARTS = (signals.BASE, "base rate")  # the second is in traces of format version 3
_LEAST_SHOWN = 0.05  # log-odds

# What a signal means when it speaks for the passage, and when against.
_MEANINGS: dict[str, tuple[Note | None, Note | None]] = {
    signals.JUDGE: (note("It reads like an answer to the question"), note("It does not read like an answer")),
    signals.SIFTER: (note("At a quick reading it answers"), note("At a quick reading it does not answer")),
    signals.KOREAN: (note("The models are too cautious with Korean questions"), None),
    signals.NEARNESS: (
        note("Your documents come close to the question's subject"),
        note("Your documents are far from the question's subject"),
    ),
    signals.DATE: (note("It is of the date that is asked for"), note("It is of another date")),
    signals.SECTION: (note("It stands under the heading that the question names"), None),
    signals.REPLACES: (note("It replaces an older or less trusted passage that answers"), None),
    signals.MATCH: (None, note("The search matched other passages better")),
    signals.OTHER_CODE: (None, note("It has another code or year than the question")),
    signals.PLACE: (note("It stands at the place that the question names"), None),
}


def explained(update: Values, before: Values) -> Html:
    """What stands under a grade's headline."""
    grade, passages = update.get("evidence"), before.get("passages", [])
    if not grade or not grade["findings"] or not passages:
        return Html()
    if grade.get("by_model"):
        return _read_by_model(update.get("draft"))
    return local_opinion(grade, before)


def local_opinion(grade: Grade, before: Values) -> Html:
    winners = {each.get("part", 0): each for each in reversed(grade["findings"])}
    parts = before.get("parts") or []
    shown = [
        _graded(finding, before["passages"], parts[part] if len(parts) > max(part, 1) else "")
        for part, finding in sorted(winners.items(), key=lambda each: each[1]["confidence"])  # the gauge is the last's
    ]
    return joined([*shown, _gauge(grade), _reasons(grade["signals"])])


def all_graded(grade: Grade, passages: list[Passage]) -> Html:
    surest = {each["passage"]: each["confidence"] for each in sorted(grade["findings"], key=lambda f: f["confidence"])}
    rows = [
        tag(
            "tr",
            "",
            tag("td", "t-clipped", passage_line(passages[at])),
            tag("td", "t-number", formatting.percent(sure)),
        )
        for at, sure in sorted(surest.items(), key=lambda each: -each[1])
    ]
    return table("t-graded", [_("Passage"), _("Confidence")], rows)


def _read_by_model(draft: Draft | None) -> Html:
    if not draft:
        return Html()
    title = _("Passages that the language model read: {count}", count=len(draft["passages"]))
    cited = [] if draft["declined"] else list(map(passage_line, cited_in(draft)))
    return tag("div", "t-judged", tag("b", "", title), cited and [tag("p", "t-small", _("It relied on these:")), cited])


def _graded(finding: Finding, passages: list[Passage], part: str) -> Html:
    """The sentence that answers most directly, or comes closest to it, is marked."""
    passage = passages[finding["passage"]]
    sentence = finding["sentences"][finding["direct"]] if "direct" in finding else None  # not in a version 3 trace
    start, end, text = sentence["start"] if sentence else 0, sentence["end"] if sentence else 0, passage["text"]
    marked = [text[:start], tag("mark", "", text[start:end]) if end else None, text[end:]]
    about = part and _("For “{part}”: {confidence}", part=part, confidence=formatting.percent(finding["confidence"]))
    return tag(
        "div",
        "t-judged",
        tag("b", "", _("The passage that was graded: {place}", place=locations.place(passage))),
        about and tag("p", "t-small", about),
        tag("div", "", marked, tabindex="0"),
    )


def _gauge(grade: Grade) -> Html:
    confidence, threshold = grade["confidence"], grade["threshold"]
    fill = tag("div", "t-fill", style=f"width: {confidence:.1%}")
    bar = tag("div", "t-track", fill, tag("div", "t-mark", style=f"left: {threshold:.1%}"))
    sure = tag("b", "", _("{confidence} confidence", confidence=formatting.percent(confidence)))
    label = tag("span", "", sure, " · ", _("threshold {threshold:.0%}", threshold=threshold))
    return tag("div", f"t-gauge {'passed' if grade['success'] else 'missed'}", bar, label)


def _reasons(weighed: dict[str, float]) -> Html:
    """The signals add up to the log-odds, so the confidence can be followed from one to the next."""
    start = sum(weighed.get(name, 0.0) for name in _STARTS)
    pulls = sorted(((n, added) for n, added in weighed.items() if n not in _STARTS), key=lambda each: -abs(each[1]))
    if not pulls:
        return Html()
    rows = [_reason("", "", _("Before any passage is read"), start)]
    for (name, added), total in zip(pulls, list(accumulate((a for _n, a in pulls), initial=start))[1:], strict=True):
        if abs(added) >= _LEAST_SHOWN:
            meaning = _MEANINGS.get(name, (None, None))[added < 0] or name
            rows.append(_reason(*(("for", "▲") if added > 0 else ("against", "▼")), said(meaning), total))
    return table("t-signals", [_("How the judge got there"), _("Confidence")], rows)


def _reason(kind: str, sign: str, meaning: str, log_odds: float) -> Html:
    confidence = tag("td", "t-number", tag("span", kind, sign), " ", formatting.percent(probability(log_odds)))
    return tag("tr", "", tag("td", "", meaning), confidence)
