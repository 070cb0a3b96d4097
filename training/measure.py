"""Asks the held-out questions of the whole product: python -m training.measure WORK

Each library's replies are kept in WORK/replies, so a run that was cut off carries on. After a change, delete that
folder, and WORK/homes too if the readers or the embedder changed.
"""

import json
import re
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypedDict

from pipeline.chats.records import Turn
from pipeline.records import Message
from pipeline.session import Session
from pipeline.settings import Settings
from training import libraries
from training.files import DATA, whole

_EVERY = 4  # of the small libraries' questions, which would otherwise outweigh the whole folders'
_READ = 1200  # characters of a reply

Needs = list[list[str]]  # all that an answer must hold, each in any of its spellings
Verdict = Literal["right", "partial", "wrong", "shown", "declined", "left"]


@dataclass(frozen=True)
class Case:
    """Any one of its `answers` will do. It has none if it is unanswerable."""

    question: str
    history: list[Message]
    answers: list[Needs]


class Outcome(TypedDict):
    """`if_answered` is the verdict that a threshold of 0 gives, and `signals` are the winning passage's."""

    library: str
    question: str
    is_answerable: bool
    verdict: Verdict
    if_answered: Verdict
    signals: dict[str, float]
    response: str


def outcomes(work: Path) -> Iterator[Outcome]:
    for folder in [*sorted(path.parent for path in DATA.glob("held-out/*/questions.jsonl")), *libraries.held_out()]:
        if not (kept := work / "replies" / f"{folder.name}.json").exists():
            with closing(Session(Settings(home=work / "homes" / folder.name, web="off"))) as session:
                session.library.add(
                    each for root in (work / folder.name, folder) if (each := root / "documents").is_dir()
                )
                session.library.wait_until_indexed()
                asked = [_outcome(session, case, folder.name) for case in _cases(folder, work, session)]
            with whole(kept) as draft:
                draft.write_text(json.dumps(asked, ensure_ascii=False, indent=1), encoding="utf-8")
        yield from json.loads(kept.read_bytes())


def is_whole_folder(outcome: Outcome) -> bool:
    return (DATA / "held-out" / outcome["library"]).is_dir()


def _cases(folder: Path, work: Path, session: Session) -> Iterator[Case]:
    if (path := folder / "questions.jsonl").exists():
        for line in map(json.loads, path.read_bytes().splitlines()):
            yield Case(line["question"], line.get("history", []), [line["needs"]] if line["needs"] else [])
        return
    library = libraries.read_library(folder, work, session.parts.models.embedder.count_tokens)
    for question in library.questions[::_EVERY]:
        said = [(library.texts[at].sentences, needed) for at, needed in question.answers.items()]
        answers = [[[sentences[each]] for each in needed] or [list(sentences)] for sentences, needed in said]
        history = [Message(role="user", content=question.previous)] if question.previous else []
        yield Case(question.text, history, answers)


def _outcome(session: Session, case: Case, library: str) -> Outcome:
    turn = session.ask(case.question, case.history)
    evidence = turn.state.get("evidence") or {}
    answered = session.ask(case.question, case.history, threshold=0) if evidence and not turn.citations else turn
    return Outcome(
        library=library,
        question=case.question,
        is_answerable=bool(case.answers),
        verdict=_verdict(turn, case),
        if_answered=_verdict(answered, case),
        signals=evidence.get("signals", {}),
        response=answered.response,
    )


def _verdict(turn: Turn, case: Case) -> Verdict:
    if turn.route == "none":
        is_shown = _share_held(" ".join(each["quote"] for each in turn.closest), case) == 1
        return "left" if not case.answers else "shown" if is_shown else "declined"
    share = _share_held(re.sub(r"\[\d+\]", "", turn.response[:_READ]), case)
    return "right" if share == 1 else "partial" if share else "wrong"


def _share_held(text: str, case: Case) -> float:
    """Of the answer that it holds most of."""
    held = ([any(_letters(each) in _letters(text) for each in need) for need in needs] for needs in case.answers)
    return max(map(statistics.mean, held), default=0)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def figures(found: list[Outcome]) -> str:
    verdicts, answerable = Counter(each["verdict"] for each in found), sum(each["is_answerable"] for each in found)
    stayed = 1 - (verdicts["shown"] + verdicts["declined"]) / answerable
    routing = (stayed + verdicts["left"] / (len(found) - answerable)) / 2
    length = statistics.median(
        len(each["response"]) for each in found if each["verdict"] in ("right", "partial", "wrong")
    )
    right, shown, wrong = verdicts["right"], verdicts["right"] + verdicts["shown"], verdicts["wrong"]
    return (
        f"{len(found)} questions: right {right / answerable:.1%}, "
        f"shown {shown / answerable:.1%}, wrong {wrong / len(found):.1%}, "
        f"routing {routing:.1%}, median {length:.0f} characters"
    )


if __name__ == "__main__":
    everything = list(outcomes(Path(sys.argv[1])))
    print("Whole folders,", figures([each for each in everything if is_whole_folder(each)]))
    print("Small libraries,", figures([each for each in everything if not is_whole_folder(each)]))
