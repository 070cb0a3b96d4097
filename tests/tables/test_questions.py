"""Questions in plain words, with the real models where meaning matters."""

import re

import pytest

from pipeline.tables import concerns_tables, why_not_from_rows
from pipeline.tables.spelling import sound_of
from tests.tables import kept_tables, table_cases
from tests.tables.conftest import desk_of, states
from tests.tables.sample_tables import FILES, SALES, STAFF
from tests.tables.table_cases import cells


@pytest.fixture(scope="module")
def office(tmp_path_factory, real_models):
    with desk_of(tmp_path_factory.mktemp("office"), real_models, FILES) as opened:
        yield opened


def missed(desk, cases):
    """The questions that got a wrong figure with no warning, and those that could have had a figure and did not."""
    wrong, unanswered = {}, []
    for question, expected in cases.items():
        outcome = desk.ask(question)
        if outcome is None or not outcome.citations:
            unanswered += [question] * (expected != kept_tables.UNANSWERED)
            continue
        assert all(each["quote"] in each["passage"]["text"] for each in outcome.citations)
        if not (states(outcome, expected) or re.search("played no part|반영하지 않은", outcome.response)):
            wrong[question] = outcome.response
    return wrong, unanswered


def test_figures_are_right_and_few_are_left_to_the_search(office):
    wrong, unanswered = missed(office, table_cases.COMPUTED)
    assert wrong == {}
    assert len(unanswered) < len(table_cases.COMPUTED) / 8, unanswered


def test_what_the_tables_do_not_hold_gets_no_plain_figure(office):
    assert missed(office, dict.fromkeys(table_cases.UNANSWERED, kept_tables.UNANSWERED)) == ({}, [])


@pytest.mark.parametrize("question", table_cases.SEARCHED)
def test_an_ordinary_question_is_left_to_the_search(office, question):
    assert office.ask(question) is None


def test_tables_as_people_keep_them(tmp_path, real_models):
    unanswered = []
    for name, (text, cases) in kept_tables.KEPT.items():
        with desk_of(tmp_path / name, real_models, {name: text}) as desk:
            wrong, left = missed(desk, cases)
        assert wrong == {}
        unanswered += left
    assert len(unanswered) < 12, unanswered


def test_a_reply_leads_with_the_value_and_says_how_the_question_was_read(office):
    outcome, salary = office.ask("What is the salary of Ada Moss?"), f"${STAFF[0]['Salary']:,}"
    assert outcome.response.splitlines() == [
        f"Salary: {salary} — Ada Moss [1]",
        "",
        "Read as: Salary, where Name = “Ada Moss”, which is 1 of the 60 rows of employees.csv.",
    ]
    assert [each["quote"] for each in outcome.citations] == [f"Salary: {salary}"]
    assert "해석:" in office.ask("Ada Moss의 Salary는 얼마예요?").response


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
    assert states(office.talk(*chat), figure)


def test_a_follow_up_about_a_missing_row_does_not_answer_for_the_earlier_one(office):
    assert office.talk("Ada Moss salary", "and for Zoe Quill?") is None


def test_both_parts_of_a_question_are_answered(office):
    outcome = office.ask("Who has the highest salary and what is their city?")
    best = max(STAFF, key=lambda each: each["Salary"])
    assert states(outcome, best["Name"])
    assert states(outcome, best["City"])


def test_a_comparison_gives_both_rows_with_the_greater_first(office):
    pair = sorted(STAFF[:2], key=lambda each: -each["Salary"])
    lines = office.ask("Who has the higher salary, Ada Moss or Ada Reyes?").response.splitlines()
    assert lines[1:3] == [f"• {each['Name']}: ${each['Salary']:,} [{n}]" for n, each in enumerate(pair, 1)]


def test_where_two_columns_fit_it_asks_and_takes_the_reply(real_desk):
    real_desk.add("shop.csv", "Item,Net price,Gross price\nTea,10,12\nJam,20,24\nOil,50,60\n")
    asking = real_desk.ask("What is the average price?")
    assert asking.response.startswith("Which column do you mean: Net price, Gross price?")
    assert asking.citations == []
    assert states(real_desk.ask("gross price", asking.question), 32)


