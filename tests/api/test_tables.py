"""HTTP and MCP take and give the same plan."""

import pytest

from pipeline.api import mcp_server
from tests.api.test_mcp import call, talk
from tests.graph.world import add

FEES = "Payee,Team,Amount\nOak,North,100\nAsh,South,57\nYew,North,20\n"
NORTH = {"operation": "sum", "columns": ["Amount"], "where": [{"column": "Team", "values": ["North"]}]}


@pytest.fixture
def plan(client):
    assert client.post("/api/documents", files=[("file", ("fees.csv", FEES.encode()))]).status_code == 200
    (table,) = client.get("/api/tables", params={"document": "fees.csv"}).json()
    assert (table["columns"], table["rows"]) == (["Payee", "Team", "Amount"], 3)
    yield {"table": table["table"]} | NORTH
    assert client.delete("/api/documents", params={"name": "fees.csv"}).is_success


def test_a_given_plan_is_computed_given_back_and_has_its_rows(client, plan):
    answer = client.post("/api/ask", json={"query": "North?", "plans": [plan]}).json()
    assert (answer["route"], answer["value"], answer["plans"]) == ("local", "120", [plan])
    rows = client.post("/api/tables/rows", json=plan)
    assert rows.content.decode("utf-8-sig").split() == ["Payee,Team,Amount", "Oak,North,100", "Yew,North,20"]


def test_a_plan_that_does_not_fit_or_is_out_of_scope_is_refused_with_its_reason(client, plan):
    for sent, reason in (
        ({"plans": [plan | {"columns": ["Profit"]}]}, "no column “Profit”"),
        ({"plans": [plan | {"operation": "drop"}]}, "operation"),
        ({"plans": [plan], "documents": ["manual.txt"]}, "There is no table"),
    ):
        refusal = client.post("/api/ask", json={"query": "North?"} | sent)
        assert refusal.is_client_error and reason in refusal.json()["error"]["message"]


def test_mcp_takes_the_same_plan(session):
    add(session, "fees.csv", FEES)

    async def conversation(client):
        (table,) = (await call(client, "list_tables", document="fees.csv"))["tables"]
        answer = await call(client, "ask", query="North?", plans=[{"table": table["table"]} | NORTH])
        assert answer["value"] == "120"
        assert (await call(client, "ask", query="Again?", plans=answer["plans"]))["value"] == "120"

    talk(mcp_server.build_server(session, "http://app"), conversation)
