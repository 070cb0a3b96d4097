import json
import random
from dataclasses import replace

import pytest

from pipeline.chats.choices import Changes, choices_of
from pipeline.chats.export import trace_as_json
from pipeline.chats.records import Edit
from pipeline.errors import QuestionError
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import GATE, LOCAL, NOWHERE, WEB, add, nodes_of, say


def rerun(session, turn, position, **changes):
    return session.wait(session.rerun(turn.id, position, Changes(**changes)).id)


def passage_of(turn, name):
    return next(each["passage"]["id"] for each in turn.found_by("search_local") if each["passage"]["source"] == name)


def asked_again(session, turn):
    return session.wait(session.ask_again(turn.id).id)


def test_a_rerun_from_any_step_shares_the_earlier_ones_and_keeps_the_original(session, chat, open_session):
    original = say(session, chat, WEB)
    restarted = open_session()
    for position in range(len(original.steps)):
        again = rerun(restarted, original, position)
        assert (nodes_of(again), again.response, again.rerun_of) == (nodes_of(original), original.response, original.id)
        start = position - (nodes_of(original)[position] == "search_web")
        assert again.steps[:start] == original.steps[:start]
        assert again.steps[position].started_at > original.steps[-1].started_at
        found, found_before = ([each["text"] for each in run.state_before(8)["documents"]] for run in (again, original))
        assert found == found_before
        assert bool(again.disclosures) == (position <= 4)
    assert restarted.chats.turn(original.id) == original
    assert len(restarted.chats.reruns(original.id)) == 8


@pytest.mark.parametrize("position", range(5))
def test_each_change_takes_effect_from_whichever_step_it_is_made(session, chat, position):
    original = say(session, chat, LOCAL)
    changed = rerun(session, original, position, question=GATE)
    assert changed.query == GATE and "4417" in changed.response
    assert "search_web" in nodes_of(rerun(session, original, position, flag=0))
    assert rerun(session, original, position, threshold=1.0).route == "none"
    assert rerun(session, original, position, keep=[]).route == "none"


def test_the_kept_passages_can_be_swapped(session, chat):
    add(session, "old.txt", "The kettle warranty lasts 12 months.")
    original = say(session, chat, LOCAL)
    for name in ("old.txt", "manual.txt"):
        again = rerun(session, original, 2, keep=[passage_of(original, name)])
        assert [citation["source"] for citation in again.citations] == [name]


def test_a_forced_flag_answers_from_the_best_passage_and_says_so_in_the_trace(session, chat):
    forced = rerun(session, say(session, chat, NOWHERE), 2, flag=1)
    assert forced.route == "local" and "by hand" in forced.steps[2].update["reason"]["key"]


def test_search_the_web_anyway_and_documents_only_undo_each_other(session, chat, web):
    web.pages["Shop"] = "The kettle warranty lasts 36 months."
    turn, routes = say(session, chat, LOCAL), []
    for click in (session.search_web_anyway, session.documents_only, session.search_web_anyway):
        turn = session.wait(click(turn.id).id)
        routes.append(turn.route)
    assert (routes, web.queries) == (["web", "local", "web"], [LOCAL, LOCAL])


def test_documents_only_sends_nothing(session, chat, web):
    turn = session.wait(session.documents_only(say(session, chat, WEB).id).id)
    assert (turn.route, web.queries) == ("none", [WEB])


def test_a_rerun_of_a_rerun_keeps_its_changed_question(session, chat):
    changed = rerun(session, say(session, chat, LOCAL), 1, question=GATE)
    assert all("4417" in rerun(session, changed, position).response for position in range(5))


def test_no_rerun_reaches_the_web_past_a_webless_collection(session, chat, web):
    session.library.edit(["manual.txt"], {"collection": "secret"})
    before = session.wait(session.search_web_anyway(say(session, chat, LOCAL).id).id)
    session.library.set_never_web("secret", True)
    web.requests.clear()
    for turn in (
        rerun(session, before, 3),
        rerun(session, before, 4),
        rerun(session, before, 2, keep=[]),
        rerun(session, before, 2, flag=0),
    ):
        assert "never use the web" in turn.response
    assert web.requests == []


def test_a_pick_outlasts_other_changes_and_a_new_limit_on_the_chat(session, chat):
    add(session, "old.txt", "The kettle warranty lasts 12 months.", trust="low")
    turn = say(session, chat, LOCAL)
    session.chats.set_scope(chat.id, {"documents": ["gate.txt"]})
    picked = Changes(keep=[passage_of(turn, "old.txt")])
    for changes in (picked, Changes(flag=1), Changes(threshold=0.9), Changes(web_mode="off")):
        turn = rerun(session, turn, 2, **changes)
        assert [each["source"] for each in turn.citations] == ["old.txt"]
    assert "4417" in rerun(session, turn, 2, question=GATE).response


def test_a_picked_passage_that_has_gone_is_left_out_and_the_reply_says_so(session, chat):
    turn = say(session, chat, GATE)
    turn = rerun(session, turn, 2, keep=[passage_of(turn, "gate.txt")], flag=1, web_mode="off")
    assert "you picked was left out" in rerun(session, turn, 2, scope={"documents": ["manual.txt"]}).response
    session.remove(["gate.txt"])
    assert "you picked was left out" in asked_again(session, turn).response


