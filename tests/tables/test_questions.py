"""Questions in plain words, through the whole graph, with the real ranker."""

import openpyxl
import pytest

from pipeline.tables.sheets.spelling import sound_of
from tests.readers.files import saved, unzipped, zipped
from tests.readers.test_sheet_facts import PIVOT_LINK
from tests.tables import kept_tables, table_cases
from tests.tables.conftest import desk_of, reading_tables, states
from tests.tables.sample_tables import FILES, SALES, STAFF
from tests.tables.table_cases import cells, count

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def office(tmp_path_factory, real_models):
    with desk_of(tmp_path_factory.mktemp("office"), reading_tables(real_models), FILES) as opened:
        yield opened


@pytest.fixture
def desk(tmp_path, real_models):
    with desk_of(tmp_path / "desk", reading_tables(real_models)) as opened:
        yield opened


def verdicts(desk, cases):
    """The questions that were answered rightly or wrongly, that had the figure among their readings, or neither."""
    found = {"right": [], "wrong": [], "offered": [], "left": []}
    for question, expected in cases.items():
        turn = desk.ask(question)
        assert all(each["quote"] in each["passage"]["text"] for each in turn.citations)
        if "value" in turn.computed:
            found["right" if states(turn.computed["value"], expected) else "wrong"].append(question)
        else:
            is_offered = any(states(each["value"], expected) for each in turn.computed.get("readings", []))
            found["offered" if is_offered else "left"].append(question)
    return found


def best(turn):
    """The answer's value, or else that of the first reading."""
    return turn.computed.get("value") or turn.computed["readings"][0]["value"]


def nodes(turn):
    return [step.node for step in turn.steps]


def test_most_figures_are_right_and_nearly_all_the_rest_are_offered(office):
    found = verdicts(office, table_cases.COMPUTED)
    assert len(found["right"]) > 0.65 * len(table_cases.COMPUTED), found
    assert len(found["wrong"]) <= 1, found["wrong"]
    assert len(found["left"]) <= 2, found["left"]


def test_what_the_tables_do_not_hold_seldom_gets_a_figure(office):
    questions = [*table_cases.UNANSWERED, *table_cases.SEARCHED]
    wrong = verdicts(office, dict.fromkeys(questions, kept_tables.UNANSWERED))["wrong"]
    assert len(wrong) <= 2, wrong


@pytest.mark.parametrize("question", ["What was Ada Moss's salary in 2015?", "How many employees earn over €100,000?"])
def test_a_plan_that_has_no_use_for_a_stated_number_is_not_the_answer(office, question):
    assert "value" not in office.ask(question).computed


def test_a_figure_for_a_group_that_the_table_cannot_tell_is_only_offered_and_the_word_is_named(office):
    turn = office.ask("What is the average salary of interns in London?")
    assert (turn.route, nodes(turn)[-1], "value" in turn.computed) == ("none", "compute_table", False)
    assert "“interns”" in turn.response and "London" in turn.computed["readings"][0]["reading"]


@pytest.mark.parametrize("question", ["How many vacation days do I get?", "What is the maximum salary advance?"])
def test_a_question_that_prose_may_answer_is_graded_though_it_names_a_column(office, question):
    assert nodes(office.ask(question))[1:3] == ["search_local", "grade"]


def test_tables_as_people_keep_them(tmp_path, real_models):
    right, wrong = [], []
    for name, (text, cases) in kept_tables.KEPT.items():
        with desk_of(tmp_path / name, reading_tables(real_models), {name: text}) as desk:
            found = verdicts(desk, cases)
        right, wrong = right + found["right"], wrong + found["wrong"]
    assert len(wrong) <= 4, wrong
    assert len(right) >= 25, right


def test_a_reply_leads_with_the_value_and_says_how_the_question_was_read(office):
    turn, salary = office.ask("What is the salary of Ada Moss?"), f"${STAFF[0]['Salary']:,}"
    assert turn.response.splitlines() == [
        f"Salary: {salary} — Ada Moss [1]",
        "",
        "Read as: Salary, where Name = “Ada Moss”, which is 1 of the 60 rows of employees.csv.",
    ]
    assert [each["quote"] for each in turn.citations] == [f"Salary: {salary}"]
    assert nodes(turn) == ["resolve_query", "search_local", "compute_table"]
    assert (turn.steps[1].branch["router"], turn.steps[1].branch["read"]["source"]["kind"]) == ("by_source", "table")
    assert "해석:" in office.ask("개발팀 금액 합계는 얼마예요?").response


def test_a_share_is_of_the_subgroup_that_is_named(office):
    part, whole = count(STAFF, Department="Sales", Remote="Yes"), count(STAFF, Department="Sales")
    assert f"({part} / {whole})" in office.ask("What percentage of Sales employees are remote?").computed["value"]


