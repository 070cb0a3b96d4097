"""First downloads, from a stand-in hub that stalls."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

import pipeline
from pipeline.models import downloads
from pipeline.models.specs import SIFTER

PREPARE = """
from pathlib import Path
from pipeline.models.preparation import PreparedModel
from pipeline.models.specs import SIFTER
PreparedModel(SIFTER, Path("cache")).manifest
"""


class Stalling(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        self.send_response(200 if self.path.endswith("/config.json") else 404)
        for name, value in {"X-Repo-Commit": SIFTER.revision, "ETag": '"abc"', "Content-Length": 9999}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        if not self.path.endswith("/config.json"):
            self.send_error(404)
            return
        self.do_HEAD()
        self.server.begun.set()
        self.rfile.read(1)  # until the client has gone
        self.server.ended.set()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Stalling) as server:
        server.paths, server.begun, server.ended = [], threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def partial(hub_cache, name, file):
    path = hub_cache / f"models--{name.replace('/', '--')}" / "blobs" / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(1_000_000))
    return path


def test_a_download_is_pinned_and_a_killed_app_leaves_no_process_and_no_partial_file(hub, tmp_path):
    earlier = partial(tmp_path / "hub", SIFTER.name, "old.1234.incomplete")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "PYTHONPATH": str(Path(pipeline.__file__).parents[1]),
    }
    with subprocess.Popen([sys.executable, "-c", PREPARE], env=environment) as app:
        begun = hub.begun.wait(120)
        under_way = list(tmp_path.rglob("*.incomplete"))
        app.kill()
    assert begun and hub.ended.wait(60)
    assert len(under_way) == 1 and earlier not in under_way
    assert [*tmp_path.rglob("*.incomplete"), *tmp_path.rglob("*.draft*")] == []
    assert all(f"/resolve/{SIFTER.revision}/" in path for path in hub.paths)


def test_a_file_that_another_program_is_downloading_stays_and_counts(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    partial(tmp_path, "a/model", "live.1234.incomplete")
    partial(tmp_path, "a/model", "dead.1234.incomplete")
    with FileLock(tmp_path / ".locks" / "models--a--model" / "live.lock"):
        downloads.remove_abandoned("a/model")
        assert downloads.megabytes_so_far("a/model") == 1
    downloads.remove_abandoned("a/model")
    assert downloads.megabytes_so_far("a/model") is None
