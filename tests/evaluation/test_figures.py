import pytest

from pipeline.evaluation import figures
from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import holds, judge
from pipeline.evaluation.running import Result

LOCAL, WEB, NONE = Case("?", "local", ["24 months"]), Case("?", "web", ["Lima"]), Case("?", "none")


@pytest.mark.parametrize(
    ("response", "answer", "held"),
    [
        ("It lasts 24 Months. [1]", "24 months", True),
        ("It has a 24-month warranty.", "24 months", True),
        ("It lasts 124 months.", "24 months", False),
        ("It costs $1,200.00.", "1200", True),
        ("It weighs 2.5 kg.", "2", False),
        ("It is red. [1]", "1", False),
        ("It is in Limassol.", "Lima", False),
        ("연차휴가는 25일입니다.", "연차 휴가", True),
        ("연차 휴가는 25일입니다.", "5일", False),
        ("word " * 200 + "24 months", "24 months", False),
        ("The kettle warranty lasts 24 months.", "For the kettle, the warranty will last for 24 months", True),
        ("The kettle warranty lasts 36 months.", "For the kettle, the warranty will last for 24 months", False),
    ],
)
def test_a_reply_holds_an_answer_by_whole_words_and_numbers(response, answer, held):
    assert holds(response, answer) == held


@pytest.mark.parametrize(
    ("case", "route", "response", "web_tried", "judgement"),
    [
        (LOCAL, "local", "24 months", False, "right"),
        (LOCAL, "local", "36 months", False, "wrong"),
        (LOCAL, "none", "Nothing on 24 months", False, "missed"),
        (NONE, "none", "", False, "right"),
        (NONE, "web", "Anything", True, "wrong"),
        (WEB, "none", "", True, "missed"),
        (WEB, "none", "", False, "unjudged"),
        (Case("?", None, wrong_answer="36 months"), "local", "36 months", False, "wrong"),
        (Case("?", None, wrong_answer="36 months"), "local", "12 months", False, "unjudged"),
    ],
)
def test_judgements(case, route, response, web_tried, judgement):
    assert judge(case, route, response, web_tried) == judgement


RESULTS = [
    Result(LOCAL, "local", "right", 0.9, "right", None),
    Result(LOCAL, "local", "right", 0.8, "right", None),
    Result(LOCAL, "none", "missed", 0.1, "wrong", None),
    Result(NONE, "local", "wrong", 0.62, "wrong", None),
]


def test_routing_is_the_mean_of_stayed_and_left():
    expected = figures.Figures(routing=33.4, stayed=66.7, left=0, right=50, wrong=25)
    assert figures.measured(RESULTS) == figures.at_threshold(RESULTS, 0.5) == expected


def test_the_best_threshold_is_the_nearest_of_those_that_do_best():
    assert figures.best_threshold(RESULTS, 0.5) == 0.65
    assert (figures.at_threshold(RESULTS, 0.65).right, figures.at_threshold(RESULTS, 0.65).wrong) == (75, 0)


def test_questions_of_one_kind_suggest_no_threshold_and_say_why():
    assert figures.best_threshold(RESULTS[3:], 0.5) == 0.5
    assert any("Add questions that your documents answer" in note for note in figures.cautions(RESULTS[3:]))
