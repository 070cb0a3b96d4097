"""Three invited people, through the page, HTTP and MCP."""

import asyncio
import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from playwright.sync_api import expect

from pipeline.access.people import People
from pipeline.library.sharing.shares import EVERYONE
from tests.graph.world import add
from tests.ui.chat_page import ask, beside, button, question_box, replies
from tests.ui.conftest import LAPTOP, WAIT_MILLISECONDS
from tests.ui.running_app import RunningApp

NAMES = ["Reader one", "Reader two", "Reader three"]
PLACES = {"orchard": "Farm", "barn": "Farm", "cellar": "Shop", "attic": None}
SECRET = re.compile(r"zq\d+")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("app"), web="off") as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture(scope="module")
def browse(chromium):
    with ExitStack() as contexts:

        def open_page(url):
            context = contexts.enter_context(chromium.new_context(viewport=LAPTOP, locale="en-US"))
            context.set_default_timeout(WAIT_MILLISECONDS)
            page = context.new_page()
            page.received = []
            page.on(
                "websocket", lambda socket: socket.on("framereceived", lambda data: page.received.append(str(data)))
            )
            page.goto(url)
            return page

        yield open_page


@pytest.fixture(scope="module")
def pages(app, browse):
    """The owner's Share page, each reader's chat, and the last link."""
    with beside(app) as owner:
        add(owner, "orchard.txt", "The orchard code is zq0.", collection="Farm")
    share, readers = browse(f"{app.url}/share"), []
    for name in NAMES:
        share.get_by_label("Name or e-mail address").fill(name)
        button(share, "Invite").click()
        expect(share.get_by_text(f"Send this link to {name}")).to_be_visible()
        readers.append(browse(link := share.get_by_test_id("stCode").inner_text().strip()))
        readers[-1].get_by_role("button", name="Accept").click()
        expect(question_box(readers[-1])).to_be_visible()
    return share, readers, link


def call(app, person, method, path, **options):
    headers = {"Authorization": f"Bearer {person.token()}"}
    return httpx.request(method, app.url + path, headers=headers, trust_env=False, verify=False, timeout=60, **options)


def over_mcp(app, person, question, name):
    async def talk():
        async with (
            create_mcp_http_client({"Authorization": f"Bearer {person.token()}"}) as http,
            Client(streamable_http_client(f"{app.url}/api/mcp", http_client=http)) as client,
        ):
            calls = {"ask": {"query": question}, "search": {"query": "code"}, "read_document": {"name": name}}
            return [str(await client.call_tool(tool, arguments)) for tool, arguments in calls.items()]

    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        return pool.submit(asyncio.run, talk()).result()


def test_the_owner_shares_on_the_page_and_a_reader_can_only_read(app, pages, browse):
    share, (reader, *_), link = pages
    late = browse(link)
    late.get_by_role("button", name="Accept").click()
    expect(late.get_by_role("alert")).to_contain_text("has been used")

    button(share, NAMES[0]).click()
    button(share, "Save").click()
    expect(share.get_by_text("Saved who can read Farm")).to_be_visible()
    reader.get_by_role("link", name="Library").click()
    expect(reader.get_by_text("shared with you")).to_be_visible()
    expect(button(reader, "View")).to_be_visible()
    expect(button(reader, "Edit").or_(reader.get_by_role("link", name="Share"))).to_have_count(0)
    person = People(app.home).listed(NAMES[0])
    assert call(app, person, "DELETE", "/api/documents?name=orchard.txt").status_code == 403
    reader.get_by_role("link", name="Chat").click()


def test_nobody_ever_receives_a_word_that_they_may_not_see(app, pages):
    rng, (_, readers, _) = random.Random(7), pages
    people = [People(app.home).listed(name) for name in NAMES]
    runs, outcomes = {each: [] for each in people}, set()

    def through_http(person, question, name):
        answer = call(app, person, "POST", "/api/ask", json={"query": question})
        runs[person].append(answer.json()["id"])
        others = [f"/api/documents/text?name={name}", *(f"/api/runs/{each}" for each in runs[person])]
        found = call(app, person, "POST", "/api/search", json={"query": "code"})
        return [answer.text, found.text, *(call(app, person, "GET", path).text for path in others)]

    def through_page(person, question, name):
        page = readers[people.index(person)]
        page.evaluate("0")  # delivers the frames that came before
        page.received.clear()
        expect(ask(page, question)).to_contain_text(re.compile("zq|no clear answer"))
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        return [replies(page).last.inner_text(), *page.received, page.content()]

    with beside(app) as owner:
        library = owner.library
        for step in range(1, 61):
            place = rng.choice(list(PLACES))
            name, collection = f"{place}.txt", PLACES[place]
            if not library.documents({"documents": [name]}):
                add(owner, name, f"The {place} code is zq{step}.", collection=collection)
            elif step % 7 == 0:
                owner.remove([name])
            elif collection and step % 2:
                library.share(collection, rng.sample([*(each.id for each in people), EVERYONE], rng.randrange(3)), None)
            else:
                person = rng.choice(people)
                door = rng.choice([through_http, through_page, lambda *asked: over_mcp(app, *asked)])
                shared = [key for key, ids in library.shares().items() if ids & {person.id, EVERYONE}]
                texts = [library.text(each.name) for each in library.documents() if each.collection in shared]
                answer, *rest = door(person, f"What is the {place} code?", name)
                assert set(SECRET.findall(" ".join([answer, *rest]))) <= set(SECRET.findall(" ".join(texts))), step
                assert collection not in shared or SECRET.search(library.text(name))[0] in answer, step
                outcomes.add((door.__name__, collection in shared))
    assert len(outcomes) == 6


def test_ending_access_closes_an_open_page_and_the_token(app, pages):
    share, readers, _ = pages
    person = People(app.home).listed(NAMES[1])
    token = person.token()
    button(share.locator(f".st-key-person_{person.id}"), "End access").click()
    button(share, "End it now").click()
    expect(readers[1].get_by_text("Your access has ended")).to_be_visible()
    for path in ("/api/documents", "/api/mcp"):
        assert app.request(path, Authorization=f"Bearer {token}").status == 401
    expect(question_box(readers[0])).to_be_visible()
