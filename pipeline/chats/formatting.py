"""State values in plain words. After an erasure any key may be missing."""

import json
from typing import Any
from urllib.parse import urlsplit

from pipeline.chats.records import Status
from pipeline.notes import Language, Note, counted, is_note, listed, note, say
from pipeline.records import Passage

VALUE_CHARS = 240
UNFINISHED: dict[Status, Note] = {
    "queued": note("waiting to start"),
    "running": note("running"),
    "paused": note("waiting for you"),
    "failed": note("failed"),
    "stopped": note("stopped"),
    "crashed": note("cut off by a crash"),
}

_PASSAGE_LISTS = ("documents", "passages", "excerpts", "closest", "citations")
_WORDINGS = ("parts", "searches", "rewordings")


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"  # rounding must not claim certainty


def place(passage: Passage) -> str:
    title = passage["title"] if passage["origin"] == "web" and passage["title"] != passage["source"] else ""
    return ", ".join(filter(None, (_source(passage), title, passage["location"])))


def value(key: str, held: Any, language: Language = "en") -> str:
    line = " ".join(say(_value(key, held, language), language).split())
    return line if len(line) <= VALUE_CHARS else f"{line[: VALUE_CHARS - 1]}…"


def node_name(node: str) -> str:
    """START and END as LangGraph's documentation writes them."""
    return node.strip("_").upper() if node.startswith("__") else node


def _source(passage: Passage) -> str:
    return urlsplit(passage["source"]).hostname or "" if passage["origin"] == "web" else passage["source"]


def _counted(key: str, count: int) -> Note | None:
    match key:
        case "documents" | "passages" | "excerpts" | "closest" | "picked" | "leads" | "rejected":
            return counted("{count} passage", "{count} passages", count)
        case "history":
            return counted("{count} message", "{count} messages", count)
        case "candidates":
            return counted("{count} candidate", "{count} candidates", count)
        case "citations":
            return counted("{count} citation", "{count} citations", count)
        case "calls":
            return counted("{count} model call", "{count} model calls", count)
        case "checks":
            return counted("{count} checked sentence", "{count} checked sentences", count)
        case "readings":
            return counted("{count} reading", "{count} readings", count)
        case "disclosures":
            return counted("{count} request", "{count} requests", count)
        case "document_ids" | "documents_read" | "chosen" | "cells":
            return counted("{count} document", "{count} documents", count)
    return None


def _with_sources(amount: Note, held: list[Any]) -> Note:
    first, *others = dict.fromkeys(_source(each.get("passage", each)) for each in held)
    if others:
        return note("{amount} from {source} and {others} more", amount=amount, source=first, others=len(others))
    return note("{amount} from {source}", amount=amount, source=first)


def _value(key: str, held: Any, language: Language) -> Note | str:
    if held is None or held in ([], {}, ""):
        return note("none")
    if is_note(held):
        return held
    if key == "cells" and len(held) == 1:
        return listed([held[0]["document"], held[0]["cell"]["answer"] or note("No answer found")], ": ")
    if isinstance(held, list) and (amount := _counted(key, len(held))):
        return _with_sources(amount, held) if key in _PASSAGE_LISTS else amount
    if isinstance(held, list):
        return (" · " if key in _WORDINGS else " ").join(say(_value("", each, language), language) for each in held)
    return _mapping(key, held) if isinstance(held, dict) else str(held)


def _source_chosen(source: dict[str, Any]) -> Note | str:
    text, table, rows = source.get("text"), source.get("table"), len(source.get("data_rows", []))
    facts = [
        source["kind"],
        "" if text is None else note("best passage {chance}", chance=percent(text)),
        "" if table is None else note("a table {chance}", chance=percent(table)),
        counted("{count} data row set aside", "{count} data rows set aside", rows) if rows else "",
    ]
    return listed(facts, " · ")


def _mapping(key: str, held: dict[str, Any]) -> Note | str:
    match key:
        case "evidence" if not held["findings"]:
            return note("nothing to judge")
        case "evidence" if held.get("by_model"):
            return note("the language model's verdict")
        case "evidence":
            figures = {"confidence": percent(held["confidence"]), "threshold": held["threshold"]}
            return note("confidence {confidence}, threshold {threshold:.0%}", **figures)
        case "conversation":
            turns = {"kept": held["kept_turns"], "others": held["dropped_turns"]}
            if held["summary"]:
                return note("turns kept: {kept}, summarised: {others}", **turns)
            return note("turns kept: {kept}, left out: {others}", **turns)
        case "request" if held.get("earlier"):
            return note("{kind}, following up “{earlier}”", kind=held["kind"], earlier="”, “".join(held["earlier"]))
        case "request":
            return held["kind"]
        case "source":
            return _source_chosen(held)
        case "proposal":
            return held["response"]
        case "draft":
            return held["problem"] or held["text"]
        case "scope":
            return ", ".join(name for names in held.values() for name in names) or note("none")
    return json.dumps(held, ensure_ascii=False)
