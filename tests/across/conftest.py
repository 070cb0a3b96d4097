from dataclasses import replace

import pytest

from pipeline.models import tasks
from tests.answers.conftest import scripted  # noqa: F401
from tests.cli.in_process import models, run  # noqa: F401
from tests.fakes import FakeParser
from tests.graph.world import add, chat, open_session, web  # noqa: F401

LEASES = {
    "ash.txt": "The annual fee is 1,200 euros. Disputes go to arbitration in Oslo.\n\nThe notice period is 30 days.",
    "birch.txt": "=SUM(1) is the annual fee zephyrine.\n\nLate payments cost 5%. Arbitration is arbitration.",
    "cedar.txt": "Pets are welcome. A payment that comes late is refused.",
}
FEE, NOTICE = "What is the annual fee?", "What is the notice period?"


class TaskParser(FakeParser):
    """With the real model for tasks, which needs no download."""

    def parse(self, message):
        task = tasks.task_of(tasks.likelihoods(message))
        return replace(super().parse(message), task=task, subject=tasks.subject_of(message, task) if task else "")


@pytest.fixture
def session(open_session):  # noqa: F811
    opened = open_session(web="auto")
    opened.parts.models.parser = TaskParser()
    for name, text in LEASES.items():
        add(opened, name, text)
    opened.library.wait_until_indexed()
    return opened


def filled(session, questions=(FEE, NOTICE), scope=None):
    grid_id = session.grids.open(questions, scope)
    session.grids.fill(grid_id)
    grid = session.grids.wait(grid_id, 60)
    assert not grid.problem
    return grid


def answers(grid):
    return {row.document: [cell.answer for cell in row.cells] for row in grid.rows}


def stored_anywhere(session, word):
    files = (each for each in session.settings.home.rglob("*") if each.is_file())
    return [each.name for each in files if word.encode() in each.read_bytes()]
