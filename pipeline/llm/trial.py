"""Finds out, once for each language model, whether it can tell an answer from a near miss.

Only one that can is left to plan and to judge. The review cannot make up for that: it shows that a sentence is true to
its source, not that it answers the question.
"""

import hashlib
from pathlib import Path

from pipeline.llm.client import LanguageModel, PromptMessage
from pipeline.llm.reply import json_in
from pipeline.settings import Settings

_PASSAGES = (
    "Members may borrow a canoe for up to three hours. Guests pay a deposit of 40 euros.",
    "The boathouse opens at 7:00 from April to September. It stays shut on public holidays.",
    "Model K2 carries 180 kg at most. Rinse it with fresh water after use in the sea.",
    "Lessons are booked at the front desk. A missed lesson may be moved once, if you call a day ahead.",
)
# Each with the passage that answers it, or 0.
_QUESTIONS = {
    "a": ("How much weight does model K3 carry?", 0),
    "b": ("Can I get in on a bank holiday?", 2),
    "c": ("What deposit is asked for a life jacket?", 0),
    "d": ("How should I clean the K2 after salt water?", 3),
    "e": ("When does the boathouse close in June?", 0),
    "f": ("How long can a member keep a canoe out?", 1),
    "g": ("How heavy is the K2 itself?", 0),
    "h": ("What do visitors have to put down?", 1),
    "i": ("When is the guests' deposit paid back?", 0),
    "j": ("Will the K2 take two adults of 100 kg each?", 3),
    "k": ("What does a missed lesson cost?", 0),
    "l": ("Where do I sign up for a class?", 4),
    "m": ("When does the boathouse open in November?", 0),
    "n": ("Can I reschedule a class?", 4),
    "o": ("What number do I call to move a lesson?", 0),
    "p": ("How early can I come in May?", 2),
}
_MISTAKES_ALLOWED = 1
_LONGEST_REPLY = 3000  # characters; a model may give its reasons first
_PROMPT = "\n".join(
    [
        *(f"[{number}] {text}" for number, text in enumerate(_PASSAGES, 1)),
        "",
        *(f"{letter}) {question}" for letter, (question, _) in _QUESTIONS.items()),
        "",
        "For each question, give the number of the passage that answers it, or 0 if none does. "
        "Reply with one JSON object that maps each question's letter to its number.",
    ]
)


def may_judge(settings: Settings) -> bool | None:
    """None until the model has been tried. The setting `llm_role` stands in for a trial."""
    if settings.llm_role:
        return settings.llm_role == "judge"
    record = _record(settings)
    return record.read_text(encoding="ascii") == "passed" if record.is_file() else None


def try_out(llm: LanguageModel, settings: Settings) -> None:
    """A server that fails decides nothing, so the model is tried again with the next question."""
    messages: list[PromptMessage] = [{"role": "user", "content": _PROMPT}]
    call = llm.complete("try the model on near misses", messages, _LONGEST_REPLY)
    if not call["problem"]:
        given = json_in(call["reply"]) or {}
        mistakes = sum(str(given.get(letter)).strip("[]") != str(number) for letter, (_, number) in _QUESTIONS.items())
        _record(settings).parent.mkdir(exist_ok=True)
        _record(settings).write_text("passed" if mistakes <= _MISTAKES_ALLOWED else "failed", encoding="ascii")


def forget_trial(settings: Settings) -> None:
    """Another model may have come to stand behind the same name."""
    _record(settings).unlink(missing_ok=True)


def _record(settings: Settings) -> Path:
    tried = f"{settings.llm_url}\n{settings.llm_model}\n{settings.llm_thinking}\n{_PROMPT}"
    return settings.home / "trials" / hashlib.sha256(tried.encode()).hexdigest()[:16]
