import signal
import threading

import openpyxl
import pytest

from pipeline import outgoing
from pipeline.graph import across
from pipeline.graph.build import build_graph
from tests.across.conftest import stored_anywhere
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import add, nodes_of, say
from tests.readers.files import saved

EACH = "What is the annual fee in each contract?"
FAN_OUT = ["resolve_query", "choose_documents", *["ask_document"] * 3, "gather_answers"]
OPENING = (
    "Documents read: 3. With something on the matter: 2. With nothing found: 1. "
    "Below is what each says. Being listed does not mean “yes”."
)


def test_each_document_is_a_branch_and_the_reply_counts_them(session, chat):
    turn = say(session, chat, EACH)
    assert nodes_of(turn) == FAN_OUT and turn.steps[1].branch["label"] == "Send"
    assert [step.update["cells"][0]["document"] for step in turn.steps[2:5]] == ["ash.txt", "birch.txt", "cedar.txt"]
    assert turn.response.startswith(f"{OPENING}\n\nash.txt\nThe annual")
    assert turn.response.endswith("[2]\n\nI found no clear answer in: cedar.txt")
    assert build_graph(session.parts).invoke({"query": EACH})["response"] == turn.response
    assert "30 days" in say(session, chat, "And the notice period?").response.partition("Documents read: 3.")[2]


def test_a_document_that_says_no_is_not_presented_as_one_for_which_it_holds(session):
    add(session, "dale.txt", "Pets are not welcome.")
    opening, *listed = session.ask("Which contracts welcome pets?").response.split("\n\n")
    assert listed[:2] == ["cedar.txt\nPets are welcome. [1]", "dale.txt\nPets are not welcome. [2]"]
    assert "answer" not in opening and opening.endswith("Being listed does not mean “yes”.")


def test_a_rerun_from_a_branch_and_a_step_through_run_every_branch_once(session, chat):
    turn = say(session, chat, EACH)
    rerun = session.wait(session.rerun(turn.id, 3).id)
    stepped = session.send(chat.id, EACH, step_through=True)
    while stepped.status == "paused":
        session.step(stepped.id)
        stepped = session.wait(stepped.id)
    assert nodes_of(rerun) == nodes_of(stepped) == FAN_OUT
    assert rerun.response == stepped.response == turn.response


def test_each_branch_lists_its_own_call_and_a_removal_erases_them(session, chat):
    with ScriptedLLM("NO_ANSWER") as server:
        session.parts.apply(server.settings(session.settings, llm_role="judge"))
        turn = say(session, chat, EACH)
    assert ["zephyrine" in str(step.update["calls"]) for step in turn.steps[2:5]] == [False, True, False]
    session.parts.llm = None
    for query in (EACH, "Which documents mention annual fees?", "Which documents mention arbitration?"):
        say(session, chat, query)
    session.remove(["birch.txt"])
    assert stored_anywhere(session, "zephyrine") == []


def test_what_no_document_answers_never_goes_to_the_web(session, web):
    for query, said in [
        ("What do sea otters eat in each report?", "None gave an answer"),
        ("Which documents mention sea otters?", "No document has the words “sea otters”"),
    ]:
        turn = session.ask(query)
        assert "search_local" in nodes_of(turn) and turn.route == "none" and said in turn.response
    assert web.queries == []


def test_one_document_and_a_spreadsheets_rows_make_it_an_ordinary_question(session):
    assert "choose_documents" not in nodes_of(session.ask(EACH, scope={"documents": ["ash.txt"]}))
    add(session, "invoices.csv", "Invoice,Total amount\nA1,10\nA2,20\n")
    assert "choose_documents" not in nodes_of(session.ask("What is the total amount of each invoice?", web_mode="off"))
    assert "choose_documents" in nodes_of(session.ask(EACH))


def test_so_do_the_rows_of_a_spreadsheet_that_has_other_tables_too(session):
    book = openpyxl.Workbook()
    for sheet, names in ((book.active, ["Invoice", "Total amount"]), (book.create_sheet(), ["Shop", "Staff"])):
        for row in (names, ["A1", 10], ["A2", 20], ["A3", 25]):
            sheet.append(row)
    session.library.add_upload("books.xlsx", saved(book))
    assert len(session.library.tables()) == 2
    assert "choose_documents" not in nodes_of(session.ask("What is the total amount of each invoice?", web_mode="off"))


def test_documents_that_were_not_read_are_counted(session, monkeypatch):
    monkeypatch.setattr(across, "MOST_ASKED", 1)
    session.library.edit(["birch.txt"], {"valid_until": "2001-01-01"})
    response = session.ask(EACH).response
    assert "1,200" in response and "not read: 1." in response and "Only the 1 best matching of your 2" in response


def test_every_document_that_mentions_something_is_named(session, monkeypatch):
    monkeypatch.setattr(across.replies, "MOST_QUOTED", 1)
    turn = session.ask("Which documents mention arbitration?")
    assert turn.response.startswith("Documents that mention “arbitration”: 2 of 3.\n\nbirch.txt\n2 hits: ")
    assert turn.response.endswith("[1]\n\nash.txt: 1 hit") and turn.citations[0]["direct"] == "Arbitration"
    late = session.ask("Which documents mention late payment?").response
    assert "1 of 3" in late and late.endswith("not in a row: cedar.txt")
    add(session, "약관.txt", "중도 해지 위약금은 10%입니다.")
    assert "4개 중 1개" in session.ask("위약금이 언급된 문서는?").response


def test_a_stop_and_ctrl_c_leave_the_other_branches_unread(session, chat, monkeypatch):
    read, interrupt = [], None

    def reading(question, name, *others, **options):
        read.append(name)
        interrupt()
        outgoing.sleep(60)

    monkeypatch.setattr(across, "best_passages", reading)
    interrupt = lambda: session.stop(session.chats.turns(chat.id)[0].id)  # noqa: E731
    assert say(session, chat, EACH).status == "stopped"
    interrupt = lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)  # noqa: E731
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    with pytest.raises(KeyboardInterrupt):
        session.ask(EACH)
    signal.signal(signal.SIGINT, before)
    assert read == ["ash.txt", "ash.txt"]
