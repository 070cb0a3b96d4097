import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import httpx
import pytest

from pipeline.api.http.bodies import MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from tests.graph.world import GATE, LOCAL, WEB, until
from tests.ui.chat_page import beside
from tests.ui.running_app import ROOT


def ask(client, query, **options):
    response = client.post("/api/ask", json={"query": query, **options})
    assert response.status_code == 200, response.text
    return response.json()


def upload(client, name, text, **fields):
    return client.post("/api/documents", files={"file": (name, text.encode())}, data=fields)


def events(response):
    name = None
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def refusal(response):
    return response.status_code, response.json()["error"]["message"]


def test_an_answer_has_its_citations_steps_and_a_stored_run(app, client):
    answer = ask(client, LOCAL)
    assert (answer["route"], answer["status"]) == ("local", "done")
    assert answer["citations"][0]["source"] == "manual.txt"
    assert answer["citations"][0]["quote"] in answer["response"]
    assert [step["update"]["success_flag"] for step in answer["steps"] if step["node"] == "grade"] == [1]
    assert answer["trace"].startswith(f"{app.url}/?chat=")
    stored = client.get(f"/api/runs/{answer['id']}").json()
    assert stored | {"seconds": 0} == answer | {"seconds": 0}

    history = [{"role": "user", "content": LOCAL}, {"role": "assistant", "content": answer["response"]}]
    assert ask(client, "Are you sure?", history=history)["citations"][0]["source"] == "manual.txt"
    assert ask(client, LOCAL, documents=["gate.txt"])["route"] == "none"


def test_each_update_arrives_while_the_run_is_still_going(app, client):
    with client.stream("POST", "/api/ask", json={"query": GATE, "stream": True}, timeout=20) as warm:
        assert [name for name, _ in events(warm)][-1] == "answer"
    (app.folder / "hold").touch()
    with client.stream("POST", "/api/ask", json={"query": LOCAL, "stream": True}) as response:
        arriving = events(response)
        try:
            early = [next(arriving), next(arriving)]
        finally:
            (app.folder / "hold").unlink()
        (_, run), *steps, (last, answer) = [*early, *arriving]
    assert (last, answer["id"], answer["route"]) == ("answer", run["id"], "local")
    assert steps == [("step", step) for step in answer["steps"]]


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_stops_its_run(app, client, stream):
    query = f"{LOCAL} {stream}"
    with beside(app) as owner, app.held():
        connection = HTTPConnection("127.0.0.1", app.port)
        headers = {"Authorization": f"Bearer {app.token}", "Content-Type": "application/json"}
        connection.request("POST", "/api/ask", json.dumps({"query": query, "stream": stream}), headers)
        (chat,) = until(lambda: [each for each in owner.chats.recent(of_programs=True) if each.title == query])
        until(lambda: owner.chats.turns(chat.id)[0].node == "search_local")
        assert client.get("/api/documents").status_code == 200  # the server is not held up meanwhile
        connection.close()
        until(lambda: owner.chats.turns(chat.id)[0].status == "stopped")


def test_the_web_is_used_only_with_permission(client, sent, web_mode):
    assert ask(client, WEB)["route"] == "none"
    skipped, allowed, overtaken = (ask(client, WEB, pause=True) for _ in range(3))
    assert (allowed["status"], allowed["pause"]["query"]) == ("paused", WEB)
    assert client.post(f"/api/runs/{skipped['id']}/web", json={"send": False}).json()["route"] == "none"
    assert ask(client, WEB, pause=True, documents_only=True)["status"] == "done"
    with web_mode("off"):
        assert ask(client, WEB, pause=True)["status"] == "done"
        assert client.post(f"/api/runs/{overtaken['id']}/web", json={"send": True}).json()["route"] == "none"
        assert refusal(client.post("/api/ask", json={"query": WEB, "web": "auto"}))[0] == 400
    assert sent() == []

    decision = {"send": True, "query": "sea otters eat", "stream": True}
    with client.stream("POST", f"/api/runs/{allowed['id']}/web", json=decision) as response:
        _, *steps, (_, answer) = events(response)
    assert "search_web" in [step["node"] for _, step in steps]
    assert answer["route"] == "web"
    assert refusal(client.post(f"/api/runs/{allowed['id']}/web", json=decision))[0] == 409
    assert sent() == ["sea otters eat"]


