"""Steps and state values in plain words. After an erasure any key may be missing."""

import json
from typing import Any

from pipeline.chats.records import Step, Values
from pipeline.ui import text

VALUE_CHARS = 240

_NOUNS = {
    "history": "message",
    "documents": "passage",
    "passages": "passage",
    "candidates": "candidate",
    "citations": "citation",
    "calls": "model call",
    "checks": "checked sentence",
    "disclosures": "request",
    "document_ids": "document",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"  # rounding must not claim certainty


def place(passage: Any) -> str:
    return ", ".join(filter(None, (passage["source"], passage["location"])))


def value(key: str, held: Any) -> str:
    return text.one_line(_value(key, held), VALUE_CHARS)


def headline(step: Step) -> str:
    """What a finished step did; empty where its keys say it well enough."""
    update = step.update
    match step.node:
        case "resolve_query":
            return _resolved(update)
        case "search_local":
            return _kept("your documents", update)
        case "search_web":
            return update.get("web_problem") or _kept("the web", update)
        case "grade":
            return "The passages answer the question." if update["success_flag"] else "No passage answers the question."
        case "answer":
            return "The language model wrote a draft." if "draft" in update else "Picked the sentences to quote."
        case "review":
            return _reviewed(update)
        case "answer_directly":
            return "Replied without a search."
        case "abstain":
            return "Said that there is no answer, and why."
    return ""


def _resolved(update: Values) -> str:
    if request := update.get("request"):
        return request["reason"]
    return update.get("resolution") or "Took the question as it was asked."


def _kept(where: str, update: Values) -> str:
    if not update.get("candidates"):
        return f"Found nothing in {where}." if where != "the web" else "Got no pages from the web."
    return f"Searched {where} and kept {len(update['passages'])} of {count(len(update['candidates']), 'candidate')}."


def _reviewed(update: Values) -> str:
    if not update["success_flag"]:
        return "The answer did not stand."
    failed = any(check["problem"] for check in update.get("checks", []))
    return "The draft failed its check, so the answer quotes instead." if failed else "Checked the answer's sources."


def _value(key: str, held: Any) -> str:
    if held is None or held in ([], {}, ""):
        return "none"
    if isinstance(held, list) and key in _NOUNS:
        sources = dict.fromkeys(each["source"] for each in held if isinstance(each, dict) and "source" in each)
        return count(len(held), _NOUNS[key]) + (f" from {', '.join(sources)}" if sources else "")
    if isinstance(held, list):
        return " ".join(map(str, held))
    if not isinstance(held, dict):
        return str(held)
    match key:
        case "evidence":
            return f"confidence {percent(held['confidence'])}, threshold {held['threshold']:.0%}"
        case "conversation":
            summarised = "summarised" if held["summary"] else "left out"
            return f"{count(held['kept_turns'], 'turn')} kept, {held['dropped_turns']} {summarised}"
        case "request":
            return held["kind"]
        case "proposal":
            return held["response"]
        case "draft":
            return held["problem"] or held["text"]
        case "scope":
            return ", ".join(name for names in held.values() for name in names) or "none"
    return json.dumps(held, ensure_ascii=False)
