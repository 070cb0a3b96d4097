"""Plans as a language model would write them."""

import pytest

from pipeline.tables import NotInTable, answer_from_plans, describe_tables
from tests.tables.conftest import states
from tests.tables.sample_tables import FILES, SALES
from tests.tables.table_cases import cells, top_group


@pytest.fixture
def run(desk):
    desk.add("sales.csv", FILES["sales.csv"])
    number = desk.library.tables()[0].id
    return lambda scope=None, **plan: answer_from_plans([{"table": number} | plan], "?", desk.library, scope)


def test_the_description_gives_the_number_the_columns_and_every_category(desk):
    assert describe_tables("revenue in the north", "", [], desk.library, None) == []
    desk.add("sales.csv", FILES["sales.csv"])
    [(description, row)] = describe_tables("revenue in the north", "", [], desk.library, None)
    lines = description.splitlines()
    assert row["source"] == "sales.csv"
    assert lines[0] == f"Table number {desk.library.tables()[0].id}: sales.csv, 48 rows"
    assert lines[1] == "- Region (text): North | South | East | West"
    assert lines[5].startswith("- Revenue (numbers): $")


def test_a_plan_is_computed_and_cited(run):
    where = [{"column": "Region", "values": ["north"]}, {"column": "Units", "relation": ">", "values": [40]}]
    outcome = run(operation="sum", columns=["Revenue"], where=where)
    assert states(outcome, sum(cells(SALES, "Revenue", lambda row: row["Units"] > 40, Region="North")))
    assert all(each["quote"] in each["passage"]["text"] for each in outcome.citations)
    ranked = run(operation="sum", columns=["Units"], group="Product", order="highest", limit=1)
    assert states(ranked, top_group(SALES, "Product", "Units"))


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ({"operation": "drop"}, "not a plan"),
        ({"sql": "SELECT 1"}, "not a plan"),
        ({"limit": 0}, "not a plan"),
        ({"table": 999}, "no table 999"),
        ({"scope": {"documents": ["other.csv"]}}, "no table"),
        ({"columns": ["Profit"]}, "no column 'Profit'"),
        ({"operation": "sum", "columns": ["Region"]}, "needs a column of amounts"),
        ({"operation": "average"}, "needs a column of amounts"),
        ({"columns": ["Region"], "order": "highest"}, "numbers or dates"),
        ({"where": [{"column": "Region", "values": ["Mars"]}]}, "fits nothing"),
        ({"where": [{"column": "Region", "relation": ">", "values": ["North"]}]}, "fits nothing"),
        ({"where": [{"column": "Units", "relation": ">", "values": ["many"]}]}, "fits nothing"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused_with_a_reason(run, plan, reason):
    with pytest.raises(NotInTable, match=reason):
        run(**plan)


def test_an_expired_table_is_not_computed_from(desk, run):
    desk.library.edit(["sales.csv"], {"valid_until": "2001-01-01"})
    assert "expired on 2001-01-01" in run(operation="count").response


def test_a_bare_number_gets_its_columns_unit_and_an_empty_cell_is_no_answer(desk):
    desk.add("crates.csv", "Crate,Weight (kg),Price (old)\nAsh,12.5,3\nElm,,4\nOak,7,9\n")

    def show(crate, column):
        plan = {"columns": ["Crate", column], "where": [{"column": "Crate", "values": [crate]}]}
        return answer_from_plans([plan | {"table": desk.library.tables()[0].id}], "?", desk.library, None)

    assert show("Ash", "Weight (kg)").response.startswith("Weight (kg): 12.5 kg — Ash")
    assert show("Ash", "Price (old)").response.startswith("Price (old): 3 — Ash")
    assert show("Elm", "Weight (kg)").citations == []
