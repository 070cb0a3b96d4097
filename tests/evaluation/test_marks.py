import pytest

from pipeline.errors import QuestionError
from pipeline.evaluation.cases import cases_as_csv, read_cases
from pipeline.evaluation.marks import marked_cases, marks_of, set_mark
from pipeline.evaluation.running import run_case
from tests.graph.world import GATE, LOCAL, NOWHERE, add, say


def judgements(session):
    return [run_case(session, case, threshold=0.5)[0].judgement for case in marked_cases(session)]


@pytest.mark.parametrize(
    ("question", "right", "judgement"),
    [(LOCAL, True, "right"), (LOCAL, False, "wrong"), (NOWHERE, True, "right"), (NOWHERE, False, "missed")],
)
def test_the_same_reply_is_judged_as_it_was_marked(session, chat, question, right, judgement):
    set_mark(session, say(session, chat, question).id, right)
    assert judgements(session) == [judgement]


def test_a_mark_is_on_the_sentence_that_answers_and_not_on_what_stands_above_it(session, chat):
    add(session, "boiler.md", "# Upkeep\n\nWhen is the boiler bled?\n\nEvery autumn, before the frost.")
    turn = say(session, chat, "When is the boiler bled?")
    set_mark(session, turn.id, True)
    assert turn.response.startswith("Upkeep")
    assert marked_cases(session)[0].answers == ["Every autumn, before the frost."]


def test_a_mark_can_be_changed_and_taken_away(session, chat):
    turn = say(session, chat, LOCAL)
    for right in (True, False):
        set_mark(session, turn.id, right)
        assert marks_of(session, [turn.id]) == {turn.id: right}
    set_mark(session, turn.id, None)
    assert marked_cases(session) == []


def test_the_later_of_two_marks_on_a_question_counts(session, chat):
    for right in (True, False):
        set_mark(session, say(session, chat, LOCAL).id, right)
    assert judgements(session) == ["wrong"]


def test_a_greeting_cannot_be_marked(session, chat):
    with pytest.raises(QuestionError):
        set_mark(session, say(session, chat, "Hello").id, True)


def test_a_mark_outlives_its_chat_but_not_its_document(session):
    for question in (LOCAL, GATE):
        chat = session.chats.create()
        set_mark(session, say(session, chat, question).id, True)
        session.chats.delete(chat.id)
    session.remove(["gate.txt"])
    assert [case.question for case in marked_cases(session)] == [LOCAL]


def test_a_marked_follow_up_is_asked_again_as_a_follow_up(session, chat):
    say(session, chat, LOCAL)
    marked = say(session, chat, "And how is it descaled?")
    set_mark(session, marked.id, True)
    (case,) = marked_cases(session)
    again = run_case(session, case, threshold=0.5)[1].state
    assert (again["question"], again["request"]["earlier"]) == (marked.query, [LOCAL])
    assert read_cases(cases_as_csv([case]))[0].question == f"{LOCAL} {marked.query}"
