"""SearXNG's protocol against a real server: its predecessor searx, whose one engine is a SQLite table."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from pipeline.notes import say
from pipeline.web.errors import Failure
from pipeline.web.fallback import Web
from tests.web.loopback import LoopbackWeb

pytestmark = pytest.mark.server

EXAMPLE_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")
PAGES = {"Kelp": "Kelp grows fast.\n\nIt can add 45 cm in a day.", "다시마": "다시마는 갈조류이다.\n\n국물을 낸다."}


@pytest.fixture(scope="module")
def site():
    with LoopbackWeb(PAGES) as running:
        yield running


@pytest.fixture(scope="module")
def searx(tmp_path_factory, site):
    if not (shutil.which("searx-run") and EXAMPLE_SETTINGS.exists()):
        pytest.skip("searx is missing: install Debian's searx package")
    folder = tmp_path_factory.mktemp("searx")
    with closing(sqlite3.connect(folder / "index.db")) as index, index:
        index.execute("CREATE TABLE pages (url, title, content)")
        rows = [(site.page_url(title), title, text.split("\n")[0]) for title, text in PAGES.items()]
        index.executemany("INSERT INTO pages VALUES (?, ?, ?)", rows)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    engine = {
        "name": "pages",
        "shortcut": "p",
        "engine": "sqlite",
        "categories": "general",
        "database": str(folder / "index.db"),
        "result_template": "default.html",
        "timeout": 8,
        # Malformed JSON makes SQLite raise, which lets a test break the engine with one word.
        "query_str": "SELECT * FROM pages WHERE json(iif(:query = 'crash', '{', '1')) AND instr(:query, title)",
    }
    configuration = yaml.safe_load(EXAMPLE_SETTINGS.read_text(encoding="utf-8")) | {"engines": [engine]}
    configuration["server"] |= {"bind_address": "127.0.0.1", "port": port, "secret_key": "only for this test"}
    (folder / "settings.yml").write_text(json.dumps(configuration), encoding="utf-8")
    environment = os.environ | {"SEARX_SETTINGS_PATH": str(folder / "settings.yml")}
    with subprocess.Popen(["searx-run"], cwd=folder, env=environment) as process:
        try:
            wait_until_listening(port, process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def wait_until_listening(port, process):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    pytest.fail("searx did not start")


@pytest.fixture
def web(site, searx, settings):
    return Web(replace(site.settings(settings), searxng_url=searx))


@pytest.mark.parametrize(
    ("query", "title"), [("How fast does Kelp grow?", "Kelp"), ("다시마는 어디에 쓰나요?", "다시마")]
)
def test_a_real_server_leads_to_the_whole_page(web, site, query, title):
    [page] = web.search(query).pages
    assert (page.url, page.text) == (site.page_url(title), f"{title}\n\n{PAGES[title]}")


def test_finding_nothing_is_told_apart_from_a_broken_engine(web):
    assert web.search("granite").failures == [Failure.NO_RESULTS]
    assert say(web.search("crash").problem) == "SearXNG (pages) failed."
