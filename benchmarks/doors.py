"""The same actions through the page, the command line, HTTP and MCP. A door lacks the methods that it cannot do.

Only what is inside `with self.clock` is timed. A change is timed until the library is fully indexed again.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.driving import chromium, new_session, timed
from benchmarks.question_sets import write_files
from pipeline.access.people import People
from pipeline.library.following.watching import STEP_SECONDS
from pipeline.session import Session
from pipeline.ui.find_page import DOCUMENTS_A_PAGE
from tests.ui.chat_page import button, question_box, replies
from tests.ui.running_app import RunningApp
from tests.web.loopback import LoopbackWeb

Reply = tuple[str, str]  # the route and the response

# Playwright's own waiting looks less and less often, which would show in the times.
_POLL_MILLISECONDS = 20
_SHOWS = "words => document.body.textContent.includes(words)"
_LACKS = "selector => !document.querySelector(selector)"
_HAS_DRAWN = """selector => document.querySelector(selector)
    && document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'"""
_HAS_ENDED = """number => document.querySelectorAll('[class*=st-key-reply_]')[number - 1]
    ?.querySelector('.answer, [data-testid=stForm]')"""


class Clock:
    seconds = 0.0

    def __enter__(self) -> None:
        self._started = time.perf_counter()

    def __exit__(self, *error: object) -> None:
        self.seconds += time.perf_counter() - self._started


@dataclass(frozen=True)
class Bench:
    """`observer` checks and prepares the library, in `folder`/home. `environment` has its GLASSRAG_ variables."""

    folder: Path
    environment: dict[str, str]
    observer: Session
    web: LoopbackWeb


class Door(ExitStack):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.clock = bench, Clock()

    def start(self) -> None:
        pass

    def ask(self, query: str, earlier: str | None = None) -> Reply:
        history = []
        if earlier:
            said = self._answer(earlier, [])["response"]
            history = [{"role": "user", "content": earlier}, {"role": "assistant", "content": said}]
        with self.clock:
            answer = self._answer(query, history)
        return answer["route"], answer["response"]

    def _answer(self, query: str, history: list[dict[str, str]]) -> dict:
        raise NotImplementedError

    def _start_app(self) -> RunningApp:
        return self.enter_context(RunningApp(self.bench.folder, real_models=True, environment=self.bench.environment))

    def _wait_until_indexed(self) -> None:
        while (progress := self.bench.observer.library.index_progress()).stage:
            if progress.problem:
                raise RuntimeError(progress.problem)
            time.sleep(_POLL_MILLISECONDS / 1000)


class CommandLine(Door):
    """Whole commands, from a cold process."""

    def add(self, path: Path) -> None:
        self._timed("add", path)

    def sync(self, folder: Path) -> None:
        self._timed("sync", folder)

    def remove(self, *names: str) -> None:
        self._timed("remove", *names)

    def backup(self, archive: Path) -> None:
        self._timed("backup", archive)

    def find(self, words: str) -> str:
        return self._timed("find", "--json", words)

    def grid(self, question: str) -> str:
        return self._timed("grid", "--json", "--question", question)

    def compare(self, old: str, new: str) -> str:
        return self._timed("compare", "--json", old, new)

    def address(self, url: str) -> None:
        self._timed("add", url)

    def evaluate(self, questions: Path) -> str:
        return self._timed("eval", "--json", questions)

    def _answer(self, query: str, history: list[dict[str, str]]) -> dict:
        batch = self.bench.folder / "question.jsonl"
        batch.write_text(json.dumps({"query": query, "history": history}))
        return self._run(["ask", "--batch", batch] if history else ["ask", "--json", query])[0]

    def _timed(self, *words: str | Path) -> str:
        with self.clock:
            return json.dumps(self._run(words))

    def _run(self, words: Sequence[str | Path]) -> list[dict]:
        return timed([sys.executable, "-m", "pipeline", *words], **self.bench.environment)[1]


