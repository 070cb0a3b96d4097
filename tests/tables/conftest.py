import re
from contextlib import closing, contextmanager

import pytest

from pipeline.session import Session
from pipeline.settings import Settings
from pipeline.tables.answering import answer_from_plans
from tests.fakes import FakeEmbedder, FakeModels


class Desk:
    """A real library of given texts."""

    def __init__(self, session):
        self.session, self.library = session, session.library

    def add(self, name, text, **labels):
        assert self.library.add_upload(name, text.encode() if isinstance(text, str) else text, labels).status == "added"
        self.library.wait_until_indexed()

    def run(self, scope=None, number=0, **plan):
        """The outcome of a plan on one of the tables."""
        return answer_from_plans([{"table": self.library.tables()[number].id} | plan], self.library, scope, "en")

    def total(self):
        return self.run(operation="sum", columns=["Amount"])

    def ask(self, *questions, scope=None):
        """The last turn of a chat, given as a program gives it."""
        history = []
        for question in questions:
            turn = self.session.ask(question, history, scope=scope)
            assert turn.status == "done", turn.error
            history += [{"role": "user", "content": question}, {"role": "assistant", "content": turn.response}]
        return turn


@contextmanager
def desk_of(home, models, files=()):
    with closing(Session(Settings(home=home, web="off"), models)) as session:
        desk = Desk(session)
        for name in files:
            desk.add(name, files[name])
        yield desk


def reading_tables(real_models):
    """The real ranker and the real reader of messages. The search and the judge go by shared words, to save time."""
    models = FakeModels(FakeEmbedder())
    models.word_embedder, models.parser = real_models.word_embedder, real_models.parser
    return models


@pytest.fixture
def desk(tmp_path):
    with desk_of(tmp_path / "desk", FakeModels()) as opened:
        yield opened


@pytest.fixture
def real_desk(tmp_path, real_models):
    with desk_of(tmp_path / "desk", real_models) as opened:
        yield opened


def where(column, *values, relation="="):
    return {"column": column, "relation": relation, "values": list(values)}


def states(value, figure):
    if isinstance(figure, str):
        return bool(re.search(rf"(?<![\d,.]){re.escape(figure)}(?![,.]?\d)", value))
    return any(abs(float(n.replace(",", "")) - figure) < 0.006 for n in re.findall(r"\d[\d,]*(?:\.\d+)?", value))
