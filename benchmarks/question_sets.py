"""Documents with questions about them, from a folder under `cases/` or from a JSON file.

A folder has documents and `questions.txt`, whose lines are `question => answer`. A blank answer means that the
documents have none, and `earlier question >> question` is a follow-up.

A JSON file has `library` and `web`, lists of `{"name", "text"}`, and `questions`, a list of
`{"question", "history", "expect": "local" | "web" | "none", "answers", "documents"}`.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.records import Message

CASES = Path(__file__).parent / "cases"
_LONG_ANSWER = 8  # words; four fifths of such an answer's words are enough


@dataclass(frozen=True)
class Question:
    text: str
    expect: str
    answers: list[str]
    history: list[Message] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)

    def is_answered_by(self, text: str) -> bool:
        said = _words(text)
        return any(
            " ".join(wanted) in " ".join(said)
            or (len(wanted) >= _LONG_ANSWER and sum(word in said for word in wanted) >= 0.8 * len(wanted))
            for wanted in filter(None, map(_words, self.answers))
        )


@dataclass(frozen=True)
class QuestionSet:
    name: str
    library: dict[str, bytes]
    web: dict[str, bytes]
    questions: list[Question]


def load(path: Path) -> QuestionSet:
    if path.is_dir():
        files = {file.name: file.read_bytes() for file in sorted(path.iterdir())}
        lines = files.pop("questions.txt").decode().splitlines()
        return QuestionSet(path.name, files, {}, [_question(line) for line in lines])
    data = json.loads(path.read_bytes())
    library, web = ({each["name"]: each["text"].encode() for each in data[side]} for side in ("library", "web"))
    questions = [
        Question(each["question"], each["expect"], each["answers"], each["history"], each.get("documents", []))
        for each in data["questions"]
    ]
    return QuestionSet(path.stem, library, web, questions)


def write_files(documents: dict[str, bytes], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in documents.items():
        (folder / name).write_bytes(data)
    return folder


def _question(line: str) -> Question:
    asked, answer = (part.strip() for part in line.split("=>"))
    *earlier, text = (part.strip() for part in asked.split(">>"))
    history = [Message(role="user", content=each) for each in earlier]
    return Question(text, "local" if answer else "none", [answer] if answer else [], history)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
