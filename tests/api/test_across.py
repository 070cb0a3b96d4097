from pipeline.api import mcp_server
from tests.api.test_mcp import call, talk
from tests.graph.world import GATE


def test_a_grid_is_asked_corrected_downloaded_and_deleted(client, sent):
    grid = client.post("/api/grids", json={"questions": [GATE], "documents": ["gate.txt", "manual.txt"]}).json()
    found, missed = (row["cells"][0] for row in grid["rows"])
    assert "4417" in found["citations"][0]["quote"] and missed["answer"] is None and missed["closest"]
    path, correction = f"/api/grids/{grid['id']}", {"document": "manual.txt", "question": GATE, "answer": "none"}
    assert client.put(f"{path}/cell", json=correction).json()["rows"][1]["cells"][0]["remark"] == "Corrected by hand"
    assert client.put(f"{path}/cell", json=correction | {"document": "휴가.txt"}).status_code == 404
    assert [client.post(f"{path}/{act}").json()["due"] for act in ("stop", "fill")] == [0, 0]
    assert client.get(f"{path}/xlsx").content.startswith(b"PK")
    assert client.get("/api/grids").json()["grids"][0]["questions"] == [GATE]
    assert (client.delete(path).status_code, client.get(path).status_code) == (204, 404)
    assert client.post("/api/grids", json={"questions": []}).status_code == 400
    (mentions,) = client.post("/api/find", json={"query": "kettles"}).json()["documents"]
    assert (mentions["document"], mentions["count"], sent()) == ("manual.txt", 2, [])


def test_the_tools_give_a_grid_and_mentions_a_page_at_a_time(session, monkeypatch):
    monkeypatch.setattr(mcp_server, "PAGE_CELLS", 2)

    async def conversation(client):
        first = await call(client, "grid", questions=[GATE])
        rest = await call(client, "grid", questions=[GATE], offset=first["next_offset"])
        assert "4417" in first["rows"][0]["cells"][0]["answer"] and len(first["rows"] + rest["rows"]) == 3
        assert (await call(client, "find", query="휴가"))["documents"][0]["document"] == "휴가.txt"

    talk(mcp_server.build_server(session, "http://app"), conversation)
    assert len(session.grids.all()) == 1
