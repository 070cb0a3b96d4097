import random

import pytest

from pipeline.evaluation import figures
from pipeline.evaluation.cases import Case
from pipeline.evaluation.judging import holds, judge
from pipeline.evaluation.results import Outcome, Result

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
        ("You get three keys.", "3", True),
        ("You get one key.", "1", True),
        ("It closes in March.", "3", False),
        ("It closes on 31 March.", "31-Mar", True),
        ("It closes on March 31st, 2024.", "2024-03-31 00:00:00", True),
        ("3월 31일에 마감합니다.", "31-Mar", True),
        ("3월 1일에 마감합니다.", "03월 01일", True),
        ("It closes on 31 May.", "31-Mar", False),
        ("It closes on 4 March 2024.", "3/4/2024", False),
        ("It opens at 10:00.", "10:00:00", True),
        ("It opens at 2:30 pm.", "14:30:00", True),
        ("It opens at 10:30.", "10:00:00", False),
        ("It costs $160.", "€160", False),
        ("It costs 160 euros.", "€160", True),
        ("Price: 160", "€160", True),
        ("Keep it at -5 °C.", "5", False),
        ("Keep it at 5 °C.", "-5", False),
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
    Result(LOCAL, Outcome("local", "right", 0.5, 0.9, "right")),
    Result(LOCAL, Outcome("local", "right", 0.5, 0.8, "right")),
    Result(LOCAL, Outcome("none", "missed", 0.5, 0.1, "wrong", is_offered=True)),
    Result(NONE, Outcome("local", "wrong", 0.5, 0.62, "wrong")),
]


def test_routing_is_the_mean_of_stayed_and_left_and_shown_counts_an_offered_passage():
    shares = {"right": 50, "wrong": 25, "declined": 25, "shown": 100, "routing": 33.3, "stayed": 66.7, "left": 0}
    assert figures.measured(RESULTS).rounded() == shares  # 33.4 if the halves were rounded first
    assert figures.measured(RESULTS).counts["stayed"] == (2, 3)


def test_the_curve_meets_the_measured_figures_and_a_stricter_threshold_never_stays_more():
    chance = random.Random(0)
    for _ in range(100):
        results = []
        for case in chance.choices([LOCAL, WEB, NONE], k=8):
            sure = chance.random()
            route = chance.choice(["local"] * (sure >= 0.5) + ["web", "none"])
            verdict = judge(case, route, chance.choice(["24 months", "Lima"]), chance.random() < 0.5)
            outcome = Outcome(route, verdict, 0.5, sure, chance.choice(["right", "wrong", None]))
            results.append(Result(case, outcome, overruled=chance.choice([None, None, True, False])))
        curve = figures.trade_off(results, 0.5)
        assert curve[0.5].counts.items() < figures.measured(results).counts.items()
        stayed = [each.share("stayed") or 0 for each in curve.values()]
        assert stayed == sorted(stayed, reverse=True)


def test_the_best_threshold_is_the_nearest_of_those_that_do_best():
    assert figures.best_threshold(RESULTS, 0.5) == 0.65
    assert [figures.at_threshold(RESULTS, 0.65).share(name) for name in ("right", "wrong")] == [75, 0]


def test_questions_of_one_kind_suggest_no_threshold_and_say_why():
    assert figures.best_threshold(RESULTS[3:], 0.5) == 0.5
    assert any("Add questions that your documents answer" in note["key"] for note in figures.cautions(RESULTS[3:]))