@pytest.mark.parametrize(
    ("chat", "figure"),
    [
        (
            ["What is the total revenue in the North?", "And in the South?"],
            sum(cells(SALES, "Revenue", Region="South")),
        ),
        (
            ["Total revenue in the North", "and units?", "what about the East"],
            sum(cells(SALES, "Units", Region="East")),
        ),
        (["Who has the highest salary?", "And the lowest?"], min(cells(STAFF, "Salary"))),
        (["Who has the highest salary?", "What is their age?"], max(STAFF, key=lambda each: each["Salary"])["Age"]),
        (["Ada Moss salary", "and for Ben Reyes?", "what about his city"], cells(STAFF, "City", Name="Ben Reyes")[0]),
        (["Ada Moss salary", "How many employees are in Sales?"], len(cells(STAFF, "Age", Department="Sales"))),
    ],
)
def test_a_follow_up_changes_only_what_it_mentions(office, chat, figure):
    assert states(best(office.ask(*chat)), figure)


def test_a_follow_up_about_a_missing_row_does_not_answer_for_the_earlier_one(office):
    assert "value" not in office.ask("Ada Moss salary", "and for Zoe Quill?").computed


def test_both_parts_of_a_question_are_answered(office):
    value = office.ask("What is the total revenue? How many employees are in Sales?").computed["value"]
    assert states(value, sum(cells(SALES, "Revenue"))) and states(value, len(cells(STAFF, "Age", Department="Sales")))


def test_a_comparison_gives_both_rows_with_the_greater_first(office):
    pair = sorted(STAFF[:2], key=lambda each: -each["Salary"])
    lines = office.ask("Who has the higher salary, Ada Moss or Ada Reyes?").response.splitlines()
    assert lines[1:3] == [f"• {each['Name']}: ${each['Salary']:,} [{n}]" for n, each in enumerate(pair, 1)]


SHOP = "Item,Net price,Gross price\nTea,10,12\nJam,20,24\nOil,51,60\n"


def test_where_two_columns_fit_both_readings_are_offered_and_the_chosen_one_is_followed_up(desk):
    desk.add("shop.csv", SHOP)
    session, chat = desk.session, desk.session.chats.create()
    unsure = session.wait(session.send(chat.id, "What is the average price?").id)
    assert (unsure.route, unsure.citations, "value" in unsure.computed) == ("none", [], False)
    by_value = {each["value"]: each["plan"] for each in unsure.computed["readings"]}
    assert {"27", "32"} <= by_value.keys()
    chosen = session.wait(session.answer_by(unsure.id, [by_value["32"]]).id)
    assert (chosen.route, chosen.computed["value"], chosen.rerun_of) == ("local", "32", unsure.id)
    assert best(session.wait(session.send(chat.id, "and the total?").id)) == "96"


def test_two_fitting_tables_need_a_name_or_a_scope_and_an_expired_one_is_passed_over(desk):
    desk.add("shop.csv", "Item,Amount\nTea,1\nJam,2\n")
    desk.add("cafe.csv", "Item,Amount\nTea,10\nJam,20\n")
    assert {each["value"] for each in desk.ask("What is the total amount?").computed["readings"][:2]} == {"3", "30"}
    assert desk.ask("In cafe.csv: what is the total amount?").computed["value"] == "30"
    assert desk.ask("What is the total amount?", scope={"documents": ["shop.csv"]}).computed["value"] == "3"
    desk.library.edit(["shop.csv"], {"valid_until": "2001-01-01"})
    assert desk.ask("What is the total amount?").computed["value"] == "30"


def test_a_pivot_table_gives_way_to_its_source(desk):
    book = openpyxl.Workbook()
    stale = book.create_sheet("Summary")
    for row in (["Payee", "Amount"], ["Oak", 100], ["Ash", 57], ["Yew", 20], ["Oak", 3]):
        book.active.append(row)
    for row in (["Payee", "Amount"], ["Oak", 100], ["Ash", 57], ["Yew", 20]):
        stale.append(row)
    pivot = '<pivotTableDefinition><location ref="A1:B4"/></pivotTableDefinition>'
    parts = unzipped(saved(book)) | {"xl/worksheets/_rels/sheet2.xml.rels": PIVOT_LINK, "xl/pivot.xml": pivot}
    desk.add("fees.xlsx", zipped(parts))
    assert desk.ask("What is the total amount?").computed["value"] == "180"


def test_a_long_table_is_loaded_only_for_a_question_about_it_and_again_once_edited(desk, monkeypatch):
    monkeypatch.setattr("pipeline.tables.loading._SHORT", 400)
    rows = "Order ID,Region,Days\n" + "".join(f"A-{n},{'North' if n < 490 else 'South'},2\n" for n in range(500))
    desk.add("orders.csv", rows)
    limits, table_rows = [], desk.library.table_rows

    def watched(table, limit=None):
        limits.append(limit)
        return table_rows(table, limit)

    monkeypatch.setattr(desk.library, "table_rows", watched)
    assert not desk.ask("Who may approve sick leave, and on what grounds?").computed
    assert None not in limits
    for _ in range(2):
        assert desk.ask("How many orders are in the South?").computed["value"] == "10"
    assert limits.count(None) == 1
    desk.library.add_upload("orders.csv", f"{rows}A-9999,South,2\n".encode(), clash="replace")
    assert desk.ask("How many orders are in the South?").computed["value"] == "11"


