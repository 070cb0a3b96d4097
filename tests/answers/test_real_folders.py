"""Dates, corrections, sections and look-alike documents, through the whole graph with the real models."""

from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.samples import sample_documents
from pipeline.session import Session
from tests.graph.world import add
from tests.readers.files import lines, pdf

pytestmark = pytest.mark.models

MEETINGS = {
    "2025-03-13.md": ("the chair, the treasurer and four members", "1,200", "buy a second lawn mower"),
    "2025-10-09.md": ("the secretary and six members", "1,850", "repaint the boathouse"),
    "2025-12-11.md": ("the chair and nine members", "2,400", "raise the mooring fee"),
    "2026-01-15.md": ("the treasurer and three members", "2,950", "hold a regatta in June"),
}
HANDBOOK = """# Handbook

Contents

Our principles
Thrift
Candour
Patience
Cleaning the filter
Island of odd tools

## Our principles

Three principles guide how we work.

### Thrift

We mend before we buy. A repair is logged in the workshop book.

### Candour

We say what we think, kindly. Silence is not agreement.

### Patience

We let glue dry. Nobody is hurried at a machine.

## Cleaning the filter

Rinse the filter under warm water every two weeks.

## Island of odd tools

A jointer with a bent fence stands by the door. Beside it is a planer that needs blades. The drill press is spoken for.
""".replace(
    "\nThrift\nCandour\nPatience\nCleaning the filter\nIsland",
    "\n- Thrift\n- Candour\n- Patience\n- Cleaning the filter\n- Island",
)


@pytest.fixture
def session(settings, real_models):
    with closing(Session(replace(settings, web="off"), real_models)) as opened:
        yield opened


def first_words(session, question):
    """Without any other source that follows."""
    session.library.wait_until_indexed()
    return session.ask(question).response.split("\n\nEarlier")[0].split("\n\nAnother source")[0]


def test_a_day_a_month_or_the_last_picks_that_meeting(session):
    for name, (present, balance, decision) in MEETINGS.items():
        sections = f"## Attendance\n\nPresent were {present}.\n\n## Finance\n\nThe bank balance is {balance} pounds."
        add(session, name, f"# Committee minutes\n\n{sections}\n\n## Decisions\n\nIt was agreed to {decision}.")
    assert [each.date for each in session.library.documents()] == [name[:10] for name in MEETINGS]
    session.library.wait_until_indexed()
    wanted = {
        "What was decided on 11 December?": "mooring fee",
        "what was the bank balance in October": "1,850",
        "who was at the last meeting": "three members",
        "3월 회의에서 뭐 결정했어?": "lawn mower",
    }
    for question, words in wanted.items():
        reply = session.ask(question)
        assert (words in reply.response, len({each["source"] for each in reply.citations})) == (True, 1), question
    latest, earlier = session.ask("How much is in the bank?").response.split("\n\n")
    assert latest.startswith("2026-01-15.md") and "2,950" in latest and earlier.startswith("Earlier, 2025-")
    assert session.ask("What was the bank balance in July?").route == "none"


def test_the_latest_entry_of_one_dated_log_leads(session):
    entries = {"4 May 2025": 31, "2 February 2026": 58, "9 September 2025": 44}
    add(session, "log.md", "".join(f"## {day}\n\nThe choir has {count} singers.\n\n" for day, count in entries.items()))
    assert "58" in first_words(session, "how many singers are in the choir")
    assert "44" in first_words(session, "how many singers did we have in september")


@pytest.mark.parametrize(
    ("rule", "reversal", "question"),
    [
        (
            "Staff may bring their dogs to the office on Fridays.",
            "Pets are no longer allowed in the building.",
            "Can staff bring their dogs to the office on Fridays?",
        ),
        (
            "Taxi rides after 9 pm are reimbursed in full.",
            "From now on the company does not pay for any taxis.",
            "Are taxi rides after 9 pm reimbursed?",
        ),
        (
            "Visitors can park in the north yard free of charge.",
            "Visitors can no longer park in the north yard.",
            "Can visitors park in the north yard free of charge?",
        ),
    ],
)
def test_a_reversal_beats_its_rule_even_in_the_rules_own_words(session, rule, reversal, question):
    add(session, "lunch.txt", "Lunch is served at noon.")
    for text in (rule, reversal):
        session.library.add_upload("rules.txt", text.encode(), clash="keep both")
    assert reversal in first_words(session, question)


