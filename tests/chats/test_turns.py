import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from pipeline import notes
from pipeline.assistant import Assistant
from pipeline.chats.export import chat_as_markdown, trace_as_json
from pipeline.chats.records import Turn
from pipeline.chats.store import HISTORY_TURNS, now
from pipeline.errors import ModelError, QuestionError, SettingError
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.fakes import FakeModels
from tests.graph.world import GATE, LOCAL, WEB, add, nodes_of, say, until

CRASHING = """
import sys, time
from pipeline.assistant import Assistant
from tests.fakes import FakeModels
models = FakeModels()
models.embedder.embed_query = lambda query: (print("searching", flush=True), time.sleep(120))
assistant = Assistant(models=models)
assistant.wait(assistant.send(int(sys.argv[1]), "What is the code?").id)
"""


def test_a_turn_and_its_trace_open_again_after_a_restart(assistant, chat, open_assistant):
    turn = say(assistant, chat, WEB)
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
    assert turn.steps[2].branch == {
        "router": "by_flag",
        "read": {"success_flag": 0, "web_status": "not tried"},
        "label": "try web",
        "path_map": {"success": "answer", "search again": "reword", "try web": "ask_web", "give up": "abstain"},
    }
    assert turn.confidence == turn.steps[5].update["evidence"]["confidence"]
    restarted = open_assistant()
    assert restarted.chats.turn(turn.id) == turn
    assert restarted.chats.get(chat.id).title == WEB


def test_a_step_is_stored_while_a_later_one_runs_and_a_second_message_waits(assistant, chat):
    assistant.models.judge.hold()
    first, second = assistant.send(chat.id, LOCAL), assistant.send(chat.id, GATE)
    assert assistant.models.judge.reached.wait(60)
    running, queued = assistant.chats.turns(chat.id)
    assert ([step.status for step in running.steps], running.node) == (["done", "running"], "search_local")
    assert queued.status == "queued"
    assistant.models.judge.gate.set()
    history = assistant.wait(second.id).input["history"]
    assert [message["content"] for message in history] == [LOCAL, assistant.wait(first.id).response]


def test_eight_chats_at_once_are_not_mixed_up_or_held_up_by_a_slow_one(assistant, web):
    names = ["amber", "birch", "cedar", "dahlia", "elder", "fennel", "gorse", "hazel"]
    for number, name in enumerate(names):
        add(assistant, f"{name}.txt", f"The {name} locker is number {number}0{number}.")
    web.gate.clear()
    slow = assistant.send(assistant.chats.create().id, WEB)
    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(lambda name: say(assistant, assistant.chats.create(), f"Which {name} locker?"), names))
    assert [turn.citations[0]["source"] for turn in turns] == [f"{name}.txt" for name in names]
    assert assistant.chats.turn(slow.id).active
    web.gate.set()


def test_stopping_shows_at_once_and_no_later_node_runs(assistant, chat, web):
    assistant.models.judge.hold()
    turn = assistant.send(chat.id, WEB)
    assert assistant.models.judge.reached.wait(60)
    assistant.stop(turn.id)
    assert assistant.chats.turn(turn.id).status == "stopped"
    assistant.models.judge.gate.set()
    assert [step.status for step in assistant.wait(turn.id).steps] == ["done", "stopped"]
    assert web.requests == []
    assert say(assistant, chat, LOCAL).route == "local"


def test_a_draft_shows_while_it_streams_and_stopping_ends_the_request(assistant, chat):
    with ScriptedLLM(Reply("The warranty lasts 24 months. [1]", gate=Event())) as server:
        assistant.apply(server.settings(assistant.settings))
        assistant.llm.is_on_this_machine = False
        turn = assistant.send(chat.id, LOCAL)
        until(lambda: "24 months" in assistant.chats.turn(turn.id, trace=False).draft)
        assistant.stop(turn.id)
        stopped = assistant.wait(turn.id)
    assert (stopped.status, stopped.draft, stopped.response) == ("stopped", "", "")
    assert [each["to"] for each in stopped.disclosures] == [assistant.llm.host]


