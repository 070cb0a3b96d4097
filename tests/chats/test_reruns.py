import pytest

from pipeline.chats.reruns import Changes
from pipeline.errors import QuestionError
from tests.graph.world import GATE, LOCAL, NOWHERE, WEB, add, nodes_of, say


def rerun(assistant, turn, position, **changes):
    return assistant.wait(assistant.rerun(turn.id, position, Changes(**changes)).id)


def test_a_rerun_from_any_step_shares_the_earlier_ones_and_keeps_the_original(assistant, chat, open_assistant):
    original = say(assistant, chat, WEB)
    restarted = open_assistant()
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
def test_each_change_takes_effect_from_whichever_step_it_is_made(assistant, chat, position):
    original = say(assistant, chat, LOCAL)
    changed = rerun(assistant, original, position, question=GATE)
    assert changed.query == GATE and "4417" in changed.response
    assert "search_web" in nodes_of(rerun(assistant, original, position, flag=0))
    assert rerun(assistant, original, position, threshold=1.0).route == "none"
    assert rerun(assistant, original, position, keep=[]).route == "none"


def test_the_kept_passages_can_be_swapped(assistant, chat):
    add(assistant, "old.txt", "The kettle warranty lasts 12 months.")
    original = say(assistant, chat, LOCAL)
    sources = [each["passage"]["source"] for each in original.steps[1].update["candidates"]]
    for name in ("old.txt", "manual.txt"):
        again = rerun(assistant, original, 2, keep=[sources.index(name)])
        assert [citation["source"] for citation in again.citations] == [name]


def test_a_forced_flag_answers_from_the_best_passage_and_says_so_in_the_trace(assistant, chat):
    forced = rerun(assistant, say(assistant, chat, NOWHERE), 2, flag=1)
    assert forced.route == "local" and "by hand" in forced.steps[2].update["reason"]["key"]


def test_search_the_web_anyway_and_documents_only_undo_each_other(assistant, chat, web):
    web.pages["Shop"] = "The kettle warranty lasts 36 months."
    turn, routes = say(assistant, chat, LOCAL), []
    for click in (assistant.search_web_anyway, assistant.documents_only, assistant.search_web_anyway):
        turn = assistant.wait(click(turn.id).id)
        routes.append(turn.route)
    assert (routes, web.queries) == (["web", "local", "web"], [LOCAL, LOCAL])


def test_documents_only_sends_nothing(assistant, chat, web):
    turn = assistant.wait(assistant.documents_only(say(assistant, chat, WEB).id).id)
    assert (turn.route, web.queries) == ("none", [WEB])


def test_a_rerun_of_a_rerun_keeps_its_changed_question(assistant, chat):
    changed = rerun(assistant, say(assistant, chat, LOCAL), 1, question=GATE)
    assert all("4417" in rerun(assistant, changed, position).response for position in range(5))


def test_no_rerun_reaches_the_web_past_a_webless_collection(assistant, chat, web):
    assistant.library.edit(["manual.txt"], {"collection": "secret"})
    before = assistant.wait(assistant.search_web_anyway(say(assistant, chat, LOCAL).id).id)
    assistant.library.set_never_web("secret", True)
    web.requests.clear()
    for turn in (
        rerun(assistant, before, 3),
        rerun(assistant, before, 4),
        rerun(assistant, before, 2, keep=[]),
        rerun(assistant, before, 2, flag=0),
    ):
        assert "never use the web" in turn.response
    assert web.requests == []


def test_a_rerun_obeys_the_chats_present_scope(assistant, chat, web):
    original = say(assistant, chat, WEB)
    assistant.library.edit(["gate.txt"], {"collection": "secret"})
    assistant.library.set_never_web("secret", True)
    assistant.chats.set_scope(chat.id, {"collections": ["secret"]})
    assert (rerun(assistant, original, 3).route, web.queries) == ("none", [WEB])


def test_a_rerun_does_not_quote_text_that_was_since_edited_or_expired(assistant, chat):
    original = say(assistant, chat, LOCAL)
    add(assistant, "manual.txt", "The kettle warranty lasts 30 months.")
    edited = rerun(assistant, original, 4)
    assert "30 months" in edited.response
    assistant.library.edit(["manual.txt"], {"valid_until": "2001-01-01"})
    assert rerun(assistant, edited, 4).route == "none"


def test_a_greeting_can_only_have_its_question_changed(assistant, chat):
    greeting = say(assistant, chat, "Hello")
    assert rerun(assistant, greeting, 1, question=LOCAL).citations
    with pytest.raises(QuestionError, match="only its question"):
        assistant.search_web_anyway(greeting.id)
    with pytest.raises(QuestionError, match="no such step"):
        assistant.rerun(greeting.id, 2)
