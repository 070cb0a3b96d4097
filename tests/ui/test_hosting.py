import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pipeline.ui.visitors import HEADER
from tests.library.support import RunningChroma
from tests.ui.chat_page import ask, button, question_box, replies, upload
from tests.ui.conftest import LAPTOP, WAIT_MILLISECONDS
from tests.ui.hosted_app import hosted, running_provider
from tests.ui.test_server import WEBSOCKET

pytestmark = pytest.mark.server

FIRST, SECOND = "first@example.org", "second@example.org"
QUESTION = "What is the code of the safe?"
PROVIDER_KEY = "the-operators-own-key"


@pytest.fixture(scope="module")
def chroma(tmp_path_factory):
    with RunningChroma(tmp_path_factory.mktemp("chroma")) as running:
        yield running


@pytest.fixture(scope="module")
def site(tmp_path_factory, chroma):
    folder = tmp_path_factory.mktemp("site")
    with (
        running_provider() as provider,
        hosted(folder, provider, chroma_url=chroma.url, brave_key=PROVIDER_KEY) as site,
    ):
        site.people.change([FIRST, SECOND])
        yield site
        assert "Traceback" not in site.app.log, site.app.log


@pytest.fixture
def browse(chromium):
    with ExitStack() as contexts:

        def open_page(url):
            context = chromium.new_context(viewport=LAPTOP, locale="en-US", ignore_https_errors=True)
            contexts.enter_context(context).set_default_timeout(WAIT_MILLISECONDS)
            page = context.new_page()
            page.goto(url)
            return page

        yield open_page


def sign_in(site, page, address, verified=True):
    subject = address.partition("@")[0]
    site.register(subject, address, verified)
    page.get_by_role("link", name="Sign in").click()
    page.locator("#subject-input").fill(subject)
    page.get_by_role("button", name="Authorize", exact=True).click()
    return page


