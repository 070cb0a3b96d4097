from pipeline.chats import programs
from tests.graph.world import GATE, LOCAL, NOWHERE, say


def run(assistant, query, history=()):
    return assistant.wait(assistant.send_from("HTTP", query, history).id)


def exchange(turn):
    return [{"role": "user", "content": turn.query}, {"role": "assistant", "content": turn.response}]


def test_only_the_latest_are_kept_and_those_that_the_user_continued(assistant, monkeypatch):
    monkeypatch.setattr(programs, "RUNS_KEPT", 2)
    own = assistant.chats.create()
    continued = assistant.chats.get(run(assistant, LOCAL).chat_id)
    say(assistant, continued, GATE)
    runs = [run(assistant, "Hello") for _ in range(4)]
    kept = [each.id for each in assistant.chats.recent(of_programs=True)]
    assert kept == [runs[3].chat_id, runs[2].chat_id, continued.id]
    assert assistant.chats.turn(runs[0].id) is None
    assert assistant.chats.recent() == [own]


def test_a_reply_that_comes_back_regains_its_run_but_not_another_conversations(assistant):
    first = run(assistant, LOCAL)
    assert run(assistant, "Are you sure?", exchange(first)).input["history"][-1]["citations"] == first.citations
    elsewhere = [{"role": "user", "content": GATE}, *exchange(first)]
    assert run(assistant, "Are you sure?", elsewhere).input["history"] == elsewhere


def test_removing_a_document_erases_it_from_a_history_that_a_program_sent(assistant):
    history = [{"role": "user", "content": "The code?"}, {"role": "assistant", "content": "It is 4417 zephyrine."}]
    later = assistant.wait(assistant.send_from("MCP", NOWHERE, history, scope={"documents": ["manual.txt"]}).id)
    assistant.remove_document("gate.txt")
    assert "zephyrine" not in repr(assistant.chats.turn(later.id))


def test_a_history_made_of_answers_from_other_documents_is_spared(assistant):
    first = run(assistant, LOCAL)
    spared = run(assistant, "Are you sure?", exchange(first))
    quoting = run(assistant, GATE, exchange(first))
    erased = run(assistant, "Thanks", [*exchange(first), *exchange(quoting)])
    assistant.remove_document("gate.txt")
    assert assistant.chats.turn(spared.id) == spared
    assert "zephyrine" in repr(erased) and "zephyrine" not in repr(assistant.chats.turn(erased.id))
