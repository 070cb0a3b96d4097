"""The graph with a language model that has passed its trial."""

import json
import re
from dataclasses import replace

import pytest

from pipeline import notes
from pipeline.evaluation.marks import marked_cases, set_mark
from pipeline.llm.trial import may_judge, try_out
from tests.answers.scripted_llm import PASSED_TRIAL, Reply, ScriptedLLM
from tests.graph.world import GATE, LOCAL, NOWHERE, add, nodes_of, say
from tests.library.support import files_holding

SEARCH = ["search_local", "grade"]
OWN_WORDS = "How long am I covered if it breaks?"
WARRANTY = "The kettle warranty lasts 24 months."
ABOUT_GATE = [{"role": "user", "content": GATE}, {"role": "assistant", "content": "It is 4417 zephyrine."}]


def plan(question, **more):
    return json.dumps({"question": question, **more})


def citing(sentence, says=None, otherwise="NO_ANSWER"):
    """A reader that answers only if the prompt holds the sentence."""

    def reply(body):
        holding = [line for line in body["messages"][1]["content"].splitlines() if sentence in line]
        return f"{says or sentence} {holding[0].split()[0]}" if holding else otherwise

    return reply


def purposes(turn):
    return [call["purpose"] for call in turn.state["calls"]]


def add_filler(session):
    for number in range(40):
        add(session, f"claims-{number}.txt", f"If it breaks, how long am I covered? Ask desk {number}. " * 4)
    session.library.wait_until_indexed()


@pytest.fixture
def llm(session):
    with ScriptedLLM() as server:
        session.parts.apply(server.settings(session.settings, llm_role="judge", llm_context=2048))
        yield server


@pytest.mark.parametrize("judges", [True, False])
def test_a_model_is_tried_once_and_no_simple_question_costs_more_than_two_calls(session, open_session, judges):
    with ScriptedLLM(citing(WARRANTY, otherwise=plan(LOCAL)), judges=judges) as server:
        session.parts.apply(server.settings(session.settings, llm_role=None))
        assert purposes(session.ask(LOCAL)) == ["try the model on near misses", "write the answer"]
        later = open_session(llm_url=server.url, llm_model=session.settings.llm_model).ask(LOCAL)
    assert purposes(later) == ["plan the search"] * judges + ["write the answer"]
    assert (server.trials, later.state["evidence"].get("by_model", False)) == (1, judges)


@pytest.mark.parametrize(
    "reply",
    [
        "Passage 3 is about the K2, so it does not answer the first. " * 8 + f"\n```json\n{PASSED_TRIAL}\n```",
        f"As {{letter: number}}: {PASSED_TRIAL}",
        re.sub(r"\d", r"[\g<0>]", PASSED_TRIAL),
    ],
    ids=["reasons first", "braces first", "as citations"],
)
def test_a_model_passes_its_trial_by_its_answers_whatever_their_form(session, llm, reply):
    llm.next_reply = lambda body: Reply(reply)
    settings = replace(session.settings, llm_role=None)
    try_out(session.llm, settings)
    assert may_judge(settings)


def test_a_server_that_is_down_decides_no_trial(session):
    with ScriptedLLM() as server:
        session.parts.apply(server.settings(session.settings, llm_role=None))
    assert "24 months" in session.ask(LOCAL).response
    assert may_judge(session.settings) is None


def test_its_searches_find_and_its_verdict_keeps_what_the_local_judge_would_turn_away(session, llm):
    add_filler(session)
    llm.replies = [plan(OWN_WORDS, searches=["kettle warranty lasts months"]), citing(WARRANTY)]
    turn = session.ask(OWN_WORDS)
    assert (turn.response, turn.citations[0]["source"]) == (f"{WARRANTY} [1]", "manual.txt")
    assert (nodes_of(turn), len(llm.requests)) == (["resolve_query", *SEARCH, "answer", "review"], 2)


