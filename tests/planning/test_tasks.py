import json

import pytest

from pipeline.models import tasks
from training.files import DATA


@pytest.mark.parametrize(
    ("message", "task", "subject"),
    [
        ("What is the annual fee in each of the ten contracts?", "each", "What is the annual fee"),
        ("각 계약서의 해지 조건이 뭐예요?", "each", "해지 조건이 뭐예요?"),
        ("Which documents mention force majeure?", "mention", "force majeure?"),
        ("불가항력이 언급된 문서는?", "mention", "불가항력이"),
        ("Show me Figure 3", "figure", "Figure 3"),
        ("What changed between old.docx and new.pdf?", "compare", None),
        ("in Korean, please", "rewrite", None),
        ("Which documents do I need to bring on my first day?", None, None),
        ("What's the difference between comprehensive and third party?", None, None),
    ],
)
def test_a_task_is_told_from_a_question_that_looks_like_one(message, task, subject):
    assert tasks.task_of(tasks.likelihoods(message)) == task
    assert not subject or tasks.subject_of(message, task) == subject


def test_ordinary_questions_set_no_task():
    lines = [line for path in DATA.glob("held-out/*/questions.jsonl") for line in path.read_text("utf-8").splitlines()]
    caught = [line for line in lines if tasks.task_of(tasks.likelihoods(json.loads(line)["question"]))]
    assert len(caught) < 0.005 * len(lines)


@pytest.mark.parametrize(
    ("message", "lists"),
    [("List all the checkpoints", False), ("What is the document number?", False), ("list my documents", True)],
)
def test_a_list_of_something_else_is_no_list_of_documents(message, lists):
    assert (tasks.likelihoods(message)["documents"] >= tasks.MAY_LIST) == lists
