import io
from dataclasses import replace

import docx

from pipeline.chats.records import Turn
from pipeline.export.text import with_sources
from pipeline.export.word import Answered, word_document
from pipeline.grids.workbook import NOT_FOUND
from pipeline.notes import say
from tests.comparing.leases import NEW, OLD
from tests.graph.world import GATE, LOCAL, add


def opened(*results, **options):
    results = [Answered(each) if isinstance(each, Turn) else each for each in results]
    return docx.Document(io.BytesIO(word_document(results, **options)))


def test_a_copy_names_its_sources_and_quotes_those_that_the_answer_does_not(session):
    turn = session.ask(LOCAL)
    assert with_sources(turn).startswith("The kettle warranty lasts 24 months. [1]\n\nSources:\n[1] manual.txt")
    assert "“" not in with_sources(turn)
    assert with_sources(replace(turn, response="Two years. [1]")).endswith("“The kettle warranty lasts 24 months.”")


def test_sources_are_numbered_through_the_whole_document_and_each_is_listed_once(session):
    add(session, "old.md", OLD)
    add(session, "new.md", NEW)
    kettle, gate = session.ask(LOCAL), replace(session.ask(GATE), response="See the gate. [1]")
    document = opened(kettle, gate, kettle, session.compare("old.md", "new.md"))
    said = [each.text for each in document.paragraphs]
    assert [each[-3:] for each in said[1:6:2]] == ["[1]", "[2]", "[1]"]
    sources = said[said.index("Sources") + 1 :]
    assert sources[1].startswith("[2] gate.txt") and "4417" in sources[1] and sources[3].startswith("[4] new.md")
    kind, old, new = document.tables[0].rows[1].cells
    assert kind.text == "Modified\namount" and new.text.endswith("[4]")
    assert [each.text for each in old.paragraphs[0].runs if each.font.strike] == ["1,200"]
    assert [each.text for each in new.paragraphs[0].runs if each.font.underline] == ["1,350"]
    assert document.core_properties.author == ""


def test_a_grid_tells_what_was_found_corrected_or_missing_and_a_wide_one_is_split(session):
    grid_id = session.grids.open([LOCAL, GATE, "Who owns the moon?", "Who built the pyramids?"])
    session.grids.fill(grid_id)
    session.grids.wait(grid_id)
    session.grids.correct(grid_id, GATE, "manual.txt", "Ask Kim")
    document = opened(session.grids.get(grid_id))
    rows = {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in document.tables[0].rows}
    found, corrected, missing = rows["manual.txt"]
    assert "24 months" in found and found.endswith("[2]") and corrected == "Ask Kim\nCorrected by hand"
    assert missing == say(NOT_FOUND) and document.paragraphs[-1].text.startswith("[2] manual.txt")
    assert document.tables[1].cell(0, 1).text == "Who built the pyramids?"


def test_lists_and_tables_keep_their_shape_and_any_text_stays_text(session):
    response = "<w:p>\x0b\x00 [1]\n- one [1]\n\n| Part | Months |\n| --- | --- |\n| Kettle | 24 [1] |"
    document = opened(replace(session.ask(LOCAL), response=response), language="ko")
    assert [(each.style.name, each.text) for each in document.paragraphs[1:4]] == [
        ("Normal", "<w:p> [1]"),
        ("List Bullet", "one [1]"),
        ("Heading 1", "출처"),
    ]
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["Kettle", "24 [1]"]
