"""Answers marked right or wrong in a chat, kept as a set of questions to evaluate on."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from pipeline.answers.layout import shown
from pipeline.chats.records import Turn
from pipeline.errors import QuestionError
from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import holds
from pipeline.language.question import Question
from pipeline.language.sentences import sentences
from pipeline.notes import note
from pipeline.records import Message
from pipeline.session import Session


def set_mark(session: Session, turn_id: int, right: bool | None) -> None:
    """None takes the mark away. Raises QuestionError for a turn that cannot be marked."""
    with session.library.database.writing() as connection:
        connection.execute("DELETE FROM marks WHERE turn_id = ?", [turn_id])
        if right is None:
            return
        turn = session.chats.turn(turn_id)  # under the write lock, so that no removal comes between
        if turn is None or not can_be_marked(turn):
            raise QuestionError(note("Only a finished answer whose documents are still in the library can be marked."))
        state = turn.state
        request = state.get("request") or {}
        question = request.get("query") or state.get("question", turn.query)  # the first is of format 3
        question = str(Question(question, request["earlier"])) if request.get("earlier") else question
        mark = connection.execute(
            "INSERT INTO marks (turn_id, question, answer, route, is_right, scope) VALUES (?, ?, ?, ?, ?, ?)",
            [turn_id, question, _gist(turn), turn.route, right, json.dumps(state.get("scope") or None)],
        ).lastrowid
        # A resolved follow-up may hold words of any earlier answer in its chat, or of what its planner was shown.
        is_resolved = question != turn.query
        excerpted = json.dumps([each["document_id"] for each in state.get("excerpts", []) if is_resolved])
        connection.execute(
            """INSERT INTO mark_documents SELECT DISTINCT :mark, document_id
            FROM turn_documents JOIN turns ON turns.id = turn_id JOIN documents ON documents.id = document_id
            WHERE quoted AND (turn_id = :turn OR (:resolved AND chat_id = :chat AND turn_id < :turn))
            UNION SELECT :mark, value FROM json_each(:shown)""",
            {"mark": mark, "turn": turn_id, "chat": turn.chat_id, "resolved": is_resolved, "shown": excerpted},
        )


def can_be_marked(turn: Turn) -> bool:
    """A greeting or a document list has no source, and so nothing to measure."""
    return turn.status == "done" and not turn.removal and (bool(turn.citations) or turn.route == "none")


def marks_of(session: Session, turn_ids: Sequence[int]) -> dict[int, bool]:
    """Whether each was marked right. An unmarked turn is left out."""
    with session.library.database.reading() as connection:
        select = "SELECT turn_id, is_right FROM marks WHERE turn_id IN (SELECT value FROM json_each(?))"
        return {turn_id: bool(right) for turn_id, right in connection.execute(select, [json.dumps(list(turn_ids))])}


def marked_cases(session: Session) -> list[Case]:
    """One case a question, by its latest mark."""
    with session.library.database.reading() as connection:
        marks = connection.execute(
            """SELECT *, (SELECT json_group_array(document_id) FROM mark_documents WHERE mark_id = id) AS documents
            FROM marks ORDER BY id"""
        ).fetchall()
    cases = {}
    for mark in marks:
        asked = Question.read(mark["question"])
        answer, scope = mark["answer"], json.loads(mark["scope"])
        if mark["is_right"]:
            case = Case(asked.text, mark["route"], [answer] if answer else [], scope=scope)
        else:  # a refusal that is wrong means that the documents do have the answer
            case = Case(asked.text, None if answer else "local", wrong_answer=answer, scope=scope)
        history = [Message(role="user", content=each) for each in asked.earlier]
        case = replace(case, history=history, documents=json.loads(mark["documents"]))
        cases[mark["question"].casefold(), mark["scope"]] = case
    return list(cases.values())


def clear_marks(session: Session) -> None:
    with session.library.database.writing() as connection:
        connection.execute("DELETE FROM marks")


def _gist(turn: Turn) -> str:
    """The sentence that answers: the direct one of a quotation, or else the first."""
    direct = (shown(each["direct"]) for each in turn.citations if "direct" in each)
    if judged := next((each for each in direct if holds(turn.response, each)), None):
        return judged
    cited = re.split(r"\s?\[\d+\]", turn.response)[0] if turn.citations else ""
    return "".join(sentences(cited)[:1])
