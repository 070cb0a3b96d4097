"""Plans as a language model, a program or the page would write them."""

import random

import pytest

from pipeline.tables.answering import as_csv
from pipeline.tables.prompting import describe_tables
from tests.fakes import FakeModels
from tests.tables.conftest import desk_of, states, where
from tests.tables.sample_tables import FILES, SALES
from tests.tables.table_cases import cells, top_group

JOBS = """Job,Team,Started,Ended,Budget,Spent
Roof,North,2024-01-10,2024-02-09,"$1,000",$900
Drain,South,2024-02-20,2024-02-21,$400,$450
Fence,North,2024-02-25,2024-04-01,$250,$300
Gate,North,2024-07-02,2024-07-09,$150,$100
"""
GRADES = "등 급,세부등급,점 수,평 점\n,A+,100∼97,4.5\nA,A0,96∼94,4.3\n,A-,93∼90,4.0\n,B+,89∼87,3.5\nB,B0,86∼84,3.3\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with desk_of(tmp_path_factory.mktemp("sales"), FakeModels(), {"sales.csv": FILES["sales.csv"]}) as desk:
        yield desk.run


def test_the_description_gives_the_number_the_columns_and_every_category(desk):
    assert describe_tables("revenue in the north", [], desk.library, None) == []
    desk.add("sales.csv", FILES["sales.csv"])
    [(description, row)] = describe_tables("revenue in the north", [], desk.library, None)
    lines = description.splitlines()
    assert row["source"] == "sales.csv"
    assert lines[0] == f"Table number {desk.library.tables()[0].id}: sales.csv, 48 rows"
    assert lines[1] == "- Region (text): North | South | East | West"
    assert lines[5].startswith("- Revenue (numbers): $")


def test_a_plan_is_computed_and_cited(run):
    outcome = run(
        operation="sum", columns=["Revenue"], where=[where("Region", "north"), where("Units", 40, relation=">")]
    )
    assert outcome.value == f"${sum(cells(SALES, 'Revenue', lambda row: row['Units'] > 40, Region='North')):,.2f}"
    assert all(each["quote"] in each["passage"]["text"] for each in outcome.citations)
    ranked = run(operation="sum", columns=["Units"], group="Product", order="highest", limit=1)
    assert states(ranked.value, top_group(SALES, "Product", "Units"))


@pytest.mark.parametrize(
    ("plan", "value"),
    [
        (
            {"operation": "share", "where": [where("Spent", 200, relation=">")], "within": [where("Team", "North")]},
            "66.7% (2 / 3)",
        ),
        (
            {"columns": ["Budget", "Spent"], "where": [where("Job", "Roof")], "compare": "difference"},
            "$100 (Budget: $1,000; Spent: $900, which is -10.0%)",
        ),
        (
            {"operation": "count", "where": [where("Started", "2024-02", "2024-01")], "compare": "ratio"},
            "2 (200.0%) (2024-02: 2; 2024-01: 1)",
        ),
        (
            {"columns": ["Started", "Ended"], "where": [where("Job", "Roof")], "compare": "difference"},
            "30 days (Started: 2024-01-10; Ended: 2024-02-09)",
        ),
        ({"where": [{"column": "Spent", "relation": ">", "other": "Budget"}]}, "Matching rows (2): Drain; Fence"),
        ({"columns": ["Team"], "where": [where("Job", "Roof")], "step": 1}, "South — Drain"),
        ({"where": [where("Team", "North")], "order": "last", "limit": 1}, "Gate"),
        ({"operation": "sum", "columns": ["Spent"], "order": "highest", "limit": 2}, "$1,350"),
        ({"operation": "count", "where": [where("Started", "2024-02-21..2024-07-02")]}, "2"),
        (
            {"operation": "sum", "columns": ["Spent"], "group": "Started", "per": "quarter"},
            "2024-Q1: $1,650; 2024-Q3: $100",
        ),
    ],
)
def test_what_a_plan_can_say(desk, plan, value):
    desk.add("jobs.csv", JOBS)
    assert desk.run(**plan).value == value


