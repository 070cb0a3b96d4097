"""The search's figures, the prompts and the language model, as settings and in a rerun."""

import random

import pytest

from pipeline import permissions
from pipeline.answers import prompts
from pipeline.chats.choices import choices_of
from pipeline.errors import SettingError
from pipeline.search.ranking import _scaled, fused_scores
from pipeline.settings import PROMPTS, checked_tuning, load_settings
from tests.answers.scripted_llm import MODEL, ScriptedLLM
from tests.graph.world import LOCAL, add, nodes_of, say

ANSWER = "The kettle warranty lasts 24 months. [1]"
MINE = "In {language}, not {language.__class__}, {0} or {. Cite like [1], or say NO_ANSWER."


@pytest.fixture
def server(session):
    with ScriptedLLM(ANSWER) as running:
        session.parts.apply(running.settings(session.settings))
        yield running


def rerun(session, turn, **tuning):
    return session.wait(session.rerun(turn.id, len(turn.steps) - 1, {"tuning": tuning}).id)


def ran_again(turn):
    return [step.node for step in turn.steps if not turn.inherits(step)]


def test_the_default_weight_counts_vectors_exactly_twice():
    chance = random.Random(0)
    keyword, vector = ([chance.choice([None, chance.random()]) for _ in range(500)] for _ in range(2))
    scaled = zip(_scaled(keyword, float("inf")), _scaled(vector, 0.15), strict=True)
    assert fused_scores(keyword, vector) == [(words + 2 * meaning) / 3 for words, meaning in scaled]


def test_the_weight_decides_between_the_searches_and_keywords_still_count_where_there_are_no_vectors():
    def first(weight, vector):
        scores = fused_scores([1.0, 9.0], vector, weight)
        return scores.index(max(scores))

    assert [first(0, [0.9, 0.2]), first(10, [0.9, 0.2]), first(0, [None, None])] == [0, 1, 1]


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("PASSAGE_SIZE", "5000", "a number from 50 to 300"),
        ("CANDIDATES", "0", "a number from 1 to 100"),
        ("KEYWORD_WEIGHT", "nan", "a number from 0.0 to 10.0"),
        ("ANSWER_PROMPT", "Answer, and cite like [1].", "a prompt that mentions NO_ANSWER"),
        ("SUMMARY_PROMPT", "[1]" * 3000, "at most 8,000 characters"),
    ],
    ids=lambda each: each[:20],
)
def test_a_value_out_of_bounds_is_refused_by_name(monkeypatch, name, value, wanted):
    monkeypatch.setenv(f"GLASSRAG_{name}", value)
    with pytest.raises(SettingError, match=f"GLASSRAG_{name} must be {wanted}"):
        load_settings()


def test_glassrags_own_prompts_pass_the_check_and_no_other_setting_can_be_tried():
    assert checked_tuning(prompts.DEFAULTS).keys() == PROMPTS.keys()
    with pytest.raises(SettingError, match="llm_url cannot be changed"):
        checked_tuning({"llm_url": "http://127.0.0.1:1"})


def test_a_rerun_reads_as_many_candidates_as_asked_and_passes_that_on(session, chat):
    for number in range(40):
        add(session, f"{number}.txt", f"Shelf {number} holds a kettle.")
    session.library.wait_until_indexed()
    turn = say(session, chat, LOCAL)
    for count in (2, 35):
        more = rerun(session, turn, candidates=count)
        assert sum(each["rerank"] is not None for each in more.steps[1].update["candidates"]) == count
    assert (ran_again(more)[0], choices_of(more).differences(choices_of(turn))) == ("search_local", ["candidates"])
    session.choose(candidates=5)
    assert choices_of(rerun(session, more, keyword_weight=2)).tuning["candidates"] == 35
    assert choices_of(rerun(session, turn)).tuning["candidates"] is None
    assert choices_of(say(session, chat, LOCAL)).tuning["candidates"] == 5


def test_a_prompt_is_sent_as_text_from_the_step_that_reads_it(session, chat, server):
    turn = say(session, chat, LOCAL)
    assert ran_again(rerun(session, turn, answer_prompt=MINE)) == ["answer", "review"]
    sent = [each["messages"][0]["content"] for each in server.requests]
    assert sent == [prompts.filled(prompts.ANSWER, LOCAL), MINE.replace("{language}", "the question's language")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("judge_prompt", LOCAL),
        ("plan_prompt", LOCAL),
        ("summary_prompt", "Summarise manual.txt"),
    ],
)
def test_each_prompt_reaches_the_model_in_a_rerun(session, chat, server, name, message):
    session.parts.apply(server.settings(session.settings, llm_role="judge"))
    turn = say(session, chat, message)
    rerun(session, turn, **{name: f"Mine. {prompts.DEFAULTS[name]}"})
    assert any(each["messages"][0]["content"].startswith("Mine.") for each in server.requests)


def test_a_rerun_takes_another_model_or_none_until_the_user_connects_another(session, chat, server):
    turn = say(session, chat, LOCAL)
    other = rerun(session, turn, llm_model="another")
    assert (ran_again(other), server.trials) == (nodes_of(other), 1)  # it is not trusted as the first one is
    assert "calls" not in rerun(session, turn, llm_model=None).state
    rerun(session, other, answer_prompt=MINE)
    session.choose(llm_model="a-third")
    rerun(session, other)
    assert [each["model"] for each in server.requests] == [MODEL, "another", "another", "a-third"]


def test_a_signed_in_person_may_try_the_search_or_no_model_but_not_the_operators_prompts_or_models(settings):
    home = settings.home / "people" / ("a" * 32)
    permissions.check_may_try(home, {"candidates": 9, "passage_size": 100, "llm_model": None})
    for tried in ({"llm_model": "a-dearer-one"}, {"answer_prompt": MINE}):
        with pytest.raises(permissions.NotAllowed):
            permissions.check_may_try(home, tried)