@pytest.mark.parametrize(
    ("korean", "name"), [("넷플릭스", "Netflix"), ("마이크로소프트", "Microsoft"), ("케냐", "Kenya")]
)
def test_a_name_sounds_the_same_in_korean(korean, name):
    assert sound_of(korean) == sound_of(name) != sound_of("Toledo")


def test_a_data_row_is_not_quoted_for_a_question_about_many(desk):
    desk.add("parts.csv", kept_tables.KEPT["parts.csv"][0])
    turn = desk.ask("valve weight pressure supplier")  # the stand-in judge takes any of three rows for the answer
    assert turn.state["success_flag"] == 0 and any(step.update.get("success_flag") for step in turn.steps)
    assert (turn.route, turn.citations) == ("none", [])
    assert turn.closest


def test_an_item_of_a_cell_is_a_value(desk):
    towns = ["Austin, Texas", "Waco, Texas", "Reno, Nevada", "Plano, Texas", "Tyler, Texas", "Allen, Texas"]
    towns += ["Austin, Texas", "Waco, Texas", "Reno, Nevada", "Austin, Texas"]
    names = ["Oak", "Ash", "Pine", "Yew", "Elm", "Fir", "Box", "Bay", "Fig", "Lime"]
    desk.add("shops.csv", "Shop;Place\n" + "".join(f"{a};{b}\n" for a, b in zip(names, towns, strict=True)))
    assert desk.ask("How many shops are in Texas?").computed["value"] == "8"
    assert desk.ask("How many shops are in Reno?").computed["value"] == "2"


def test_a_row_that_is_named_by_its_number_is_not_taken_for_a_filter(desk):
    desk.add("shops.csv", "Region,Shop,Staff\nNorth,Oak,2\nNorth,Ash,3\nEast,Yew,6\nSouth,Elm,4\n")
    turn = desk.ask("Which region is in row 4?")
    assert not turn.computed and "South" not in turn.response


def test_a_record_with_one_long_cell_is_still_data_and_a_question_with_its_answer_is_not(desk):
    address = "The old mill by the second bridge over the river"
    desk.add("sites.csv", f"Site,Town,Size,Owner,Address\nOak,Ely,2,Ann,{address}\nAsh,Rye,3,Bo,{address}\n")
    desk.add("help.csv", f"Question,Answer\nWhere is Oak?,{address}\nWhere is Ash?,{address}\n")
    state = desk.ask("who painted the river bridge").state
    barred = {each["source"] for each in state["passages"] if each["id"] in state["source"]["data_rows"]}
    assert barred == {"sites.csv"} and {each["source"] for each in state["passages"]} == {"sites.csv", "help.csv"}


def test_the_only_row_of_a_table_may_be_quoted(desk):
    desk.add("shop.csv", SHOP)
    desk.add("van.csv", "Van,Plate,Colour\nRover,AB12,green\n")
    assert "green" in desk.ask("Rover van colour").citations[0]["passage"]["text"]


def test_an_empty_cell_is_no_answer(desk):
    desk.add("firms.csv", "Name,Trade,Turnover\nAlder Bakeries,Bread,40\nCrumb House,Bread,\nElm Works,Steel,90\n")
    turn = desk.ask("What is the turnover of Crumb House?")
    assert turn.citations == [] and "empty" in turn.response


def test_readings_and_plans_are_erased_with_their_document(desk):
    desk.add("shop.csv", SHOP.replace("Gross", "Zephyrine"))
    session, chat = desk.session, desk.session.chats.create()
    unsure = session.wait(session.send(chat.id, "What is the average price?").id)
    plan = next(each["plan"] for each in unsure.computed["readings"] if "Zephyrine" in each["reading"])
    chosen = session.wait(session.answer_by(unsure.id, [plan]).id)
    session.remove(["shop.csv"])
    assert "Zephyrine" not in repr([session.chats.turn(each.id) for each in (unsure, chosen)])


MANUAL = """# Boiler

Bleed the radiators every autumn with the brass key.

| Code | Fault | Fee |
|---|---|---|
| E10 | Low pressure | $40 |
| E22 | Fan stuck | $95 |
| E31 | No flame | $120 |
"""


def test_amid_prose_the_judge_quotes_a_row_and_the_table_gives_a_figure(real_desk):
    real_desk.add("manual.md", MANUAL)
    real_desk.add("sales.csv", FILES["sales.csv"])
    for question, said in (("What does E22 mean?", "Fan stuck"), ("When do I bleed the radiators?", "every autumn")):
        turn = real_desk.ask(question)
        assert said in turn.response and "compute_table" not in nodes(turn)
    assert "E31" in best(real_desk.ask("Which code has the highest fee?"))