@pytest.mark.parametrize(
    ("columns", "line"),
    [
        (["등 급"], "등 급: B+, 89∼87 [1]"),
        (["평 점"], "평 점: 3.5 — B+, 89∼87 [1]"),
        (["등 급", "세부등급", "점 수", "평 점"], "B+: 점 수 89∼87, 평 점 3.5 [1]"),
    ],
)
def test_a_mark_on_a_table_of_ranges_gets_one_readable_line(desk, columns, line):
    desk.add("grades.csv", GRADES)
    assert desk.run(columns=columns, where=[where("점 수", 88)]).response.splitlines()[0] == line


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ({"operation": "drop"}, "not a plan"),
        ({"sql": "SELECT 1"}, "not a plan"),
        ({"limit": 0}, "not a plan"),
        ({"table": 999}, "no table 999"),
        ({"scope": {"documents": ["other.csv"]}}, "no table"),
        ({"columns": ["Profit"]}, "no column “Profit”"),
        ({"operation": "sum", "columns": ["Region"]}, "needs a column of amounts"),
        ({"operation": "average"}, "needs a column of amounts"),
        ({"columns": ["Region"], "order": "highest"}, "numbers or dates"),
        ({"where": [where("Region", "Mars")]}, "fits nothing"),
        ({"where": [where("Region")]}, "fits nothing"),
        ({"where": [where("Region", "North", relation=">")]}, "fits nothing"),
        ({"where": [where("Units", "many", relation=">")]}, "fits nothing"),
        ({"where": [{"column": "Units", "relation": ">", "other": "Region"}]}, "fits nothing"),
        ({"operation": "count", "compare": "ratio"}, "A comparison needs"),
        ({"columns": ["Units"], "where": [where("Region", "North", "South")], "compare": "ratio"}, "not one cell"),
        ({"operation": "count", "within": [where("Region", "North")]}, "Only a share"),
        ({"operation": "count", "group": "Region", "per": "month"}, "Only dates"),
        ({"step": 1}, "needs a filter"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused_with_a_reason(run, plan, reason):
    outcome = run(**plan)
    assert reason in outcome.response
    assert (outcome.citations, outcome.value) == ([], "")


def test_any_plan_of_the_right_form_gives_a_result_or_a_reason(desk):
    desk.add("jobs.csv", JOBS)
    pick, names, given = random.Random(0), JOBS.splitlines()[0].split(","), 0
    values = ["North", "South", "Roof", "Gate", "", "0", "400", "2024-02", "March", "2024..2025", "9" * 40]

    def conditions():
        relation = pick.choice(["=", "=", "!=", ">", "<=", "contains"])
        compared = pick.choice(
            [{"other": pick.choice(names)}, *[{"values": pick.sample(values, pick.randint(1, 2))}] * 5]
        )
        return [{"column": pick.choice(names), "relation": relation} | compared]

    for _ in range(4000):
        fields = {
            "operation": pick.choice(["show", "count", "sum", "average", "median", "share"]),
            "where": conditions(),
            "within": conditions(),
            "group": pick.choice(names),
            "per": "month",
            "order": pick.choice(["highest", "lowest", "first", "last"]),
            "limit": 2,
            "step": pick.choice([1, -1]),
            "compare": pick.choice(["difference", "ratio"]),
        }
        plan = {name: fields[name] for name in pick.sample(sorted(fields), pick.randint(1, 4))}
        outcome = desk.run(columns=pick.sample(names, pick.randint(0, 2)), **plan)
        assert outcome.response and bool(outcome.citations) == bool(outcome.value), plan
        given += bool(outcome.value)
    assert given > 300


def test_an_expired_table_is_not_computed_from(desk):
    desk.add("sales.csv", FILES["sales.csv"])
    desk.library.edit(["sales.csv"], {"valid_until": "2001-01-01"})
    assert "expired on 2001-01-01" in desk.run(operation="count").response


def test_a_cell_is_shown_with_its_unit_and_its_commas_and_an_empty_one_is_no_answer(desk):
    desk.add("crates.csv", "Crate,Weight (kg),Worth,Serial no\nAsh,12.5,5200733011968,90000001\nElm,,4,90000002\n")

    def show(crate, column):
        return desk.run(columns=[column], where=[where("Crate", crate)])

    assert show("Ash", "Weight (kg)").response.startswith("Weight (kg): 12.5 kg — Ash")
    assert show("Ash", "Worth").value.startswith("5,200,733,011,968")
    assert show("Ash", "Serial no").value.startswith("90000001")
    assert show("Elm", "Weight (kg)").citations == []


def test_the_rows_behind_a_figure_are_a_csv_in_which_text_stays_text(desk):
    desk.add("fees.csv", "Payee,Team,Amount\n=cmd(),North,-5\nAsh,South,7\n@Yew,North,9\nTotal,,11")
    plan = {"table": desk.library.tables()[0].id, "operation": "sum", "columns": ["Amount"]}
    written = as_csv(desk.session.compute(plan | {"where": [where("Team", "North")]})).decode("utf-8-sig")
    assert written.splitlines() == ["Payee,Team,Amount", "'=cmd(),North,-5", "'@Yew,North,9"]
