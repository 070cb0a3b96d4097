"""Asks the held-out libraries' questions of the whole product: python -m training.measure FOLDER [MISSES.jsonl]"""

import json
import re
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pipeline.chats.records import Turn
from pipeline.records import Message
from pipeline.session import Session
from pipeline.settings import Settings
from training import libraries
from training.libraries import Library, Question

_EVERY = 3  # of the questions, to keep it to minutes
_READ = 1200  # characters of a reply


def held_out(folder: Path) -> Iterator[tuple[Session, Library]]:
    """Each library, added to Glassrag as a user would add it."""
    for each in libraries.held_out():
        session = Session(Settings(home=folder / "homes" / each.name, web="off"))
        session.library.add(libraries.documents_of(each, folder))
        session.library.wait_until_indexed()
        yield session, libraries.read_library(each, folder, session.parts.models.embedder.count_tokens)
        session.close()


def history_of(question: Question) -> list[Message]:
    return [Message(role="user", content=question.previous)] if question.previous else []


def holds_answer(text: str, question: Question, library: Library) -> float:
    """The largest share of any one answer's sentences that the text holds."""
    shares = [0.0]
    for passage, needed in question.answers.items():
        sentences = library.texts[passage].sentences
        held = [_letters(sentences[number]) in _letters(text) for number in needed or range(len(sentences))]
        shares.append(sum(held) / len(held) if needed else any(held))
    return max(shares)


def verdict(turn: Turn, question: Question, library: Library) -> str:
    if turn.route == "none":
        is_shown = holds_answer(" ".join(each["quote"] for each in turn.closest), question, library) == 1
        return "left" if not question.answers else "shown" if is_shown else "declined"
    share = holds_answer(re.sub(r"\[\d+\]", "", turn.response[:_READ]), question, library)
    return "unanswerable" if not question.answers else "right" if share == 1 else "partial" if share else "wrong"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def measure(folder: Path, misses: Path | None) -> None:
    verdicts: Counter[str] = Counter()
    lengths, seconds, lines = [], [], []
    for session, library in held_out(folder):
        for question in library.questions[::_EVERY]:
            turn = session.ask(question.text, history_of(question))
            verdicts[found := verdict(turn, question, library)] += 1
            lengths += [len(turn.response)] * (turn.route == "local")
            seconds.append(turn.seconds)
            if found not in ("right", "left"):
                wanted = [library.texts[at].sentences[n] for at, needed in question.answers.items() for n in needed]
                miss = {"verdict": found, "library": library.name, "question": turn.state.get("question")}
                lines.append(
                    miss | {"wanted": wanted, "response": turn.error or turn.response, "sure": turn.confidence}
                )
    unanswerable = verdicts["left"] + verdicts["unanswerable"]
    answerable = verdicts.total() - unanswerable
    stayed, left = 1 - (verdicts["shown"] + verdicts["declined"]) / answerable, verdicts["left"] / unanswerable
    print(
        f"{verdicts.total()} questions: right {verdicts['right'] / answerable:.1%},",
        f"shown {(verdicts['right'] + verdicts['shown']) / answerable:.1%},",
        f"wrong {(verdicts['wrong'] + verdicts['unanswerable']) / verdicts.total():.1%},",
        f"routing {(stayed + left) / 2:.1%} (stayed {stayed:.1%}, left {left:.1%}),",
        f"{statistics.median(lengths):.0f} characters, {statistics.median(seconds):.2f} s",
    )
    if misses:
        misses.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in lines), encoding="utf-8")


if __name__ == "__main__":
    measure(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
