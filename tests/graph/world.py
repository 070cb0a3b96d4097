"""A small library, a small web, and a session between them. Each conftest that needs the fixtures imports them."""

import shutil
import threading
import time
from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest

from pipeline.session import Session
from pipeline.settings import Settings
from tests.fakes import FakeJudge, FakeModels
from tests.web.loopback import LoopbackWeb

DOCUMENTS = {
    "manual.txt": "The kettle warranty lasts 24 months.\n\nDescale the kettle with citric acid.",
    "gate.txt": "The orchard gate code is 4417 zephyrine.",
    "휴가.txt": "연차 휴가는 25일입니다.",
}
PAGES = {"Otters": "Sea otters eat urchins and crabs.\n\nThey float in kelp forests."}

LOCAL = "How many months does the kettle warranty last?"
GATE = "What is the orchard gate code?"
WEB = "What do sea otters eat?"
NOWHERE = "Who painted the ceiling of Mars?"


class HeldJudge(FakeJudge):
    """While `gate` is clear, a search waits here; `reached` tells that one has arrived."""

    def __init__(self):
        self.gate, self.reached = threading.Event(), threading.Event()
        self.gate.set()

    def read(self, question, texts, contexts):
        self.reached.set()
        assert self.gate.wait(60)
        return super().read(question, texts, contexts)

    def hold(self):
        self.gate.clear()
        self.reached.clear()


def add(session, name, text, **labels):
    assert session.library.add_upload(name, text.encode(), labels, clash="replace").status != "failed"


def nodes_of(turn):
    return [step.node for step in turn.steps]


def say(session, chat, query, **options):
    return session.wait(session.send(chat.id, query, **options).id)


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@pytest.fixture
def web():
    with LoopbackWeb(PAGES) as server:
        yield server


@pytest.fixture
def open_session(settings, web):
    """`open_session(web="ask")` opens the test's library as a new process would."""
    opened = []

    def open_one(**changes):
        models = FakeModels()
        models.sifter = HeldJudge()
        opened.append(Session(replace(web.settings(settings), **changes), models))
        return opened[-1]

    yield open_one
    for each in opened:
        each.parts.models.sifter.gate.set()
        each.close()


@cache
def _stocked(home):
    with closing(Session(Settings(home=home), FakeModels())) as opened:
        for name, text in DOCUMENTS.items():
            add(opened, name, text)
        opened.library.wait_until_indexed()
    return home


@pytest.fixture
def session(open_session, settings, tmp_path_factory):
    """Its library is a copy, since making one takes longer than most tests do."""
    shutil.copytree(_stocked(tmp_path_factory.getbasetemp() / "stocked"), settings.home)
    return open_session()


@pytest.fixture
def chat(session):
    return session.chats.create()