class Http(Door):
    def start(self) -> None:
        app = self._start_app()
        headers = {"Authorization": f"Bearer {app.token}"}
        self._client = self.enter_context(httpx.Client(base_url=app.url, headers=headers, timeout=600, trust_env=False))

    def add(self, path: Path, *, wait: bool = True) -> None:
        with self.clock:
            files = {"file": (path.name, path.read_bytes())}
            self._client.post("/api/documents", files=files, data={"wait": wait}).raise_for_status()

    def remove(self, name: str) -> None:
        with self.clock:
            self._client.delete("/api/documents", params={"name": name}).raise_for_status()
            self._wait_until_indexed()

    def find(self, words: str) -> str:
        return self._timed("POST", "/api/find", json={"query": words})

    def grid(self, question: str) -> str:
        return self._timed("POST", "/api/grids", json={"questions": [question]})

    def compare(self, old: str, new: str) -> str:
        return self._timed("GET", "/api/compare", params={"old": old, "new": new})

    def address(self, url: str) -> None:
        self._timed("POST", "/api/documents/from-url", json={"url": url})

    def share(self, collection: str) -> str:
        """From sharing until a new reader has the list of its documents."""
        library, people = self.bench.observer.library, People(self.bench.observer.settings.home)
        people.change(["Reader"])
        reader = people.listed("Reader")
        with self.clock:
            library.share(collection, [reader.id], None)
        return self._timed("GET", "/api/documents", headers={"Authorization": f"Bearer {reader.token()}"})

    def watch(self, folder: Path, files: dict[str, bytes]) -> None:
        """From writing the files, and so with the seconds for which a file must rest."""
        library = self.bench.observer.library
        library.sync(write_files({"first.md": b"An empty folder cannot be followed."}, folder))
        time.sleep(2 * STEP_SECONDS)  # until the app follows it
        with self.clock:
            write_files(files, folder)
            while files.keys() - {Path(each.name).name for each in library.documents()}:
                time.sleep(5 * _POLL_MILLISECONDS / 1000)
            self._wait_until_indexed()

    def _timed(self, method: str, path: str, **options: Any) -> str:
        with self.clock:
            return self._client.request(method, path, **options).raise_for_status().text

    def _answer(self, query: str, history: list[dict[str, str]]) -> dict:
        return self._client.post("/api/ask", json={"query": query, "history": history}).raise_for_status().json()


class Mcp(Door):
    def start(self) -> None:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GLASSRAG_")}
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "pipeline", "mcp"], env=inherited | self.bench.environment
        )
        self._portal = self.enter_context(start_blocking_portal())
        self._client = self.enter_context(self._portal.wrap_async_context_manager(Client(server)))

    def find(self, words: str) -> str:
        return self._timed("find", query=words)

    def grid(self, question: str) -> str:
        return self._timed("grid", questions=[question])

    def compare(self, old: str, new: str) -> str:
        return self._timed("compare", old=old, new=new)

    def _timed(self, tool: str, **arguments: Any) -> str:
        with self.clock:
            return json.dumps(self._call(tool, **arguments))

    def _answer(self, query: str, history: list[dict[str, str]]) -> dict:
        return self._call("ask", query=query, history=history)

    def _call(self, tool: str, **arguments: Any) -> dict:
        result = self._portal.call(self._client.call_tool, tool, arguments)
        if result.is_error:
            raise RuntimeError(result.content)
        return result.structured_content