def test_two_fitting_tables_need_a_name_or_a_scope_and_an_expired_one_is_passed_over(desk):
    desk.add("shop.csv", "Item,Amount\nTea,1\nJam,2\n")
    desk.add("cafe.csv", "Item,Amount\nTea,10\nJam,20\n")
    assert "More than one table" in desk.ask("What is the total amount?").response
    assert desk.ask("What is the amount for Tea?") is None  # the search decides by trust and date
    assert states(desk.talk("What is the total amount?", "cafe.csv"), 30)
    assert states(desk.ask("What is the total amount?", scope={"documents": ["shop.csv"]}), 3)
    desk.library.edit(["shop.csv"], {"valid_until": "2001-01-01"})
    outcome = desk.ask("What is the total amount?")
    assert states(outcome, 30)
    assert "shop.csv also fits, but has expired" in outcome.response


def test_a_library_without_tables_is_of_no_concern(desk):
    desk.add("handbook.md", FILES["handbook.md"])
    assert not concerns_tables("What is the maximum salary advance?", "", desk.library, None)


def test_a_long_table_is_loaded_only_for_a_question_about_it_and_again_once_edited(desk, monkeypatch):
    monkeypatch.setattr("pipeline.tables.loading._SHORT", 400)
    rows = "Order ID,Region,Days\n" + "".join(f"A-{n},{'North' if n < 490 else 'South'},2\n" for n in range(500))
    desk.add("orders.csv", rows)
    limits, table_rows = [], desk.library.table_rows

    def watched(table, limit=None):
        limits.append(limit)
        return table_rows(table, limit)

    monkeypatch.setattr(desk.library, "table_rows", watched)
    assert desk.ask("How many days of sick leave do I get?") is None
    assert None not in limits
    for _ in range(2):
        assert states(desk.ask("How many orders are in the South?"), 10)
    assert limits.count(None) == 1
    desk.library.add_upload("orders.csv", f"{rows}A-9999,South,2\n".encode(), clash="replace")
    assert states(desk.ask("How many orders are in the South?"), 11)


@pytest.mark.parametrize(
    ("korean", "name"), [("넷플릭스", "Netflix"), ("마이크로소프트", "Microsoft"), ("케냐", "Kenya")]
)
def test_a_name_sounds_the_same_in_korean(korean, name):
    assert sound_of(korean) == sound_of(name) != sound_of("Toledo")


@pytest.mark.parametrize(
    ("question", "declined"),
    [
        ("Which valve is the cheapest?", True),
        ("How many valves do we have?", True),
        ("부품은 모두 몇 개인가요?", True),
        ("What is the maximum pressure of the ball valve?", False),
        ("How many X-201 are left?", False),
        ("볼 밸브의 최대 압력은?", False),
        ("Who supplies valves?", False),
    ],
)
def test_one_searched_row_does_not_answer_for_all(desk, question, declined):
    desk.add("parts.csv", kept_tables.KEPT["parts.csv"][0])
    rows = desk.library.document_passages("parts.csv")
    assert bool(why_not_from_rows(question, rows, rows[0])) == declined


def test_an_item_of_a_cell_is_a_value_and_wins_over_part_of_a_name(desk):
    towns = ["Austin, Texas", "Waco, Texas", "Reno, Nevada", "Plano, Texas", "Tyler, Texas", "Allen, Texas"]
    towns += ["Austin, Texas", "Waco, Texas", "Reno, Nevada", "Austin, Texas"]
    names = ["Oak", "Ash", "Texas Tools", "Yew", "Elm", "Fir", "Box", "Bay", "Fig", "Lime"]
    desk.add("shops.csv", "Shop;Place\n" + "".join(f"{a};{b}\n" for a, b in zip(names, towns, strict=True)))
    assert states(desk.ask("How many shops are in Texas?"), 8)
    assert states(desk.ask("How many shops are in Reno?"), 2)


def test_a_column_after_a_name_is_what_is_asked_for(desk):
    desk.add("courses.csv", "Course,Prerequisite\nAlgebra,Counting\nCalculus,Algebra\nTopology,Calculus\n")
    assert desk.ask("Algebra prerequisite").response.startswith("Prerequisite: Counting — Algebra")


FIRMS = """Name,Trade,Turnover
Alder Bakeries,Craft Bakeries,40
Birch Bakeries,Craft Bakeries,30
Crumb House,Craft Bakeries,
Dune Rentals,Hire Companies and Other Lenders,20
Elm Works,Steel,90
"""


def test_a_shared_word_means_the_category_and_a_passing_word_means_nothing(real_desk):
    real_desk.add("firms.csv", FIRMS)
    assert "Crumb House" in real_desk.ask("list the bakeries").response
    assert "Elm Works" in real_desk.ask("which company has the highest turnover").response


def test_an_empty_cell_is_no_answer(real_desk):
    real_desk.add("firms.csv", FIRMS)
    outcome = real_desk.ask("Crumb House turnover")
    assert outcome.citations == [] and "empty" in outcome.response
