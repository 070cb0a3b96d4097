import io
from contextlib import closing
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from pipeline.across import cells
from pipeline.errors import QuestionError
from pipeline.graph import across
from pipeline.grids import store
from pipeline.grids.workbook import as_workbook
from pipeline.library import history
from pipeline.library.backup import back_up, restore
from pipeline.session import Session
from tests.across.conftest import FEE, NOTICE, answers, filled, stored_anywhere
from tests.answers.scripted_llm import ScriptedLLM
from tests.fakes import FakeModels
from tests.graph.world import add


@pytest.fixture
def asked(monkeypatch):
    """The documents that have been asked, once for each cell."""
    names = []

    def counting(question, name, *others, **options):
        names.append(name)
        return cells.best_passages(question, name, *others, **options)

    monkeypatch.setattr(across, "best_passages", counting)
    return names


def test_each_cell_is_its_own_documents_and_the_web_is_never_asked(session, web):
    grid = filled(session)
    assert answers(grid) == {
        "ash.txt": ["The annual fee is 1,200 euros.", "The notice period is 30 days."],
        "birch.txt": ["=SUM(1) is the annual fee zephyrine.", None],
        "cedar.txt": [None, None],
    }
    assert [each["source"] for each in grid.rows[0].cells[1].citations] == ["ash.txt"]
    assert grid.rows[2].cells[0].found["closest"][0]["quote"].startswith("Pets")
    assert (grid.due, web.queries) == (0, [])


def test_only_new_and_changed_documents_and_new_questions_are_asked(session, asked):
    grid = filled(session)
    session.grids.correct(grid.id, NOTICE, "birch.txt", "a week")
    add(session, "birch.txt", "The annual fee is 99 euros.")
    add(session, "dogwood.txt", "The annual fee is 7 euros.")
    history.clear(session.library.database)  # which keeps the earlier text for comparing
    assert stored_anywhere(session, "zephyrine") == []
    asked.clear()
    again = filled(session)
    assert (again.id, sorted(asked)) == (grid.id, ["birch.txt"] * 2 + ["dogwood.txt"] * 2)
    assert answers(again)["birch.txt"] == ["The annual fee is 99 euros.", "a week"]
    assert again.rows[1].cells[1].is_correction_old
    session.grids.add_question(grid.id, "Are pets welcome?")
    assert session.grids.get(grid.id).due == 4


def test_a_stopped_grid_goes_on_in_another_process(session, open_session):
    sifter, grid_id = session.parts.models.sifter, session.grids.open([FEE])
    sifter.hold()
    session.grids.fill(grid_id)
    assert sifter.reached.wait(60) and session.grids.get(grid_id).is_running
    session.grids.stop(grid_id)
    assert not session.grids.get(grid_id).is_running
    sifter.gate.set()
    assert session.grids.wait(grid_id).due == 3
    assert answers(filled(open_session(), [FEE]))["ash.txt"] == ["The annual fee is 1,200 euros."]


def test_removing_a_document_erases_its_cells_even_while_they_are_read(session):
    grid = filled(session, scope={"documents": ["birch.txt"]})
    session.grids.correct(grid.id, NOTICE, "birch.txt", "zephyrine days")
    sifter, other = session.parts.models.sifter, session.grids.open([FEE])
    sifter.hold()
    session.grids.fill(other)
    assert sifter.reached.wait(60)
    session.remove(["birch.txt"], keep_quotations=True)
    sifter.gate.set()
    assert list(answers(session.grids.wait(other))) == ["ash.txt", "cedar.txt"]
    assert session.grids.get(grid.id).rows == []  # and not the whole library
    assert stored_anywhere(session, "zephyrine") == stored_anywhere(session, "birch") == []


def test_a_backup_holds_grids_and_corrections(session, tmp_path):
    grid = filled(session)
    session.grids.correct(grid.id, FEE, "ash.txt", "")
    back_up(session.parts.database, tmp_path / "all.zip")
    restore(tmp_path / "other", tmp_path / "all.zip")
    with closing(Session(replace(session.settings, home=tmp_path / "other"), FakeModels())) as restored:
        assert answers(restored.grids.get(grid.id)) == answers(grid) | {"ash.txt": [None, grid.rows[0].cells[1].answer]}
        restored.grids.correct(grid.id, FEE, "ash.txt", None)
        assert restored.grids.get(grid.id).rows == grid.rows


def test_text_stays_text_in_the_workbook(session):
    grid = filled(session)
    session.grids.correct(grid.id, FEE, "cedar.txt", "31-Mar")
    book = load_workbook(io.BytesIO(as_workbook(session.grids.get(grid.id))))
    assert [each.value for each in book["Answers"]["B"]][2:] == ["=SUM(1) is the annual fee zephyrine.", "31-Mar"]
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value} == {"s"}
    sources = list(book["Sources"].values)
    assert (
        sources[1][4] == "The annual fee is 1,200 euros."
        and sources[1][5] == grid.rows[0].cells[0].citations[0]["location"]
    )
    assert [each[3] for each in sources[-2:]] == ["Corrected by hand", "Closest passage"]


