import pytest

from pipeline.answers.review import review_draft
from tests.answers import review_cases as cases

pytestmark = pytest.mark.models


def verdict_on(question, reply, models):
    return review_draft(question, cases.draft(reply, cases.PASSAGES), models)


@pytest.mark.parametrize(("question", "reply"), cases.FAITHFUL + cases.FAITHFUL_IN_TRANSLATION)
def test_a_faithful_reply_stands_and_quotes_its_passage(question, reply, real_models):
    verdict = verdict_on(question, reply, real_models)
    assert verdict["outcome"] == "accepted", verdict["reason"]
    citations = verdict["answer"]["citations"]
    assert citations
    assert all(each["quote"] and each["quote"] in each["passage"]["text"] for each in citations)


@pytest.mark.parametrize(("question", "reply"), cases.UNFAITHFUL + cases.UNFAITHFUL_IN_TRANSLATION)
def test_an_unfaithful_reply_is_not_left_standing(question, reply, real_models):
    verdict = verdict_on(question, reply, real_models)
    assert (verdict["outcome"], verdict["answer"]) == ("rejected", None)
