import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.answers.grading import grade_passages
from pipeline.answers.quoting import MOST_SENTENCES, quote_answer
from pipeline.answers.rivals import contradict
from tests.answers.review_cases import passage
from tests.fakes import FakeModels

WORDS = [
    "The",
    "It",
    "pump",
    "weighs",
    "costs",
    "not",
    "X-203",
    "X-204",
    "4 kg",
    "$9",
    "[2]",
    "펌프는",
    "무게",
    "\n",
    ".",
]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map(" ".join).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, st.lists(st.tuples(TEXTS, st.sampled_from(["low", "normal", "high"])), min_size=1, max_size=4))
def test_every_mark_is_a_citation_and_every_quote_a_slice_of_its_passage(question, texts):
    models = FakeModels()
    passages = [
        passage(text, number, source=f"{number}.txt", trust=trust, score=models.reranker.score(question, [text])[0])
        for number, (text, trust) in enumerate(texts)
    ]
    grade = grade_passages(question, passages, models, 0.5)
    answer = quote_answer(question, passages, grade, models)
    citations = answer["citations"]
    assert grade["success"] == (grade["confidence"] >= 0.5)
    assert 1 <= len(citations) <= MOST_SENTENCES
    assert re.findall(r"\[(\d+)\]", answer["response"]) == [str(number + 1) for number in range(len(citations))]
    assert all(each["quote"] and each["quote"] in each["passage"]["text"] for each in citations)
    assert citations[0]["passage"] is passages[grade["findings"][0]["passage"]]


@pytest.mark.parametrize(
    ("question", "first", "second", "expected"),
    [
        ("How long is the warranty?", "The warranty lasts 24 months.", "We give a warranty of three years.", True),
        ("보증 기간은 얼마인가요?", "보증 기간은 2년입니다.", "보증 기간은 1년입니다.", True),
        ("Who leads Heron?", "Heron is led by Mira Holt.", "Heron is led by Tom Vance.", True),
        ("Who leads Heron?", "Mira leads Project Heron.", "Tom leads Project Heron.", True),
        ("What is the wifi password?", "The wifi password is maple77.", "The wifi password is birch12.", True),
        ("Who is the CEO?", "The CEO is Ana Ruiz.", "The CEO of the company is Bo Lind.", True),
        ("What is the refund window?", "The refund window is 14 days.", "Refunds are given within 30 days.", True),
        ("How long is annual leave?", "Annual leave is 25 days.", "Sick leave is 10 days.", False),
        ("Are dogs allowed?", "Dogs are allowed in the office.", "Dogs are not allowed in the office.", True),
        ("How long is the warranty?", "The warranty lasts 24 months.", "The warranty period is 24 months.", False),
        ("How long is the warranty?", "The warranty lasts 24 months.", "The warranty lasts two years.", False),
        ("How long is the warranty?", "The warranty lasts 24 months.", "Delivery takes 3 days.", False),
        ("What is the Heron budget?", "The budget of Heron is $900.", "The budget of Kite is $500.", False),
        ("국내 출장 식비는 얼마인가요?", "국내 출장 식비는 3만 원이다.", "해외 출장 식비는 5만 원이다.", False),
        ("How heavy is the valve?", "The X-203 valve weighs 2 kg.", "The X-310 valve weighs 5 kg.", False),
    ],
)
def test_only_a_real_conflict_is_a_disagreement(question, first, second, expected):
    assert contradict(question, first, second) is expected