def test_a_grid_past_its_limits_is_refused_and_not_kept(session, monkeypatch):
    monkeypatch.setattr(store, "MOST_CELLS", 5)
    for questions, words in [([FEE, NOTICE], "6 cells, and a grid has 5"), ([], "from 1 to 20"), (["?"], "no words")]:
        with pytest.raises(QuestionError, match=words):
            session.grids.open(questions)
    assert session.grids.all() == []


def test_an_expired_document_is_asked_only_if_it_is_chosen(session):
    session.library.edit(["ash.txt"], {"valid_until": "2001-01-01"})
    assert "ash.txt" not in answers(filled(session, [FEE]))
    (row,) = filled(session, [FEE], {"documents": ["ash.txt"]}).rows
    assert row.expired and row.cells[0].answer


def test_a_long_sentence_is_cut_to_the_clauses_that_answer(session):
    filler = "whereas the parties have met on many occasions, " * 9
    add(session, "long.txt", f"Now, {filler}the annual fee is 40 euros, {filler}and so on.")
    (cell,) = filled(session, [FEE], {"documents": ["long.txt"]}).rows[0].cells
    assert "annual fee is 40 euros" in cell.answer and cell.answer.startswith("… ")
    assert len(cell.answer) <= cells.LONGEST + 4 < len(cell.citations[0]["quote"])


def test_an_answer_just_below_the_threshold_is_marked_unsure(session):
    sure = filled(session, [FEE]).rows[0].cells[0]
    session.choose(threshold=sure.found["confidence"] + 0.0005)
    session.grids.fill(1, afresh=True)
    doubted = session.grids.wait(1).rows[0].cells[0]
    assert (sure.is_unsure, doubted.is_unsure, doubted.answer) == (False, True, sure.answer)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The fee is 1,200 euros. [1]", "The fee is 1,200 euros."),
        ("The annual fee is 5 euros. [1]", "The annual fee is 1,200 euros."),
        ("NO_ANSWER", None),
    ],
)
def test_a_language_models_cell_goes_through_the_review(session, reply, answer):
    with ScriptedLLM(reply) as server:
        session.parts.apply(server.settings(session.settings, llm_role="judge"))
        (cell,) = filled(session, [FEE], {"documents": ["ash.txt"]}).rows[0].cells
    assert cell.answer == answer and "zephyrine" not in str(server.requests)


def test_the_command_prints_a_line_a_document_and_continues_its_grid(session, run, tmp_path):
    first = run("grid", "--question", FEE, "--json", "--out", str(tmp_path / "fees.xlsx"))
    assert [(each["document"], bool(each["cells"][0]["answer"])) for each in first.lines] == [
        ("ash.txt", True),
        ("birch.txt", True),
        ("cedar.txt", False),
    ]
    assert load_workbook(tmp_path / "fees.xlsx").active["B1"].value == FEE
    again = run("grid", "--resume", "1")
    assert "No answer found" in again.out and "3 kept from before" in again.err
    assert run("grid", "--list").out == f"1  {FEE}\n"
    assert [run("grid", "--delete", "1").status for _ in range(2)] == [0, 1]
    assert run("grid", "--question", FEE, "--out", "notes.txt").status == 2


@pytest.mark.models
def test_with_the_real_models(settings, real_models):
    texts = {
        "north.txt": "Lease of Unit 4.\n\nThe tenant pays a rent of $1,450 a month. No pets are allowed.",
        "south.txt": "임대차 계약서\n\n월세는 매월 65만 원이며 25일에 지급한다. 반려동물은 키울 수 없다.",
        "west.txt": "Parking agreement.\n\nThe gate closes at 22:00. Visitors park on level two.",
    }
    with closing(Session(replace(settings, web="off"), real_models)) as real:
        for name, text in texts.items():
            add(real, name, text)
        found = answers(filled(real, ["How much is the rent?", "월세는 얼마인가요?"]))
        assert "$1,450" in found["north.txt"][0] and "65만" in found["south.txt"][1] and not any(found["west.txt"])
        reply = real.ask("How much is the rent in each lease?").response
        assert reply.startswith("Documents read: 3.") and "$1,450" in reply and reply.endswith("west.txt")
        assert real.find("where do guests leave their cars", "meaning")[0].document.name == "west.txt"
        for content in ("List all the checkpoints", "What is the document number?"):
            assert real.ask(content).state["request"]["kind"] == "question"
