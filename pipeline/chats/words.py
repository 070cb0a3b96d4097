"""Steps and state values in plain words. After an erasure any key may be missing."""

import json
from typing import Any
from urllib.parse import urlsplit

from pipeline.chats.records import Step, Values
from pipeline.notes import is_note, say
from pipeline.records import Passage

VALUE_CHARS = 240

_NOUNS = {
    "history": "message",
    "documents": "passage",
    "passages": "passage",
    "candidates": "candidate",
    "citations": "citation",
    "closest": "passage",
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


def place(passage: Passage) -> str:
    title = passage["title"] if passage["origin"] == "web" and passage["title"] != passage["source"] else ""
    return ", ".join(filter(None, (_source(passage), title, passage["location"])))


def value(key: str, held: Any) -> str:
    line = " ".join(_value(key, held).split())
    return line if len(line) <= VALUE_CHARS else f"{line[: VALUE_CHARS - 1]}…"


def node_name(node: str) -> str:
    """START and END as LangGraph's documentation writes them."""
    return node.strip("_").upper() if node.startswith("__") else node


def headline(step: Step) -> str:
    """What a finished step did; empty where its keys say it well enough."""
    update = step.update
    match step.node:
        case "resolve_query":
            return _resolved(update)
        case "search_local":
            return _kept("your documents", update)
        case "ask_web":
            return say(update.get("web_problem") or "The query may go to the web.")
        case "compute_table":
            return say(update.get("reason", ""))
        case "search_web":
            return say(update.get("web_problem") or _kept("the web", update))
        case "grade":
            return f"Set the success flag to {update['success_flag']}. {say(update.get('reason', ''))}".strip()
        case "answer":
            return "The language model wrote a draft." if "draft" in update else "Picked the sentences to quote."
        case "review":
            return _reviewed(update)
        case "answer_directly":
            return "Replied without a search."
        case "abstain":
            return "Said that no clear answer was found, and why."
    return ""


def _resolved(update: Values) -> str:
    return say(update.get("resolution") or (update.get("request") or {}).get("reason", ""))


def _kept(where: str, update: Values) -> str:
    if not update.get("candidates"):
        return f"Found nothing in {where}." if where != "the web" else "Got no pages from the web."
    return f"Searched {where} and kept {len(update['passages'])} of {count(len(update['candidates']), 'candidate')}."


def _reviewed(update: Values) -> str:
    if not update["success_flag"]:
        return "The answer did not stand."
    failed = any(check["problem"] for check in update.get("checks", []))
    return "The draft failed its check, so the answer quotes instead." if failed else "Checked the answer's sources."


def _source(passage: Passage) -> str:
    return urlsplit(passage["source"]).hostname or "" if passage["origin"] == "web" else passage["source"]


def _whence(key: str, held: list[Any]) -> str:
    if key not in ("documents", "passages", "citations", "closest"):
        return ""
    sources = list(dict.fromkeys(_source(each.get("passage", each)) for each in held))
    return f" from {sources[0]}" + (f" and {len(sources) - 1} more" if sources[1:] else "")


def _value(key: str, held: Any) -> str:
    if held is None or held in ([], {}, ""):
        return "none"
    if is_note(held):
        return say(held)
    if isinstance(held, list) and key in _NOUNS:
        return count(len(held), _NOUNS[key]) + _whence(key, held)
    if isinstance(held, list):
        return (" · " if key == "parts" else " ").join(_value("", each) for each in held)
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
