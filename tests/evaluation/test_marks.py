import pytest

from pipeline.errors import QuestionError
from pipeline.evaluation.cases import cases_as_csv, read_cases
from pipeline.evaluation.marks import marked_cases, marks_of, set_mark
from pipeline.evaluation.running import run_case
from tests.graph.world import GATE, LOCAL, NOWHERE, add, say


def judgements(assistant):
    return [run_case(assistant, case, threshold=0.5)[0].judgement for case in marked_cases(assistant)]


@pytest.mark.parametrize(
    ("question", "right", "judgement"),
    [(LOCAL, True, "right"), (LOCAL, False, "wrong"), (NOWHERE, True, "right"), (NOWHERE, False, "missed")],
)
def test_the_same_reply_is_judged_as_it_was_marked(assistant, chat, question, right, judgement):
    set_mark(assistant, say(assistant, chat, question).id, right)
    assert judgements(assistant) == [judgement]


def test_a_mark_is_on_the_sentence_that_answers_and_not_on_what_stands_above_it(assistant, chat):
    add(assistant, "boiler.md", "# Upkeep\n\nWhen is the boiler bled?\n\nEvery autumn, before the frost.")
    turn = say(assistant, chat, "When is the boiler bled?")
    set_mark(assistant, turn.id, True)
    assert turn.response.startswith("Upkeep")
    assert marked_cases(assistant)[0].answers == ["Every autumn, before the frost."]


def test_a_mark_can_be_changed_and_taken_away(assistant, chat):
    turn = say(assistant, chat, LOCAL)
    for right in (True, False):
        set_mark(assistant, turn.id, right)
        assert marks_of(assistant, [turn.id]) == {turn.id: right}
    set_mark(assistant, turn.id, None)
    assert marked_cases(assistant) == []


def test_the_later_of_two_marks_on_a_question_counts(assistant, chat):
    for right in (True, False):
        set_mark(assistant, say(assistant, chat, LOCAL).id, right)
    assert judgements(assistant) == ["wrong"]


def test_a_greeting_cannot_be_marked(assistant, chat):
    with pytest.raises(QuestionError):
        set_mark(assistant, say(assistant, chat, "Hello").id, True)


def test_a_mark_outlives_its_chat_but_not_its_document(assistant):
    for question in (LOCAL, GATE):
        chat = assistant.chats.create()
        set_mark(assistant, say(assistant, chat, question).id, True)
        assistant.chats.delete(chat.id)
    assistant.remove_document("gate.txt")
    assert [case.question for case in marked_cases(assistant)] == [LOCAL]


def test_a_marked_follow_up_is_asked_again_as_a_follow_up(assistant, chat):
    say(assistant, chat, LOCAL)
    marked = say(assistant, chat, "And how is it descaled?")
    set_mark(assistant, marked.id, True)
    (case,) = marked_cases(assistant)
    assert run_case(assistant, case, threshold=0.5)[1].state["question"] == marked.state["question"] != marked.query
    assert read_cases(cases_as_csv([case]))[0].question == f"{LOCAL} {marked.query}"