class Page(Door):
    """In Chromium, from the key or click until the result shows."""

    def start(self) -> None:
        self._url = self._start_app().url
        self._page = new_session(self.enter_context(chromium()), self._url)

    def ask(self, query: str, earlier: str | None = None) -> Reply:
        if self._page.url.rstrip("/") != self._url:
            self._page.goto(self._url)
        if earlier:
            self._send(earlier, 1, Clock())
        self._send(query, 2 if earlier else 1, self.clock)
        reply = replies(self._page).last
        if not reply.locator(".answer").count():
            return "paused", reply.inner_text()
        route = (reply.locator(".origin").get_attribute("class") or "").split()[-1]
        return route, reply.locator(".answer").inner_text()

    def add(self, path: Path, *, wait: bool = True) -> None:
        self._page.goto(self._url)
        question_box(self._page).wait_for()
        self._page.locator(".st-key-trace_graph .t-node").first.wait_for()  # the last thing that the page draws
        with self.clock:
            self._page.locator("input[type=file]").set_input_files(path)
            self._wait_for(_SHOWS, "1 added")
            if wait:
                self._wait_until_indexed()

    def sync(self, folder: Path) -> None:
        is_new = folder.resolve() not in self.bench.observer.library.synced_folders()
        outcome = f"Synced {folder.name}" if is_new else "unchanged, "
        self._submit("Folders", "Folder on this computer", folder, outcome)

    def remove(self, name: str) -> None:
        self._page.goto(f"{self._url}/library")
        self._page.get_by_placeholder("Search names").fill(name)
        self._page.get_by_text("Select all 1", exact=True).click()
        self._page.get_by_text("1 selected").wait_for()
        button(self._page, "Remove").first.click()
        confirm = button(self._page.get_by_role("dialog"), "Remove for good")
        confirm.hover()
        with self.clock:
            confirm.click()
            self._wait_for(_LACKS, "[role=dialog]")
            self._wait_until_indexed()

    def backup(self, archive: Path) -> None:
        self._submit("Backup", "Save as", archive, "Saved to")

    def find(self, words: str) -> str:
        """All the pages of hits. Only the first is timed."""
        self._page.goto(f"{self._url}/find")
        self._page.get_by_label("Text to find").fill(words)
        found = self._until_drawn(lambda: self._page.keyboard.press("Enter"), '[class*="st-key-hit_"]')
        [count] = re.findall(r"in ([\d,]+) of", found)  # the page numbers are drawn later than the hits
        for _ in range(DOCUMENTS_A_PAGE, int(count.replace(",", "")), DOCUMENTS_A_PAGE):
            first = self._page.locator('[class*="st-key-found_in_"] b').first.inner_text()
            self._page.get_by_role("button", name="Next page").last.click()
            self._page.get_by_text(first, exact=True).wait_for(state="detached")
            self._wait_for(_HAS_DRAWN, '[class*="st-key-hit_"]')
            found += self._page.inner_text("body")
        return found

    def grid(self, question: str) -> str:
        self._page.goto(f"{self._url}/grid")
        self._page.get_by_label("Questions, one on each line").fill(question)
        with self.clock:
            button(self._page, "Ask each document").click()
            self._wait_for(_SHOWS, "No answer was found for")
        return self._page.locator(".grid-table").inner_text()

    def compare(self, old: str, new: str) -> str:
        self._page.goto(f"{self._url}/compare?old={old}")
        self._page.get_by_role("combobox", name="New version").fill(new)
        return self._until_drawn(self._page.get_by_role("option", name=new).click, ".change")

    def address(self, url: str) -> None:
        self._submit("Web pages", "Web address", url, "Added ")

    def lost(self, query: str, words: str) -> str:
        self.ask(query)
        self.clock = Clock()
        self._page.get_by_role("tab", name="Where was it lost?").click()
        self._page.get_by_label("The words that should have been the answer").fill(words)
        return self._until_drawn(button(self._page, "Find where they were lost").click, ".t-loss h3")

    def _until_drawn(self, act: Callable[[], None], selector: str) -> str:
        with self.clock:
            act()
            self._wait_for(_HAS_DRAWN, selector)
        return self._page.inner_text("body")

    def _send(self, query: str, number: int, clock: Clock) -> None:
        question_box(self._page).fill(query)
        with clock:
            question_box(self._page).press("Enter")
            self._wait_for(_HAS_ENDED, number)

    def _submit(self, tab: str, label: str, path: Path | str, outcome: str) -> None:
        self._page.goto(f"{self._url}/library")
        self._page.get_by_role("tab", name=tab).click()
        self._page.get_by_label(label).fill(str(path))
        with self.clock:
            self._page.keyboard.press("Enter")
            self._wait_for(_SHOWS, outcome)
            self._wait_until_indexed()

    def _wait_for(self, condition: str, argument: object) -> None:
        self._page.wait_for_function(condition, arg=argument, polling=_POLL_MILLISECONDS)


DOORS: dict[str, type[Door]] = {"page": Page, "cli": CommandLine, "http": Http, "mcp": Mcp}
