import threading
from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.samples import sample_documents
from pipeline.session import Session
from pipeline.suggestions.proposing import propose
from pipeline.suggestions.trying import Search, tries
from tests.answers.scripted_llm import MODEL, ScriptedLLM
from tests.fakes import FakeModels

RULES = """# Introduction

These pages tell you all that matters. "Locker" means a box with a lock. We run a Bicycle Loan Scheme (BLS).

# 2.1 Parking permits

Parking permits cost nothing. Ask for parking permits at the desk.

# Q: Can guests use the sauna?

Guests can use the sauna on Fridays.

# 제5조(연차 휴가)

연차 휴가는 15일입니다. 남은 휴가는 이월됩니다.

# Rooms

| Room | Capacity | Booked by |
|---|---|---|
| Oak | 4 | Sales |
| Elm | 12 | Legal |
| Ash | 30 | Support |
"""


def test_questions_come_from_the_structure_and_none_from_a_heading_or_column_that_names_nothing(settings):
    with closing(Session(settings, FakeModels())) as session:
        session.library.add_upload("rules.md", RULES.encode())
        proposals = propose(session.library.document_passages("rules.md"))
    assert [each.question for each in proposals] == [
        "Can guests use the sauna?",
        "What does “Locker” mean?",
        "What is the capacity for “Oak”?",
        "Tell me about “Parking permits”",
        "What does BLS stand for?",
        "‘연차 휴가’에 대해 알려 주세요",
    ]


def test_only_what_the_document_answers_is_kept_and_no_language_model_hears_of_it(settings):
    with ScriptedLLM() as model:
        connected = replace(settings, llm_url=model.url, llm_model=MODEL)
        with closing(Session(connected, FakeModels())) as session:
            session.library.add_upload("rules.md", RULES.encode())
            session.library.add_upload("other.txt", b"Swans moult in July.")
            documents = session.library.documents({"documents": ["rules.md"]})
            assert "Can guests use the sauna?" in list(tries(session, documents, {}))
            assert set(tries(session, documents, {"documents": ["other.txt"]})) == {None}
            assert session.llm
    assert model.requests == []


def test_a_search_works_in_the_background_and_ends_once_it_has_enough():
    may_begin, outcomes = threading.Event(), iter([None, "a", "b", None, "c", "d"])
    search = Search(each for each in outcomes if may_begin.wait())
    assert search.result() is None
    may_begin.set()
    while search.result() is None:
        pass
    assert (search.result(), list(outcomes)) == (["a", "b", "c"], ["d"])


@pytest.mark.models
def test_the_real_models_find_questions_for_an_english_and_a_korean_document(settings, real_models):
    with closing(Session(settings, real_models)) as session:
        session.library.add(path for path in sample_documents() if path.suffix == ".md")
        session.library.wait_until_indexed()
        for document in session.library.documents():
            question = next(filter(None, tries(session, [document], {})))
            assert session.ask(question).citations[0]["source"] == document.name
