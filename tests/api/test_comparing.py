from pipeline.api import mcp_server
from tests.api.test_mcp import call, talk
from tests.comparing.leases import NEW, OLD
from tests.graph.world import DOCUMENTS, add
from tests.readers.test_pdf_figures import report


def test_http_compares_with_a_file_that_it_does_not_keep(client):
    file = {"file": ("manual.txt", DOCUMENTS["manual.txt"].replace("24", "12").encode())}
    (change,) = client.post("/api/compare", data={"old": "manual.txt"}, files=file).json()["changes"]
    assert (change["new"], change["concerns"]) == ("The kettle warranty lasts 12 months.", ["amount"])
    assert client.post("/api/compare", data={"old": "manual.txt", "format": "docx"}, files=file).content[:2] == b"PK"
    assert "24 months" in client.get("/api/documents/text?name=manual.txt").json()["text"]
    for new, status, why in [("gate.txt", 400, "in common"), ("nope.txt", 404, "nope.txt")]:
        refused = client.get("/api/compare", params={"old": "manual.txt", "new": new})
        assert refused.status_code == status and why in refused.json()["error"]["message"]


def test_mcp_gives_the_changes_a_part_at_a_time(session, monkeypatch):
    monkeypatch.setattr(mcp_server, "PAGE_CHANGES", 4)
    add(session, "old.md", OLD)
    add(session, "new.md", NEW)

    async def conversation(client):
        first = await call(client, "compare", old="old.md", new="new.md")
        rest = await call(client, "compare", old="old.md", new="new.md", offset=first["next_offset"])
        assert (first["total"], rest["next_offset"]) == (6, None)
        assert [each["kind"] for each in rest["changes"]] == ["removed", "added"]

    talk(mcp_server.build_server(session, "http://app"), conversation)


def test_http_gives_a_figure_as_a_picture(client):
    client.post("/api/documents", files={"file": ("fan.pdf", report())})
    try:
        assert client.get("/api/figure?query=table 3&document=fan.pdf").content.startswith(b"\x89PNG")
        assert client.get("/api/figure?query=table 1").status_code == 404
    finally:
        client.delete("/api/documents?name=fan.pdf")