def test_a_rerun_is_no_more_open_to_the_web_than_its_run_or_the_setting(session, chat, web):
    limited = session.wait(session.documents_only(say(session, chat, WEB).id).id)
    session.choose(web="off")
    while_off = say(session, chat, WEB)
    assert rerun(session, limited, 0, web_mode="auto").route == "none"
    session.choose(web="auto")
    assert [rerun(session, turn, 2, threshold=0.9).route for turn in (limited, while_off)] == ["none", "none"]
    assert [asked_again(session, turn).status for turn in (limited, while_off)] == ["done", "paused"]
    assert web.queries == [WEB]
    assert rerun(session, limited, 4, web_mode="auto").route == "web"


def test_web_pages_can_be_overruled_without_a_second_search(session, chat, web):
    turn = rerun(session, say(session, chat, WEB), 7, web_keep=[0])
    turn = rerun(session, turn, 7, web_flag=0)
    assert (turn.route, choices_of(turn).web_keep, web.queries) == ("none", [0], [WEB])
    afresh = rerun(session, turn, 4)
    assert (afresh.route, choices_of(afresh).web_flag) == ("web", None)


def test_a_changed_question_is_planned_afresh(session, chat):
    summary = rerun(session, say(session, chat, LOCAL), 3, question="Summarise gate.txt")
    assert "summarise" in nodes_of(summary) and "4417" in summary.response
    assert "24 months" in rerun(session, summary, 1, question=LOCAL).response


def test_asking_again_reads_the_history_that_the_question_had(session, chat):
    say(session, chat, LOCAL)
    follow_up = say(session, chat, "Who painted it?")
    say(session, chat, GATE)
    second = asked_again(session, follow_up)
    session.remove(["gate.txt"])  # so the history has to be read again
    for turn in (second, asked_again(session, second)):
        assert [each["content"] for each in turn.input["history"][::2]] == [LOCAL]
        assert turn.state["question"] == follow_up.state["question"]


def test_a_turn_that_never_began_can_be_asked_again(session, chat):
    session.chats.set_scope(chat.id, {"documents": ["gate.txt"]})
    turn = session.send(chat.id, GATE, step_through=True)
    session.stop(turn.id)
    session.chats.set_scope(chat.id, {"documents": ["manual.txt"]})
    assert "4417" in asked_again(session, turn).response


def test_changes_that_were_stored_as_edits_are_inherited(session, chat, web):
    turn = say(session, chat, LOCAL)
    edits = [Edit(before=2, values={"passages": [], "web_mode": "off", "threshold": 0.3})]
    old = session.chats.add(replace(turn, id=0, settings={}, edits=edits))
    inherited = rerun(session, old, 3)
    assert (choices_of(inherited).differences(choices_of(old)), inherited.route, web.queries) == ([], "none", [])


def test_a_chain_of_reruns_ends_as_one_run_with_the_same_choices_would(session, chat):
    chance, turn = random.Random(0), say(session, chat, LOCAL)
    offered = {
        "question": [LOCAL, GATE, WEB],
        "scope": [{}, {"collections": [], "documents": ["manual.txt"]}],
        "web_mode": ["off", "auto"],
        "threshold": [0.3, 1.0],
        "keep": [None, [], [passage_of(turn, "manual.txt")]],
        "flag": [None, 0, 1],
    }
    for _ in range(25):
        changes = {name: chance.choice(offered[name]) for name in chance.sample(list(offered), chance.randrange(3))}
        afresh = {"keep": None, "flag": None} if changes.get("question", turn.query) != turn.query else {}
        wanted = replace(choices_of(turn), **afresh | changes)
        turn = rerun(session, turn, chance.randrange(len(turn.steps)), **changes)
        whole = asked_again(session, turn)
        assert choices_of(turn) == choices_of(whole) == wanted
        assert (nodes_of(turn), turn.response) == (nodes_of(whole), whole.response)


def test_a_rerun_does_not_quote_text_that_was_since_edited_or_expired(session, chat):
    original = say(session, chat, LOCAL)
    add(session, "manual.txt", "The kettle warranty lasts 30 months.")
    edited = rerun(session, original, 4)
    assert "30 months" in edited.response
    session.library.edit(["manual.txt"], {"valid_until": "2001-01-01"})
    assert rerun(session, edited, 4).route == "none"


def test_a_greeting_can_only_have_its_question_changed(session, chat):
    greeting = say(session, chat, "Hello")
    assert rerun(session, greeting, 1, question=LOCAL).citations
    with pytest.raises(QuestionError, match="only its question"):
        session.search_web_anyway(greeting.id)
    with pytest.raises(QuestionError, match="no such step"):
        session.rerun(greeting.id, 2)


def test_a_run_that_searched_twice_is_rerun_from_its_first_grade_and_erased_whole(session, chat):
    session.chats.set_scope(chat.id, {"documents": ["gate.txt", "manual.txt"]})
    with ScriptedLLM(json.dumps({"question": NOWHERE}), "NO_ANSWER\nSEARCH: zephyrine") as server:
        session.parts.apply(server.settings(session.settings, llm_role="judge", web="off"))
        turn = say(session, chat, NOWHERE)
        assert nodes_of(turn)[1:6] == ["search_local", "grade", "reword", "search_local", "grade"]
        forced = rerun(session, turn, 5, flag=1)
        assert (forced.steps[:2], nodes_of(forced)[2:4]) == (turn.steps[:2], ["grade", "answer"])
        picked = rerun(session, turn, 5, keep=[passage_of(turn, "manual.txt")])
        assert {each["source"] for each in picked.state["documents"]} == {"manual.txt"}
    session.remove(["gate.txt"])
    assert "zephyrine" not in trace_as_json(session.chats.turn(turn.id))
