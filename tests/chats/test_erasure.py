import random
from threading import Event

import pytest

from pipeline.chats.choices import Changes
from pipeline.chats.erasure import ERASED_ANSWER
from pipeline.chats.export import trace_as_json
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.graph.world import DOCUMENTS, GATE, LOCAL, NOWHERE, WEB, add, say, until

CANARY = "zephyrine"


def files_holding(assistant, word):
    files = (path for path in assistant.settings.home.rglob("*") if path.is_file() and path.suffix != ".lock")
    return [path.name for path in files if word.encode() in path.read_bytes()]


def echo(body):
    """A model that carries the canary into everything it writes, once it has seen it."""
    prompt = body["messages"][-1]["content"]
    if CANARY not in prompt:
        return "NO_ANSWER"
    return f"Who painted the {CANARY} gate?" if "Last question" in prompt else f"The gate code is 4417 {CANARY}. [1]"


def test_a_removed_document_is_erased_and_not_answered_from_in_any_chat(assistant, chat):
    quoting, other = say(assistant, chat, GATE), say(assistant, assistant.chats.create(), LOCAL)
    assert CANARY in trace_as_json(other) and files_holding(assistant, CANARY)
    assert assistant.remove_document("gate.txt") == 1
    assert files_holding(assistant, CANARY) == []
    erased, spared = assistant.chats.turn(quoting.id), assistant.chats.turn(other.id)
    assert (erased.query, erased.response, erased.citations) == (GATE, ERASED_ANSWER["key"], [])
    assert (spared.response, spared.citations) == (other.response, other.citations)
    assert spared.steps[2].update["reason"] == other.steps[2].update["reason"]
    assistant.choose(web="off")
    for each in (chat, assistant.chats.create()):
        assert say(assistant, each, GATE).response.startswith("I found no clear answer")


@pytest.mark.parametrize("seed", range(4))
def test_no_byte_survives_a_random_history_of_chats_models_and_reruns(assistant, chat, seed):
    chance = random.Random(seed)
    queries = [GATE, LOCAL, WEB, NOWHERE, "Who painted it?", "Summarise gate.txt", "Thanks"]
    with ScriptedLLM(echo) as server:
        if seed % 2:
            assistant.apply(server.settings(assistant.settings, llm_context=1500))
            assistant.llm.is_on_this_machine = False
        turns = [say(assistant, chat, query) for query in (GATE, "Who painted it?")]
        for _ in range(12):
            turn = chance.choice(turns)
            if turn.pause:
                assistant.allow_web(turn.id, turn.pause.query)
                assistant.wait(turn.id)
            if chance.random() < 0.3 and turn.graded:
                changes = chance.choice([Changes(), Changes(flag=0), Changes(flag=1), Changes(keep=[0, 1])])
                turns.append(assistant.wait(assistant.rerun(turn.id, chance.randrange(3), changes).id))
            else:
                turns.append(say(assistant, chat, chance.choice(queries)))
        assert not [turn.error for turn in turns if turn.error]
        assistant.remove_document("gate.txt")
        assert files_holding(assistant, CANARY) == []
        for turn in chance.sample(turns, 4):
            assert assistant.wait(assistant.rerun(turn.id, len(turn.steps) - 1).id).error is None
        assert files_holding(assistant, CANARY) == []


def test_kept_quotations_stay_but_are_never_answered_from_or_sent_again(assistant, chat):
    turn = say(assistant, chat, GATE)
    later = say(assistant, chat, LOCAL)
    assistant.choose(web="off")
    assistant.remove_document("gate.txt", keep_quotations=True)
    assert assistant.chats.turn(turn.id).response == turn.response
    fresh = [assistant.wait(assistant.rerun(each.id, position).id) for each in (turn, later) for position in range(5)]
    fresh.append(say(assistant, chat, GATE))
    assert {each.status for each in fresh} == {"done"}
    assert not any(CANARY in trace_as_json(each) for each in fresh)


@pytest.mark.parametrize("keep", [False, True])
def test_a_resumed_pause_does_not_answer_from_a_document_removed_meanwhile(assistant, chat, keep):
    turn = say(assistant, chat, GATE, step_through=True)
    for _ in range(4):
        assistant.step(turn.id)
        turn = assistant.wait(turn.id)
    assert turn.pause.node == "review"
    assistant.choose(web="off")
    assistant.remove_document("gate.txt", keep_quotations=keep)
    assistant.step(turn.id, to_end=True)
    assert (assistant.wait(turn.id).status, assistant.wait(turn.id).route) == ("done", "none")


def test_a_removal_during_the_search_stops_the_run_and_stores_nothing(assistant, chat, open_assistant):
    assistant.models.judge.hold()
    turn = assistant.send(chat.id, GATE)
    assert assistant.models.judge.reached.wait(60)
    open_assistant().remove_document("gate.txt")
    assistant.models.judge.gate.set()
    assert "removed" in assistant.wait(turn.id).error
    assert files_holding(assistant, CANARY) == []


def test_a_removal_while_the_model_writes_hides_the_draft_and_stores_nothing(assistant, chat):
    gate = Event()
    with ScriptedLLM(Reply(f"The orchard gate code is 4417 {CANARY}. [1]", gate=gate)) as server:
        assistant.apply(server.settings(assistant.settings))
        turn = assistant.send(chat.id, GATE)
        until(lambda: CANARY in assistant.chats.turn(turn.id).draft)
        assistant.remove_document("gate.txt")
        assert assistant.chats.turn(turn.id).draft == ""
        gate.set()
        assert assistant.wait(turn.id).status == "stopped"
    assert files_holding(assistant, CANARY) == []


def test_adding_asking_and_removing_again_and_again_leaves_nothing(assistant, chat):
    for _ in range(5):
        add(assistant, "gate.txt", DOCUMENTS["gate.txt"])
        assert CANARY in say(assistant, chat, GATE).response
        assert assistant.remove_document("gate.txt") == 1
    assert files_holding(assistant, CANARY) == []
