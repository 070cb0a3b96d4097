import pytest

from pipeline.readers.isolation import read_document
from pipeline.samples import sample_documents, sample_questions

ANSWERS = {"warranty": "24 months", "annual leave": "27 days", "HEPA": "every 12 months", "반품": "14일 이내"}


@pytest.fixture(scope="module")
def extractions():
    return [read_document(path, path.name) for path in sample_documents()]


def test_the_samples_are_read_whole_and_one_has_pages(extractions):
    assert [warning for each in extractions for warning in each.warnings] == []
    assert sum(each.blocks[0].page == 1 for each in extractions) == 1


@pytest.mark.parametrize("question", sample_questions()["local"])
def test_the_samples_hold_the_answer_to_each_local_question(extractions, question):
    ((topic, answer),) = [(topic, answer) for topic, answer in ANSWERS.items() if topic in question]
    assert any(topic in block.text and answer in block.text for each in extractions for block in each.blocks)
