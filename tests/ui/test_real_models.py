"""The whole product, with nothing faked but the web, in a process that can reach only loopback."""

import os
import re
from contextlib import closing

import pytest
from openai import OpenAI
from playwright.sync_api import expect

from pipeline.session import Session
from pipeline.settings import Settings
from tests.graph.world import add
from tests.readers.files import lines, pdf, together
from tests.ui.chat_page import ask, button, upload, web_settings
from tests.ui.running_app import ROOT, RunningApp
from tests.web.loopback import LoopbackWeb

pytestmark = pytest.mark.models

NO_NETWORK = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests" / "ui" / "no_network")])}
PAGES = {"Penicillin": "Alexander Fleming discovered penicillin in 1928.\n\nIt is still a widely used antibiotic."}
SALES = "In EUR,,,First half {}\n,Sales,Profit,Tax\nNorth,{},2,1\n"


def claim(owner, car, cost):
    """A page with one customer's form."""
    rows = [("Name", owner, "Make", car), ("Claim", f"{cost}7", "Year", "2022"), ("Town", "Leeds", "Doors", "5")]
    cells = (
        lines(cell, left=72 + 110 * x, top=720 - 16 * y, font="Helvetica" if x % 2 else "Helvetica-Bold")
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    return together(*cells, lines(f"The parts cost {cost} in all.", top=560))


@pytest.fixture
def web():
    with LoopbackWeb(PAGES) as serving:
        yield serving


@pytest.fixture
def app(tmp_path, web, real_models):
    real_models.warm_up()  # fills the cache
    with RunningApp(tmp_path, real_models=True, environment=NO_NETWORK, **web_settings(web)) as running:
        yield running


def test_a_pdf_answers_first_and_the_web_second_while_the_steps_arrive(app, web, visit):
    page = visit()
    upload(page, {"manual.pdf": (ROOT / "data" / "breeze-300-manual.pdf").read_bytes()})
    expect(page.get_by_text("1 added")).to_be_visible()

    reply = ask(page, "For how long is the Breeze 300 under warranty?")
    expect(reply.locator(".origin")).to_have_text("From your documents")
    expect(reply.locator(".answer")).to_contain_text("24 months")
    button(reply, "[1] manual.pdf · page 3").click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text("24 months")
    expect(page.get_by_role("dialog").locator("img").last).to_be_visible()
    page.keyboard.press("Escape")
    assert web.requests == []

    web.gate.clear()
    reply = ask(page, "Who discovered penicillin?")
    button(reply, "This time").click()
    trace = page.locator(".st-key-trace_pane")
    expect(trace.locator(".t-entry.running")).to_contain_text("search_web")
    expect(trace).to_contain_text("success_flag")
    expect(reply).to_contain_text("Searching the web")
    web.gate.set()
    expect(reply.locator(".origin")).to_have_text("From the web")
    expect(reply.locator(".answer")).to_contain_text("Alexander Fleming")
    assert web.queries == ["Who discovered penicillin?"]

    with OpenAI(base_url=f"{app.url}/v1", api_key=app.token) as client:
        question = {"role": "user", "content": "How long is the warranty on the Breeze 300?"}
        content = client.chat.completions.create(model="glassrag", messages=[question]).choices[0].message.content
    assert "24 months" in content and "[1] `manual.pdf`, page 3" in content
    assert "Tried to reach" not in app.log


def test_a_chat_follows_up_goes_back_and_picks_the_right_source_owner_and_period(app, web, visit, real_models):
    with closing(Session(Settings(home=app.home), real_models)) as session:
        session.library.add([ROOT / "data" / "breeze-300-manual.pdf", ROOT / "data" / "employee-handbook.md"])
        add(session, "old.txt", "Interns receive 20 days of training.", date="2020-01-01")
        add(session, "new.txt", "Interns receive 25 days of training.", date="2024-01-01", trust="high")
        session.library.wait_until_indexed()
    page = visit()
    for message, said in [
        ("Summarise it", "Which document"),
        ("the second one", "Summary of employee-handbook.md"),
        ("How often do I replace the HEPA filter?", "every 12 months"),
        ("And the carbon one?", "six months"),
        ("확실해요?", "The carbon filter lasts six months"),
        ("What does error code E2 mean?", re.compile(r"^(?![\s\S]*blocked[\s\S]*blocked)[\s\S]*fan is blocked")),
    ]:
        expect(ask(page, message).locator(".answer")).to_contain_text(said)
    disputed = ask(visit(), "How many days of training do interns get?").locator(".answer")
    expect(disputed).to_contain_text(re.compile(r"25 days[\s\S]*may differ[\s\S]*20 days"))

    with closing(Session(Settings(home=app.home), real_models)) as session:
        for number in range(24):
            add(session, f"memo{number}.txt", f"The yearly book allowance is {number} euros.", trust="low")
        add(session, "rule.txt", "After much debate, the yearly book allowance became 99 euros.", trust="high")
        add(session, "sales.csv", SALES.format(2023, 914) + "\n" + SALES.format(2022, 803))
        add(session, "fees.csv", "Payee;Fee\nOak;$5\nAsh;€7")
        session.library.add_upload("claims.pdf", pdf(claim("Ann Holt", "Rover", 210), claim("Bo Lind", "Saab", 999)))
        session.library.wait_until_indexed()
    page = visit()
    for question, said in [
        ("What is the yearly book allowance?", re.compile(r"^\D*99 euros")),
        ("How much do the parts cost for the Rover?", re.compile(r"^(?![\s\S]*999)[\s\S]*cost 210")),
        ("What is Bo Lind's claim number?", "9997"),
        ("What were North's sales in the first half of 2023?", "914"),
        ("What is the total fee?", "mixes units or currencies"),
    ]:
        expect(ask(page, question).locator(".answer")).to_contain_text(said)
    assert web.requests == []
