import re
from contextlib import contextmanager

import pytest

from pipeline.library.library import Library
from pipeline.settings import Settings
from pipeline.storage.database import Database
from pipeline.tables import answer_from_tables, concerns_tables
from tests.fakes import FakeEmbedder, FakeModels


class Desk:
    """A real library of given texts, asked as the graph asks it."""

    def __init__(self, library, models):
        self.library, self.models = library, models

    def add(self, name, text, **labels):
        assert self.library.add_upload(name, text.encode(), labels).status == "added"

    def ask(self, question, previous="", scope=None):
        if concerns_tables(question, previous, self.library, scope):
            return answer_from_tables(question, previous, self.library, self.models, scope)
        return None

    def talk(self, *questions):
        """The last outcome of a chat."""
        previous, outcome = "", None
        for question in questions:
            outcome = self.ask(question, previous)
            previous = outcome.question if outcome else question
        return outcome


@contextmanager
def desk_of(home, models, files=()):
    database = Database(home)
    desk = Desk(Library(Settings(home=home), database, FakeEmbedder()), models)
    try:
        for name in files:
            desk.add(name, files[name])
        yield desk
    finally:
        desk.library.close()
        database.close()


@pytest.fixture
def desk(tmp_path):
    with desk_of(tmp_path / "desk", FakeModels()) as opened:
        yield opened


@pytest.fixture
def real_desk(tmp_path, real_models):
    with desk_of(tmp_path / "desk", real_models) as opened:
        yield opened


def states(outcome, figure):
    """In the result itself, not in the lines that say how it came about."""
    result = re.sub(r"\[\d+\]", "", re.split(r"Read as:|해석:", outcome.response)[0])
    if isinstance(figure, str):
        return bool(re.search(rf"(?<![\d,.]){re.escape(figure)}(?![,.]?\d)", result))
    return any(abs(float(n.replace(",", "")) - figure) < 0.006 for n in re.findall(r"\d[\d,]*(?:\.\d+)?", result))