def test_its_no_overrules_the_local_judge_and_it_reads_the_web_pages_too(session, llm, web):
    web.pages["Shop"] = shop = "The kettle warranty lasts 36 months."
    llm.replies = [plan(LOCAL), citing(shop)]
    turn = session.ask(LOCAL)
    assert (turn.steps[2].update["evidence"]["confidence"] > 0.5, turn.confidence) == (True, None)
    assert (turn.route, turn.response, web.queries) == ("web", f"{shop} [1]", [LOCAL])


def test_after_a_miss_it_may_reword_once(session, llm, web):
    add_filler(session)
    again = "NO_ANSWER\nSEARCH: kettle warranty lasts months"
    llm.replies = [plan(OWN_WORDS), citing(WARRANTY, otherwise=again)]
    found = session.ask(OWN_WORDS)
    assert nodes_of(found) == ["resolve_query", *SEARCH, "reword", *SEARCH, "answer", "review"]
    assert (found.response, found.closest) == (f"{WARRANTY} [1]", [])
    llm.replies = [plan(NOWHERE), again]
    assert nodes_of(session.ask(NOWHERE)).count("reword") == 1
    assert web.queries == [NOWHERE]


def test_it_is_given_the_whole_section_in_order(session, llm):
    steps = [f"Turn valve {number} by a quarter. " + "Wait until all is calm. " * 12 for number in range(5)]
    add(session, "boiler.md", "# Bleeding\n\nBleed the boiler every autumn.\n\n" + "\n\n".join(steps))
    session.library.wait_until_indexed()
    llm.replies = [plan("When do I bleed the boiler?"), "NO_ANSWER"]
    session.ask("When do I bleed the boiler?", web_mode="off")
    section = llm.requests[1]["messages"][1]["content"].split("</passage>")[0]
    places = [section.index(f"valve {number} ") for number in range(5)]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "reply",
    ["Certainly!", plan(""), plan("보증 기간은?"), plan(LOCAL, searches="kettle"), Reply("Overloaded", status=400)],
)
def test_a_reply_that_is_no_plan_and_no_verdict_leaves_both_to_the_local_models(session, llm, reply):
    llm.replies = [reply]
    turn = session.ask(LOCAL)
    assert ("searches" in turn.state, "by_model" in turn.state["evidence"]) == (False, False)
    assert WARRANTY in turn.response and "quoted" in turn.response


def test_a_sentence_of_the_document_is_an_answer_even_if_it_sounds_like_declining(session, llm):
    add(session, "privacy.txt", fact := "No information is shared with advertisers.")
    llm.replies = [plan(question := "Is information shared with advertisers?"), citing(fact)]
    assert session.ask(question).response == f"{fact} [1]"


def test_an_answer_that_was_cut_off_says_so(session, llm):
    llm.replies = [plan(LOCAL), Reply(f"{WARRANTY} [1] Descale the", finish="length")]
    kept, notice = session.ask(LOCAL).response.split("\n\n")
    assert kept == f"{WARRANTY} [1]" and "cut off" in notice


def test_a_false_answer_gives_way_to_the_passage_that_it_cited(session, llm):
    llm.replies = [plan(LOCAL), citing(WARRANTY, "The warranty lasts 99 months.")]
    response = session.ask(LOCAL).response
    assert WARRANTY in response and "99" not in response


@pytest.mark.parametrize("written", ["It holds 99 litres.", f"{WARRANTY} It holds 99 litres."])
def test_what_is_left_of_an_invented_answer_is_no_answer_if_it_is_beside_the_point(session, chat, llm, written):
    llm.replies = [plan(question := "How many litres is the kettle?"), citing(WARRANTY, written)]
    turn = session.ask(question, web_mode="off", store=True)
    assert (turn.route, nodes_of(turn)[-3:]) == ("none", ["review", "ask_web", "abstain"])
    assert "99" not in turn.response and WARRANTY in turn.closest[0]["quote"]