def test_the_last_of_three_uploads_on_one_day_leads(session):
    for hour, clash in (("six", "ask"), ("seven", "keep both"), ("eight", "replace")):
        session.library.add_upload("pool.pdf", pdf(lines(f"The pool opens at {hour} in the morning.")), clash=clash)
    assert "eight" in first_words(session, "When does the pool open?")


def test_a_list_of_subheadings_and_a_named_section_come_whole_and_the_contents_never(session):
    add(session, "handbook.md", HANDBOOK)
    assert all(each in first_words(session, "what are our principles") for each in ("Thrift", "Candour", "Patience"))
    section = first_words(session, "show me the island of odd tools section")
    assert all(each in section for each in ("jointer", "planer", "drill press"))
    assert "every two weeks" in first_words(session, "how often should the filter be cleaned")
    assert all("• Candour" not in each["text"] for each in session.library.document_passages("handbook.md"))


def manual(kind, model, care):
    """Only its cover says what it is, and its file name is a code."""
    filler = [
        f"Note {number}: keep the {kind if number % 9 == 0 else 'appliance'} level and dry." for number in range(70)
    ]
    return f"{model}\n{kind.title()} instructions\n\n" + "\n\n".join([*filler, care])


def test_one_of_two_appliances_is_known_by_its_everyday_name(session):
    add(session, "4471-en.txt", manual("dishwasher", "DW-4471", "Clean the drain filter once a week."), date=None)
    add(session, "9920-en.txt", manual("tumble dryer", "TD-9920", "Clean the drain filter every three months."))
    for name, wanted in {"dishwasher": "once a week", "dryer": "every three months"}.items():
        session.library.wait_until_indexed()
        reply = session.ask(f"how often do i clean the filter on the {name}")
        assert (wanted in reply.response, len({each["source"] for each in reply.citations})) == (True, 1), name


def test_the_samples_give_both_sides_a_row_by_its_code_and_no_false_conflict(session):
    session.library.add(sample_documents())
    add(
        session,
        "kettle.md",
        "# Kettle\n\n## Faults\n\n| Code | Meaning |\n|---|---|\n| F1 | No water |\n| F2 | Lid open |",
    )
    for question in (
        "Which lasts longer, the HEPA filter or the carbon filter?",
        "does the hepa filter last longer than the carbon one",
    ):
        reply = first_words(session, question)
        assert "HEPA" in reply and "carbon" in reply.lower() and "no clear answer" not in reply, question
    assert "Lid open" in first_words(session, "what does F2 mean")
    returns = session.ask("반품은 며칠 안에 해야 하나요?")
    assert "14일" in returns.response and {each["source"] for each in returns.citations} == {"고객지원-안내.md"}


def test_an_answer_from_two_documents_names_each_and_a_missing_side_is_named(session):
    add(session, "fan.txt", "The desk fan runs at 38 decibels.")
    add(session, "heater.txt", "The oil heater weighs 9 kg. It runs at 21 decibels.")
    both = first_words(session, "Is the desk fan louder than the oil heater?")
    assert "fan.txt\nThe desk fan runs at 38" in both and "heater.txt\n" in both and "21 decibels" in both
    half = first_words(session, "what does the oil heater weigh compared to the desk fan")
    assert "9 kg" in half and "no clear answer to this part" in half


def test_a_year_in_the_name_tells_editions_apart(session):
    for year, days in ((2025, 30), (2021, 60)):
        add(session, f"claims-{year}.txt", f"An expense claim must be handed in within {days} days.")
    session.library.wait_until_indexed()
    latest = session.ask("How long do I have to hand in an expense claim?").response
    assert latest.index("30 days") < latest.index("Earlier") < latest.index("60 days")
    assert "30 days" not in session.ask("What was the deadline for expense claims in 2021?").response


def test_a_code_is_found_among_its_like_however_it_is_typed(session):
    add(session, "faults.csv", "Code,Remedy\n" + "\n".join(f"ERR-{7100 + n},Reset valve {n}" for n in range(90)))
    session.library.wait_until_indexed()
    assert "valve 57" in session.ask("how do I fix err 7157").response
