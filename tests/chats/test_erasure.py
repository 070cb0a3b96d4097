import random
import unicodedata
from threading import Event

import pytest

from pipeline.chats.choices import Changes
from pipeline.chats.erasure import ERASED_ANSWER
from pipeline.chats.export import trace_as_json
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.graph.world import DOCUMENTS, GATE, LOCAL, NOWHERE, WEB, add, say, until
from tests.library.support import files_holding

CANARY = "zephyrine"


def echo(body):
    """A model that carries the canary into everything it writes, once it has seen it."""
    prompt = body["messages"][-1]["content"]
    if CANARY not in prompt:
        return "NO_ANSWER"
    return f"Who painted the {CANARY} gate?" if "Last question" in prompt else f"The gate code is 4417 {CANARY}. [1]"


def test_a_removed_document_is_erased_and_not_answered_from_in_any_chat(session, chat):
    quoting, other = say(session, chat, GATE), say(session, session.chats.create(), LOCAL)
    assert CANARY in trace_as_json(other) and files_holding(session.settings.home, CANARY)
    assert session.remove(["gate.txt"]) == 1
    assert files_holding(session.settings.home, CANARY) == []
    erased, spared = session.chats.turn(quoting.id), session.chats.turn(other.id)
    assert (erased.query, erased.response, erased.citations) == (GATE, ERASED_ANSWER["key"], [])
    assert (spared.response, spared.citations) == (other.response, other.citations)
    assert spared.steps[2].update["reason"] == other.steps[2].update["reason"]
    session.choose(web="off")
    for each in (chat, session.chats.create()):
        assert say(session, each, GATE).response.startswith("I found no clear answer")


def test_answers_are_counted_for_a_name_that_is_spelt_as_macos_does(session, chat):
    session.remove(["gate.txt"])
    add(session, "대문.txt", DOCUMENTS["gate.txt"])
    assert say(session, chat, GATE).citations[0]["source"] == "대문.txt"
    assert session.remove([unicodedata.normalize("NFD", "대문.txt")]) == 1


@pytest.mark.parametrize("seed", range(4))
def test_no_byte_survives_a_random_history_of_chats_models_and_reruns(session, chat, seed):
    chance = random.Random(seed)
    queries = [GATE, LOCAL, WEB, NOWHERE, "Who painted it?", "Summarise gate.txt", "Thanks"]
    with ScriptedLLM(echo) as server:
        if seed % 2:
            session.parts.apply(server.settings(session.settings, llm_context=1500))
            session.llm.is_on_this_machine = False
        turns = [say(session, chat, query) for query in (GATE, "Who painted it?")]
        for _ in range(12):
            turn = chance.choice(turns)
            if turn.pause:
                session.allow_web(turn.id, turn.pause.query)
                session.wait(turn.id)
            if chance.random() < 0.3 and turn.graded:
                changes = chance.choice([Changes(), Changes(flag=0), Changes(flag=1), Changes(keep=[0, 1])])
                turns.append(session.wait(session.rerun(turn.id, chance.randrange(3), changes).id))
            else:
                turns.append(say(session, chat, chance.choice(queries)))
        assert not [turn.error for turn in turns if turn.error]
        session.remove(["gate.txt"])
        assert files_holding(session.settings.home, CANARY) == []
        for turn in chance.sample(turns, 4):
            assert session.wait(session.rerun(turn.id, len(turn.steps) - 1).id).error is None
        assert files_holding(session.settings.home, CANARY) == []


def test_kept_quotations_stay_but_are_never_answered_from_or_sent_again(session, chat):
    turn = say(session, chat, GATE)
    later = say(session, chat, LOCAL)
    session.choose(web="off")
    session.remove(["gate.txt"], keep_quotations=True)
    assert session.chats.turn(turn.id).response == turn.response
    fresh = [session.wait(session.rerun(each.id, position).id) for each in (turn, later) for position in range(5)]
    fresh.append(say(session, chat, GATE))
    assert {each.status for each in fresh} == {"done"}
    assert not any(CANARY in trace_as_json(each) for each in fresh)


@pytest.mark.parametrize("keep", [False, True])
def test_a_resumed_pause_does_not_answer_from_a_document_removed_meanwhile(session, chat, keep):
    turn = say(session, chat, GATE, step_through=True)
    for _ in range(4):
        session.step(turn.id)
        turn = session.wait(turn.id)
    assert turn.pause.node == "review"
    session.choose(web="off")
    session.remove(["gate.txt"], keep_quotations=keep)
    session.step(turn.id, to_end=True)
    assert (session.wait(turn.id).status, session.wait(turn.id).route) == ("done", "none")


def test_a_removal_during_the_search_stops_the_run_and_stores_nothing(session, chat, open_session):
    session.parts.models.sifter.hold()
    turn = session.send(chat.id, GATE)
    assert session.parts.models.sifter.reached.wait(60)
    open_session().remove(["gate.txt"])
    session.parts.models.sifter.gate.set()
    assert "removed" in session.wait(turn.id).error
    assert files_holding(session.settings.home, CANARY) == []


def test_a_removal_while_the_model_writes_hides_the_draft_and_stores_nothing(session, chat):
    gate = Event()
    with ScriptedLLM(Reply(f"The orchard gate code is 4417 {CANARY}. [1]", gate=gate)) as server:
        session.parts.apply(server.settings(session.settings))
        turn = session.send(chat.id, GATE)
        until(lambda: CANARY in session.chats.turn(turn.id).draft)
        session.remove(["gate.txt"])
        assert session.chats.turn(turn.id).draft == ""
        gate.set()
        assert session.wait(turn.id).status == "stopped"
    assert files_holding(session.settings.home, CANARY) == []


def test_adding_asking_and_removing_again_and_again_leaves_nothing(session, chat):
    for _ in range(5):
        add(session, "gate.txt", DOCUMENTS["gate.txt"])
        assert CANARY in say(session, chat, GATE).response
        assert session.remove(["gate.txt"]) == 1
    assert files_holding(session.settings.home, CANARY) == []