def test_a_collection_that_never_uses_the_web_holds_in_every_mode(app, client, sent, web_mode):
    upload(client, "plan.txt", "The merger closes in May.", collection="Secret")
    with beside(app) as owner, web_mode("auto"):
        owner.library.set_never_web("Secret", True)
        assert "never use the web" in ask(client, WEB, collections=["Secret"], pause=True)["response"]
        assert sent() == []
        client.delete("/api/documents", params={"name": "plan.txt"})
        assert ask(client, WEB)["route"] == "web"


def test_a_document_is_added_found_replaced_and_erased(client):
    name, query = "모임/../ferry.txt", "When does the island ferry leave?"
    assert upload(client, name, "The island ferry leaves at noon.", trust="high").json() == {
        "results": [{"name": name, "status": "added", "message": ""}]
    }
    listed = {each["name"]: each for each in client.get("/api/documents").json()["documents"]}
    assert listed[name]["trust"] == "high"
    (found,) = client.post("/api/search", json={"query": query, "k": 1}).json()["passages"]
    assert (found["source"], found["text"]) == (name, "The island ferry leaves at noon.")

    assert upload(client, name, "The island ferry leaves at dusk.").status_code == 422
    assert "noon" in client.get("/api/documents/text", params={"name": name}).json()["text"]
    assert upload(client, name, "The island ferry leaves at dusk.", if_exists="replace").status_code == 200
    answer = ask(client, query)
    assert "dusk" in answer["response"]

    assert client.delete("/api/documents", params={"name": name}).json()["answers_that_quoted_it"] == 1
    assert "dusk" not in client.get(f"/api/runs/{answer['id']}").text
    assert client.delete("/api/documents", params={"name": name}).status_code == 404


def test_an_upload_that_is_cut_off_adds_nothing(client):
    files = [("file", (name, f"The text of {name}.".encode())) for name in ("whole.txt", "cut.txt")]
    form = client.build_request("POST", "/api/documents", files=files)
    body, headers = form.read().partition(b"of cut.txt")[0], {"Content-Type": form.headers["Content-Type"]}
    status, message = refusal(client.post("/api/documents", content=body, headers=headers))
    assert status == 400 and "cut off" in message
    assert "whole.txt" not in client.get("/api/documents").text


def test_a_bad_file_fails_alone(client):
    files = [("file", ("broken.pdf", b"%PDF-1.7 and no more")), ("file", ("tea.txt", b"Tea is served at four."))]
    response = client.post("/api/documents", files=files, data={"wait": "false"})
    assert [each["status"] for each in response.json()["results"]] == ["failed", "added"]
    assert response.status_code == 422 and refusal(response)[1].startswith("broken.pdf: ")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("POST", "/api/ask", {"json": {"query": " "}}, 400, "empty"),
        ("POST", "/api/ask", {"json": {"query": "why " * 2000, "stream": True}}, 400, "too long"),
        ("POST", "/api/ask", {"json": {"query": "Why?", "history": [{"role": "x"}]}}, 400, "history.0.role"),
        ("POST", "/api/ask", {"json": {"query": "Why?", "documents": ["nope"]}}, 404, "nope"),
        ("POST", "/api/ask", {"json": {"query": "Why?", "documents": []}}, 400, "selects nothing"),
        ("POST", "/api/find", {"json": {"query": "Why?", "collections": []}}, 400, "selects nothing"),
        ("POST", "/api/ask", {"json": []}, 400, "body"),
        ("POST", "/api/ask", {"data": {"query": "Why?"}}, 400, "must be JSON"),
        ("POST", "/api/ask", {"content": "{", "headers": {"Content-Type": "application/json"}}, 400, "must be JSON"),
        ("POST", "/api/search", {"json": {"query": "Why?", "k": 0}}, 400, "whole number"),
        ("POST", "/api/documents", {"data": {"file": "notes.txt"}}, 400, "file"),
        ("POST", "/api/documents", {"files": {"file": b"x"}, "data": {"date": "May"}}, 400, "not a date"),
        ("POST", "/api/documents", {"files": {"file": b"x"}, "data": {"colection": "x"}}, 400, "colection"),
        ("GET", "/api/runs/999999", {}, 404, "no such run"),
        ("GET", f"/api/runs/{2**70}", {}, 400, "run_id"),
        ("GET", "/api/ask", {}, 405, "Not Allowed"),
        ("GET", "/api", {}, 404, "Not Found"),
        ("GET", "/v1/nothing", {}, 404, "Not Found"),
    ],
)
def test_an_error_is_json_that_names_the_fault(client, method, path, body, status, words):
    got, message = refusal(client.request(method, path, **body))
    assert got == status and words in message


