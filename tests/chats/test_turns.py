import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from pipeline import notes
from pipeline.chats.export import chat_as_markdown, trace_as_json
from pipeline.chats.records import Turn
from pipeline.chats.store import HISTORY_TURNS, now
from pipeline.errors import ModelError, QuestionError, SettingError
from pipeline.session import Session
from tests.answers.scripted_llm import Reply, ScriptedLLM
from tests.fakes import FakeModels
from tests.graph.world import GATE, LOCAL, WEB, add, nodes_of, say, until

CRASHING = """
import sys, time
from pipeline.session import Session
from tests.fakes import FakeModels
models = FakeModels()
models.embedder.embed_query = lambda query: (print("searching", flush=True), time.sleep(120))
session = Session(models=models)
session.wait(session.send(int(sys.argv[1]), "What is the code?").id)
"""


def test_a_turn_and_its_trace_open_again_after_a_restart(session, chat, open_session):
    turn = say(session, chat, WEB)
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
    restarted = open_session()
    assert restarted.chats.turn(turn.id) == turn
    assert restarted.chats.get(chat.id).title == WEB


def test_a_step_is_stored_while_a_later_one_runs_and_a_second_message_waits(session, chat):
    session.parts.models.sifter.hold()
    first, second = session.send(chat.id, LOCAL), session.send(chat.id, GATE)
    assert session.parts.models.sifter.reached.wait(60)
    running, queued = session.chats.turns(chat.id)
    assert ([step.status for step in running.steps], running.node) == (["done", "running"], "search_local")
    assert queued.status == "queued"
    session.parts.models.sifter.gate.set()
    history = session.wait(second.id).input["history"]
    assert [message["content"] for message in history] == [LOCAL, session.wait(first.id).response]


def test_eight_chats_at_once_are_not_mixed_up_or_held_up_by_a_slow_one(session, web):
    names = ["amber", "birch", "cedar", "dahlia", "elder", "fennel", "gorse", "hazel"]
    for number, name in enumerate(names):
        add(session, f"{name}.txt", f"The {name} locker is number {number}0{number}.")
    web.gate.clear()
    slow = session.send(session.chats.create().id, WEB)
    with ThreadPoolExecutor(8) as pool:
        turns = list(pool.map(lambda name: say(session, session.chats.create(), f"Which {name} locker?"), names))
    assert [turn.citations[0]["source"] for turn in turns] == [f"{name}.txt" for name in names]
    assert session.chats.turn(slow.id).active
    web.gate.set()


def test_stopping_shows_at_once_and_no_later_node_runs(session, chat, web):
    session.parts.models.sifter.hold()
    turn = session.send(chat.id, WEB)
    assert session.parts.models.sifter.reached.wait(60)
    session.stop(turn.id)
    assert session.chats.turn(turn.id).status == "stopped"
    session.parts.models.sifter.gate.set()
    assert [step.status for step in session.wait(turn.id).steps] == ["done", "stopped"]
    assert web.requests == []
    assert say(session, chat, LOCAL).route == "local"


def test_a_draft_shows_while_it_streams_and_stopping_ends_the_request(session, chat):
    with ScriptedLLM(Reply("The warranty lasts 24 months. [1]", gate=Event())) as server:
        session.parts.apply(server.settings(session.settings))
        session.llm.is_on_this_machine = False
        turn = session.send(chat.id, LOCAL)
        until(lambda: "24 months" in session.chats.turn(turn.id, trace=False).draft)
        session.stop(turn.id)
        stopped = session.wait(turn.id)
    assert (stopped.status, stopped.draft, stopped.response) == ("stopped", "", "")
    assert [each["to"] for each in stopped.disclosures] == [session.llm.host]


