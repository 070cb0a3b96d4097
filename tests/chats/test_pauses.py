import pytest

from pipeline.chats.records import Pause
from pipeline.storage.preferences import read_preferences
from tests.graph.world import LOCAL, WEB, add, nodes_of, say


@pytest.fixture
def asking(session, open_session):
    return open_session(web="ask")


@pytest.fixture
def paused(asking, chat, web):
    turn = say(asking, chat, WEB)
    assert turn.pause == Pause("web", "ask_web", WEB, asking.web_providers, "")
    assert web.requests == []
    return turn


def test_a_pause_survives_a_restart_and_sends_exactly_the_edited_query_once(paused, open_session, web):
    restarted = open_session(web="ask")
    assert restarted.chats.turn(paused.id).pause == paused.pause
    for _click in range(2):
        restarted.allow_web(paused.id, "otters eat")
    turn = restarted.wait(paused.id)
    assert (turn.route, web.queries) == ("web", ["otters eat"])
    assert turn.state["question"] == "otters eat"
    assert nodes_of(turn) == [
        "resolve_query",
        "search_local",
        "grade",
        "ask_web",
        "search_web",
        "grade",
        "answer",
        "review",
    ]
    assert turn.steps[:3] == paused.steps[:3]


def test_this_time_asks_again_next_time(asking, paused, chat):
    asking.allow_web(paused.id, WEB)
    assert say(asking, chat, WEB).status == "paused"
    assert not asking.web_mode_chosen


def test_always_is_remembered_and_makes_the_fallback_automatic(asking, paused, chat):
    asking.allow_web(paused.id, WEB, always=True)
    assert [asking.wait(paused.id).route, say(asking, chat, WEB).route] == ["web", "web"]
    assert asking.web_mode_chosen and read_preferences(asking.parts.database) == {"web": "auto"}


def test_never_is_remembered_and_sends_nothing(asking, paused, chat, web):
    asking.skip_web(paused.id, never=True)
    assert [asking.wait(paused.id).route, say(asking, chat, WEB).route] == ["none", "none"]
    assert (web.requests, read_preferences(asking.parts.database)) == ([], {"web": "off"})


def test_skip_holds_even_if_the_mode_has_become_automatic(asking, paused, web):
    asking.choose(web="auto")
    asking.skip_web(paused.id)
    assert "chose not to" in asking.wait(paused.id).response
    assert web.requests == []


def test_a_pause_does_not_hold_up_the_chat_and_can_be_stopped(asking, paused, chat, web):
    assert say(asking, chat, LOCAL).route == "local"
    asking.stop(paused.id)
    asking.allow_web(paused.id, WEB)
    assert (asking.wait(paused.id).status, web.requests) == ("stopped", [])


def test_auto_pauses_for_a_private_question_and_gives_the_reason(session, chat, web):
    turn = say(session, chat, "Who is ann@example.com?")
    assert "e-mail" in turn.pause.reason["key"]
    assert web.requests == []


def test_a_collection_marked_during_the_pause_still_forbids_the_web(asking, chat, web):
    add(asking, "zoo.txt", "Our sea otters are called Ada and Bo.", collection="zoo")
    turn = say(asking, chat, "What do sea otters eat during arctic winter?")
    asking.library.set_never_web("zoo", True)
    asking.allow_web(turn.id, turn.pause.query)
    assert "never use the web" in asking.wait(turn.id).response
    assert web.requests == []


def test_step_through_pauses_before_each_node_and_for_the_web(asking, chat):
    turn, pauses = say(asking, chat, WEB, step_through=True), []
    while turn.pause:
        pauses.append((turn.pause.kind, turn.pause.node))
        if turn.pause.kind == "web":
            asking.step(turn.id)  # the wrong button does nothing
            asking.allow_web(turn.id, turn.pause.query)
        else:
            assert len(turn.steps) == [kind for kind, _ in pauses].count("step") - 1
            asking.step(turn.id)
        turn = asking.wait(turn.id)
    assert [node for kind, node in pauses if kind == "step"] == nodes_of(turn)
    assert (turn.route, pauses[4]) == ("web", ("web", "ask_web"))


def test_step_through_can_run_to_the_end(session, chat):
    turn = say(session, chat, LOCAL, step_through=True)
    session.step(turn.id, to_end=True)
    assert session.wait(turn.id).route == "local"
