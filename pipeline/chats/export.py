"""A chat as Markdown and a trace as JSON."""

import json
import re
from dataclasses import asdict

from pipeline.chats.formatting import UNFINISHED
from pipeline.chats.records import Chat, Turn
from pipeline.notes import language_of, note, say

_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>#|~$!&]")
_ROUTES = {"local": note("from your documents"), "web": note("from the web"), "none": note("no answer")}


def chat_as_markdown(chat: Chat, turns: list[Turn]) -> str:
    """Text from users, documents and the web is escaped, so that a viewer shows it and loads nothing."""
    parts = [f"# {_line(chat.title)}"]
    for turn in turns:
        outcome = _ROUTES[turn.route] if turn.status == "done" else UNFINISHED[turn.status]
        outcome = note("Rerun, {outcome}", outcome=outcome) if turn.rerun_of else outcome
        parts += [f"## {_line(turn.query)}", f"*{say(outcome, language_of(turn.query))}*"]
        parts += map(_line, (turn.response or turn.error or "").splitlines())
        for number, citation in enumerate(turn.citations or turn.closest, 1):
            place = ", ".join(filter(None, (citation["source"], citation["location"])))
            parts.append(f"> \\[{number}\\] {_line(place)}: “{_line(citation['quote'])}”")
    return "\n\n".join(filter(None, parts)) + "\n"


def trace_as_json(turn: Turn) -> str:
    trace = asdict(turn) | {"disclosures": turn.disclosures}
    del trace["draft"]
    return json.dumps(trace, ensure_ascii=False, indent=2)


def _line(text: str) -> str:
    return _MARKDOWN_MARK.sub(r"\\\g<0>", " ".join(text.split()))