def test_a_web_query_with_words_that_the_user_did_not_type_waits_for_leave(session, llm, web):
    llm.replies = [plan("Who chose the code zephyrine?"), "NO_ANSWER"]
    turn = session.ask("Who chose it?", ABOUT_GATE)
    assert (turn.state["question"], turn.route, web.queries) == ("Who chose the code zephyrine?", "none", [])
    llm.replies = [plan("Who painted zephyrine?", searches=["zephyrine"]), "NO_ANSWER"]
    session.ask(NOWHERE)
    assert web.queries == [NOWHERE]


def test_code_computes_its_table_plan_and_sets_aside_one_that_does_not_fit(session, llm):
    add(session, "sales.csv", "Region,Units\nNorth,40\nSouth,7\nNorth,2\n")
    total = {"table": session.library.tables()[0].id, "operation": "sum", "columns": ["Units"]}
    question = "What did we shift up north?"
    llm.replies = [plan(question, tables=[total | {"where": [{"column": "Region", "values": ["North"]}]}])]
    turn = session.ask(question)
    assert turn.response.startswith("Sum of Units: 42")
    assert "North | South" in llm.requests[0]["messages"][1]["content"]
    llm.replies = [plan(question, tables=[total | {"columns": ["Profit"]}]), "NO_ANSWER"]
    assert "no column “Profit”" in notes.say(session.ask(question, web_mode="off").steps[1].update["reason"])


def test_what_the_planner_was_shown_is_erased_with_its_document(session, chat, llm):
    add(session, "sales.csv", "Gate,Units\nNorth,40\nSouth,7\n")
    total = {"table": session.library.tables()[0].id, "operation": "sum", "columns": ["Units"]}
    question = "How many units went through the orchard gate?"
    llm.replies = [plan(question, searches=["zephyrine"], tables=[total])]
    assert "47" in say(session, chat, question).response
    assert "zephyrine" in str(llm.requests)
    session.remove(["gate.txt"])
    assert files_holding(session.settings.home, "zephyrine") == []


def test_a_passage_that_was_called_wrong_does_not_come_back_with_its_section(session, chat, llm):
    wrong, filler = "Bleed the boiler every autumn.", " Wait until all is calm." * 20
    add(session, "boiler.md", f"# Bleeding\n\nBleed the boiler with the brass key.{filler}\n\n{wrong}{filler}")
    session.library.wait_until_indexed()
    llm.replies = [plan("When do I bleed the boiler?"), citing(wrong)]
    assert wrong in say(session, chat, "When do I bleed the boiler?").response
    again = say(session, chat, "That is wrong")
    assert again.state["request"]["rejected"] and "brass key" in str(llm.requests[-1])
    assert wrong not in str(llm.requests[-1]) + again.response


def test_a_rerun_with_a_flag_by_hand_grades_every_passage_that_was_picked(session, chat, llm):
    add_filler(session)
    llm.replies = [plan(OWN_WORDS), "NO_ANSWER"]
    turn = session.ask(OWN_WORDS, web_mode="off", store=True)
    picked = [turn.state["passages"][0]["id"], session.library.document_passages("manual.txt")[0]["id"]]
    rerun = session.wait(session.rerun(turn.id, 1, {"keep": picked, "flag": 1}).id)
    assert ["score" in each for each in rerun.state["passages"]] == [True, False]
    assert {each["passage"] for each in rerun.state["evidence"]["findings"]} == {0, 1}


def test_a_mark_goes_with_a_document_whose_excerpt_worded_its_question(session, chat, llm):
    llm.replies = [plan(LOCAL), citing(WARRANTY)]
    say(session, chat, LOCAL)
    llm.replies = [plan("Is the orchard gate zephyrine covered?"), citing(WARRANTY)]
    set_mark(session, say(session, chat, "And the orchard gate?").id, False)
    session.remove(["gate.txt"])
    assert marked_cases(session) == []