def test_a_killed_process_leaves_a_crashed_run_and_a_live_one_does_not(assistant, chat):
    command = [sys.executable, "-c", CRASHING, str(chat.id)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().strip() == b"searching"
            assert assistant.chats.turns(chat.id)[0].status == "running"
        finally:
            process.kill()
    (turn,) = assistant.chats.turns(chat.id)
    assert (turn.status, [step.status for step in turn.steps]) == ("crashed", ["done", "crashed"])
    assert assistant.wait(assistant.rerun(turn.id, 1).id).status == "done"


@pytest.mark.parametrize(
    ("error", "shown"), [(ModelError("No model."), "No model."), (KeyError("x"), "KeyError in test_turns.py, line ")]
)
def test_an_error_is_shown_on_the_node_that_raised_it(assistant, chat, error, shown):
    def fail(*given):
        raise error

    assistant.models.judge.read = fail
    turn = say(assistant, chat, LOCAL)
    assert turn.status == "failed" and shown in turn.error
    assert [(step.node, step.error) for step in turn.steps] == [("resolve_query", None), ("search_local", turn.error)]
    assert ("오류" in notes.say(turn.error, "ko")) == isinstance(error, KeyError)


def test_a_chats_scope_limits_its_answers(assistant, chat):
    assistant.chats.set_scope(chat.id, {"documents": ["gate.txt"]})
    assert say(assistant, chat, GATE).route == "local"
    assert "limited to" in say(assistant, chat, LOCAL).response


def test_a_long_chat_stays_whole_and_gives_a_question_its_latest_turns(assistant, chat):
    with assistant.database.connection() as connection:
        connection.execute("PRAGMA synchronous = OFF")
    for number in range(500):
        assistant.chats.add(Turn(0, chat.id, f"Question {number}", "done", now(), response="An answer."))
    turn = say(assistant, chat, LOCAL)
    assert (turn.route, len(turn.input["history"])) == ("local", 2 * HISTORY_TURNS)
    assert [each.query for each in assistant.chats.turns(chat.id, 2)] == ["Question 499", LOCAL]
    assert assistant.chats.turn_count(chat.id) == 501


def test_deleting_a_chat_ends_its_run_and_leaves_none_of_its_text(assistant, chat, web):
    assistant.models.judge.hold()
    turn = assistant.send(chat.id, "Where do quokkas live?")
    assert assistant.models.judge.reached.wait(60)
    assistant.chats.delete(chat.id)
    assistant.models.judge.gate.set()
    with pytest.raises(QuestionError, match="deleted"):
        assistant.wait(turn.id)
    with pytest.raises(QuestionError, match="deleted"):
        assistant.send(chat.id, LOCAL)
    assert web.requests == []
    assert not any(b"quokka" in file.read_bytes() for file in assistant.settings.home.glob("glassrag.sqlite3*"))


def test_a_question_outside_a_chat_is_stored_only_on_request(assistant):
    assert assistant.ask(LOCAL).id == 0
    stored = assistant.ask(LOCAL, store=True)
    assert assistant.chats.turn(stored.id).response == stored.response
    assistant.chats.delete_turns([stored.id])
    assert (assistant.chats.turn(stored.id), assistant.chats.recent()) == (None, [])


def test_exports_hold_the_answer_and_markdown_in_it_stays_text(assistant, chat):
    add(assistant, "shop.txt", "The lamp price runs from $5 to $10 ![x](http://127.0.0.1/x.png) <img src=y>.")
    turn = say(assistant, chat, "What does the lamp price run from?")
    markdown = chat_as_markdown(assistant.chats.get(chat.id), [turn])
    assert r"from \$5 to \$10" in markdown and "shop.txt" in markdown
    assert "![x]" not in markdown and " <img" not in markdown
    trace = json.loads(trace_as_json(turn))
    assert [step["node"] for step in trace["steps"]] == nodes_of(turn)


def test_choices_apply_now_and_are_remembered_but_keys_are_not():
    first = Assistant(models=FakeModels())
    library = first.library
    first.choose(threshold=0.8, llm_url="http://127.0.0.1:9/v1", llm_key="sk-canary")
    assert (first.settings.llm_key, first.llm.host, first.library) == ("sk-canary", "127.0.0.1:9", library)
    with pytest.raises(SettingError):
        first.choose(threshold=3)
    first.choose(llm_url="http://127.0.0.1:10/v1")
    assert first.settings.llm_key is None
    first.choose(llm_url=None, brave_key="sk-canary")
    first.close()
    second = Assistant(models=FakeModels())
    second.close()
    assert (second.settings.threshold, second.settings.brave_key, second.llm) == (0.8, None, None)
    assert b"sk-canary" not in second.database.path.read_bytes()