def test_half_a_surrogate_pair_breaks_nothing(client):
    body = {"query": f"{LOCAL} \ud83d", "history": [{"role": "user", "content": "Hi \ud83d"}]}
    response = client.post("/api/ask", content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.json()["route"] == "local"


@pytest.mark.parametrize(
    ("path", "declared"), [("/api/documents", MAX_UPLOAD_BYTES + 1), ("/v1/chat/completions", None)]
)
def test_a_body_over_the_limit_is_refused_before_it_has_all_arrived(app, path, declared):
    connection = HTTPConnection("127.0.0.1", app.port, timeout=30)
    length = {"Content-Length": declared} if declared else {"Transfer-Encoding": "chunked"}
    headers = {"Authorization": f"Bearer {app.token}", "Content-Type": "multipart/form-data; boundary=x", **length}
    connection.request("POST", path, headers=headers)
    if not declared:
        connection.send(b"%x\r\n%s\r\n" % (MAX_JSON_BYTES + 1, b" " * (MAX_JSON_BYTES + 1)))
    response = connection.getresponse()
    assert response.status == 413 and "2 MB" in json.load(response)["error"]["message"]
    connection.close()


def test_every_route_is_described_and_needs_the_token(app, client):
    paths = client.get("/api/openapi.json").json()["paths"]
    assert {"/api/ask", "/api/search", "/api/documents", "/v1/chat/completions"} <= paths.keys()
    assert "multipart/form-data" in paths["/api/documents"]["post"]["requestBody"]["content"]
    with httpx.Client(base_url=app.url, trust_env=False) as stranger:
        refusals = {refusal(stranger.request(method, path))[0] for path in paths for method in paths[path]}
    assert refusals == {401}


def test_twenty_questions_at_once_each_get_their_own_answer(client):
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda query: ask(client, query), [LOCAL, GATE] * 10))
    assert [each["citations"][0]["source"] for each in answers] == ["manual.txt", "gate.txt"] * 10


def test_neither_the_commands_nor_the_routes_import_a_server_library_until_it_is_used():
    code = (
        "import sys; from pipeline.cli import entry; from pipeline.api import mount; entry._parser();"
        "mount.routes(print); print({'fastapi', 'mcp'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_an_upload_may_name_its_encoding(client):
    file = {"file": ("ru.txt", "Гарантия два года.".encode("cp1251"))}
    assert refusal(client.post("/api/documents", files=file, data={"encoding": "russian"}))[0] == 400
    [result] = client.post("/api/documents", files=file, data={"encoding": "cp1251"}).json()["results"]
    assert result["message"].startswith("Read as Windows-1251")
    assert client.get("/api/documents/text", params={"name": "ru.txt"}).json()["text"] == "Гарантия два года."
    client.delete("/api/documents", params={"name": "ru.txt"})


def test_a_page_is_added_by_its_address_and_fetched_again(client, shared_web):
    def fetch(url, **more):
        return client.post("/api/documents/from-url", json={"url": url, **more})

    url = shared_web.page_url("Otters")
    assert [refusal(each)[0] for each in (fetch("file:///notes.txt"), fetch(url, colection="HR"))] == [400, 400]
    assert fetch(f"{shared_web.url}/nothing").status_code == 422
    results = [fetch(url, collection="Sea").json()["results"][0] for _ in range(2)]
    assert [each["status"] for each in results] == ["added", "unchanged"]
    assert ask(client, WEB, collections=["Sea"])["citations"][0]["url"] == url
    client.delete("/api/documents", params={"name": results[0]["name"]})
