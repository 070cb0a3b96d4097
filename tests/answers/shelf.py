"""A real library of given texts, asked as the graph asks it."""

from contextlib import contextmanager

from pipeline.answers.direct import answer_directly, recognise
from pipeline.library.library import Library
from pipeline.settings import Settings
from pipeline.storage.database import Database
from tests.fakes import FakeModels


class Shelf:
    def __init__(self, library, models):
        self.library = library
        self.models = models

    def add(self, name, text, **labels):
        assert self.library.add_upload(name, text.encode(), labels).status == "added"

    def ask(self, query, *earlier, scope=None, llm=None):
        """None where the question goes to a search. `earlier` alternates between the user and the assistant."""
        history = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(earlier)]
        request = recognise(query, history, self.library, self.models, scope)
        return request and answer_directly(request, query, self.library, self.models, llm, scope)


@contextmanager
def shelf_of(home, files, models=None):
    models = models or FakeModels()
    database = Database(home)
    shelf = Shelf(Library(Settings(home=home), database, models.embedder), models)
    try:
        for name, text in files.items():
            shelf.add(name, text)
        yield shelf
    finally:
        shelf.library.close()
        database.close()