def enter_token(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(question_box(page)).to_be_visible()


def go_to(page, name):
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


def text_of(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    return page.locator("body").inner_text()


def cookies_of(page):
    return {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies(page.url))}


def safe(code):
    return f"The code of the safe is {code}.".encode()


def test_behind_nginx_even_the_owner_needs_the_token(tmp_path, browse):
    with hosted(tmp_path) as site:
        assert site.app.request("/").status == site.call("GET", "/").status_code == 401
        assert site.app.request("/_stcore/stream", **WEBSOCKET).status == 403
        assert site.call("GET", "/api/documents", site.app.token).json() == {"documents": []}
        for foreign in ({"Host": "other.test"}, {"Origin": site.url.replace("https", "http")}):
            assert site.call("GET", "/", site.app.token, foreign).status_code == 403

        page = browse(site.url)
        enter_token(page, site.app.token)
        assert all(each["secure"] for each in page.context.cookies())
        assert site.app.token not in site.app.log + (tmp_path / "nginx" / "access.log").read_text()

        go_to(page, "Account")
        before = cookies_of(page)
        page.get_by_role("link", name="Sign out").click()
        expect(page.get_by_role("heading")).to_have_text("This library is private")
        assert site.call("GET", "/", headers=before).status_code == 401


def test_only_a_listed_and_verified_address_gets_in(site, browse):
    page = browse(site.url)
    page.get_by_role("link", name="Sign in").click()
    page.get_by_role("button", name="Deny").click()
    expect(page.get_by_text("The sign-in was refused")).to_be_visible()
    sign_in(site, page, FIRST, verified=None)
    expect(page.get_by_text("does not say if your e-mail address is verified")).to_be_visible()
    sign_in(site, page, "stranger@example.org")
    expect(page.get_by_text("stranger@example.org is not on the list")).to_be_visible()
    sign_in(site, page, FIRST, verified=False)
    expect(page.get_by_text("has not verified")).to_be_visible()
    claimed = {HEADER: "operator", **cookies_of(page)}
    assert site.call("GET", "/", headers=claimed).status_code == 401
    assert site.app.request("/_stcore/stream", **claimed, **WEBSOCKET).status == 403


def test_two_people_reach_nothing_of_each_others_and_one_taken_off_the_list_loses_all(site, browse):
    first, second = (sign_in(site, browse(site.url), address) for address in (FIRST, SECOND))
    with first.expect_request(re.compile("upload_file")) as uploading:
        upload(first, {"first-safe.txt": safe(1111)})
    expect(first.locator(".file-results")).to_contain_text("first-safe.txt")
    expect(ask(first, QUESTION)).to_contain_text("1111")
    with first.expect_download() as download:
        button(first, "Download").click()
    assert "1111" in Path(download.value.path()).read_text(encoding="utf-8")

    media, uploaded = urlsplit(download.value.url).path, urlsplit(uploading.value.url).path
    posing = {HEADER: site.people.listed(FIRST).id, **cookies_of(second)}
    assert "1111" in site.call("GET", media, headers=cookies_of(first)).text
    assert site.call("OPTIONS", uploaded, headers=cookies_of(first)).status_code == 204
    for method, path in (("GET", media), ("PUT", uploaded), ("DELETE", uploaded), ("GET", "/_stcore/metrics")):
        assert site.call(method, path, headers=posing).status_code == 404
    assert site.call("GET", "/api/documents", headers=cookies_of(first)).status_code == 401

    chat = first.url
    go_to(first, "Evaluate")
    upload(first, {"first-set.csv": f"question,answer\n{QUESTION},1111\n".encode()})
    with site.app.held():
        button(first, "Ask 1 question").click()
        expect(first.get_by_role("progressbar")).to_be_visible()
        go_to(second, "Evaluate")
        assert "Stop" not in text_of(second)
    expect(first.get_by_test_id("stMetricValue").first).to_be_visible()

    second.goto(chat)
    upload(second, {"second-safe.txt": safe(2222)})
    expect(second.locator(".file-results")).to_contain_text("second-safe.txt")
    expect(ask(second, QUESTION)).to_contain_text("2222")
    expect(replies(second)).to_have_count(1)
    for name in (None, "Library", "Evaluate", "Settings", "Account"):
        if name:
            go_to(second, name)
        assert not re.search(
            f"first-s|1111|{FIRST}|Span export|sentence-transformers|settings.yml|Backup", text_of(second)
        ), name
        assert not re.search(f"{PROVIDER_KEY}|{re.escape(str(site.app.home))}", second.content()), name

    button(second, "Show the token").click()
    token = second.get_by_test_id("stCode").inner_text().strip()
    assert names(site, token) == ["second-safe.txt"]
    site.people.change(remove=[SECOND])
    assert site.call("GET", "/api/documents", token).status_code == 401
    expect(second.get_by_text(f"{SECOND} is not on the list")).to_be_visible()

    second.goto(site.url)
    second.get_by_text("Operator", exact=True).click()
    enter_token(second, site.app.token)
    go_to(second, "Settings")
    expect(second.get_by_text("Embedding model")).to_be_visible()
    assert names(site, site.app.token) == []

    other_tab = first.context.new_page()
    other_tab.goto(f"{site.url}/account")
    expect(button(other_tab, "Show the token")).to_be_visible()
    go_to(first, "Account")
    first.get_by_role("link", name="Sign out").click()
    expect(other_tab.get_by_role("link", name="Sign in")).to_be_visible()
    first.wait_for_url(f"{site.provider}/**")
    first.goto(chat)
    expect(first.get_by_role("link", name="Sign in")).to_be_visible()


def names(site, token):
    return [each["name"] for each in site.call("GET", "/api/documents", token).json()["documents"]]


def join(site, name, code):
    """Returns the token of a new person who has one document."""
    site.people.change([f"{name}@example.org"])
    token = site.people.listed(f"{name}@example.org").token()
    site.call("POST", "/api/documents", token, files={"file": (f"{name}.txt", safe(code))}).raise_for_status()
    return token


def test_no_route_for_programs_leads_to_another_persons_library(site, chroma):
    collections = f"{chroma.url}/api/v2/tenants/default_tenant/databases/default_database/collections_count"
    before = site.client.get(collections).json()
    own, other = join(site, "own", 3333), join(site, "other", 4444)
    assert site.client.get(collections).json() >= before + 2
    run = site.call("POST", "/api/ask", other, json={"query": QUESTION}).json()
    assert "4444" in run["response"]

    def call(method, path, **options):
        response = site.call(method, path, own, {HEADER: other.partition("_")[0]}, **options)
        assert "4444" not in response.text
        return response

    assert call("GET", f"/api/runs/{run['id']}").status_code == 404
    assert call("POST", f"/api/runs/{run['id']}/web", json={"send": True}).status_code == 404
    assert call("GET", "/api/documents/text?name=other.txt").status_code == 404
    assert call("DELETE", "/api/documents?name=other.txt").status_code == 404
    assert "3333" in call("POST", "/api/search", json={"query": QUESTION}).text
    chat = {"model": "glassrag", "messages": [{"role": "user", "content": QUESTION}]}
    assert "3333" in call("POST", "/v1/chat/completions", json=chat).text
    assert (names(site, own), names(site, other)) == (["own.txt"], ["other.txt"])


def test_twenty_people_who_ask_at_once_each_get_their_own_answer(site):
    codes = range(5000, 5020)
    together = threading.Barrier(len(codes), timeout=WAIT_MILLISECONDS / 1000)

    def visit(code):
        token = join(site, f"person{code}", code)
        together.wait()
        return site.call("POST", "/api/ask", token, json={"query": QUESTION}).raise_for_status().json()["response"]

    with ThreadPoolExecutor(len(codes)) as pool:
        assert [re.findall(r"\d{4}", each) for each in pool.map(visit, codes)] == [[str(code)] for code in codes]