def test_a_killed_process_leaves_a_crashed_run_and_a_live_one_does_not(session, chat):
    command = [sys.executable, "-c", CRASHING, str(chat.id)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().strip() == b"searching"
            assert session.chats.turns(chat.id)[0].status == "running"
        finally:
            process.kill()
    (turn,) = session.chats.turns(chat.id)
    assert (turn.status, [step.status for step in turn.steps]) == ("crashed", ["done", "crashed"])
    assert session.wait(session.rerun(turn.id, 1).id).status == "done"


@pytest.mark.parametrize(
    ("error", "shown"), [(ModelError("No model."), "No model."), (KeyError("x"), "KeyError in test_turns.py, line ")]
)
def test_an_error_is_shown_on_the_node_that_raised_it(session, chat, error, shown):
    def fail(*given):
        raise error

    session.parts.models.sifter.read = fail
    turn = say(session, chat, LOCAL)
    assert turn.status == "failed" and shown in turn.error
    assert [(step.node, step.error) for step in turn.steps] == [("resolve_query", None), ("search_local", turn.error)]
    assert ("오류" in notes.say(turn.error, "ko")) == isinstance(error, KeyError)


def test_a_chats_scope_limits_its_answers(session, chat):
    session.chats.set_scope(chat.id, {"documents": ["gate.txt"]})
    assert say(session, chat, GATE).route == "local"
    assert "limited to" in say(session, chat, LOCAL).response


def test_a_long_chat_stays_whole_and_gives_a_question_its_latest_turns(session, chat):
    with session.parts.database.connection() as connection:
        connection.execute("PRAGMA synchronous = OFF")
    for number in range(500):
        session.chats.add(Turn(0, chat.id, f"Question {number}", "done", now(), response="An answer."))
    turn = say(session, chat, LOCAL)
    assert (turn.route, len(turn.input["history"])) == ("local", 2 * HISTORY_TURNS)
    assert [each.query for each in session.chats.turns(chat.id, 2)] == ["Question 499", LOCAL]
    assert session.chats.turn_count(chat.id) == 501


def test_deleting_a_chat_ends_its_run_and_leaves_none_of_its_text(session, chat, web):
    session.parts.models.sifter.hold()
    turn = session.send(chat.id, "Where do quokkas live?")
    assert session.parts.models.sifter.reached.wait(60)
    session.chats.delete(chat.id)
    session.parts.models.sifter.gate.set()
    with pytest.raises(QuestionError, match="deleted"):
        session.wait(turn.id)
    with pytest.raises(QuestionError, match="deleted"):
        session.send(chat.id, LOCAL)
    assert web.requests == []
    assert not any(b"quokka" in file.read_bytes() for file in session.settings.home.glob("glassrag.sqlite3*"))


def test_a_question_outside_a_chat_is_stored_only_on_request(session):
    assert session.ask(LOCAL).id == 0
    stored = session.ask(LOCAL, store=True)
    assert session.chats.turn(stored.id).response == stored.response
    session.chats.delete_turns([stored.id])
    assert (session.chats.turn(stored.id), session.chats.recent()) == (None, [])


def test_exports_hold_the_answer_and_markdown_in_it_stays_text(session, chat):
    add(session, "shop.txt", "The lamp price runs from $5 to $10 ![x](http://127.0.0.1/x.png) <img src=y>.")
    turn = say(session, chat, "What does the lamp price run from?")
    markdown = chat_as_markdown(session.chats.get(chat.id), [turn])
    assert r"from \$5 to \$10" in markdown and "shop.txt" in markdown
    assert "![x]" not in markdown and " <img" not in markdown
    trace = json.loads(trace_as_json(turn))
    assert [step["node"] for step in trace["steps"]] == nodes_of(turn)


def test_choices_apply_now_and_are_remembered_but_keys_are_not():
    first = Session(models=FakeModels())
    library = first.library
    first.choose(threshold=0.8, llm_url="http://127.0.0.1:9/v1", llm_key="sk-canary")
    assert (first.settings.llm_key, first.llm.host, first.library) == ("sk-canary", "127.0.0.1:9", library)
    with pytest.raises(SettingError):
        first.choose(threshold=3)
    first.choose(llm_url="http://127.0.0.1:10/v1")
    assert first.settings.llm_key is None
    first.choose(llm_url=None, brave_key="sk-canary")
    first.close()
    second = Session(models=FakeModels())
    second.close()
    assert (second.settings.threshold, second.settings.brave_key, second.llm) == (0.8, None, None)
    assert b"sk-canary" not in second.parts.database.path.read_bytes()
