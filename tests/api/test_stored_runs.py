from pipeline.chats import programs
from tests.graph.world import GATE, LOCAL, NOWHERE, say


def run(session, query, history=()):
    return session.wait(session.send_from("HTTP", query, history).id)


def exchange(turn):
    return [{"role": "user", "content": turn.query}, {"role": "assistant", "content": turn.response}]


def test_only_the_latest_are_kept_and_those_that_the_user_continued(session, monkeypatch):
    monkeypatch.setattr(programs, "RUNS_KEPT", 2)
    own = session.chats.create()
    continued = session.chats.get(run(session, LOCAL).chat_id)
    say(session, continued, GATE)
    runs = [run(session, "Hello") for _ in range(4)]
    kept = [each.id for each in session.chats.recent(of_programs=True)]
    assert kept == [runs[3].chat_id, runs[2].chat_id, continued.id]
    assert session.chats.turn(runs[0].id) is None
    assert session.chats.recent() == [own]


def test_a_reply_that_comes_back_regains_its_run_but_not_another_conversations(session):
    first = run(session, LOCAL)
    assert run(session, "Are you sure?", exchange(first)).input["history"][-1]["citations"] == first.citations
    elsewhere = [{"role": "user", "content": GATE}, *exchange(first)]
    assert run(session, "Are you sure?", elsewhere).input["history"] == elsewhere


def test_removing_a_document_erases_it_from_a_history_that_a_program_sent(session):
    history = [{"role": "user", "content": "The code?"}, {"role": "assistant", "content": "It is 4417 zephyrine."}]
    later = session.wait(session.send_from("MCP", NOWHERE, history, scope={"documents": ["manual.txt"]}).id)
    session.remove(["gate.txt"])
    assert "zephyrine" not in repr(session.chats.turn(later.id))


def test_a_history_made_of_answers_from_other_documents_is_spared(session):
    first = run(session, LOCAL)
    spared = run(session, "Are you sure?", exchange(first))
    quoting = run(session, GATE, exchange(first))
    erased = run(session, "Thanks", [*exchange(first), *exchange(quoting)])
    session.remove(["gate.txt"])
    assert session.chats.turn(spared.id) == spared
    assert "zephyrine" in repr(erased) and "zephyrine" not in repr(session.chats.turn(erased.id))
