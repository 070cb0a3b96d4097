import re

import pytest

from pipeline.notes import say
from tests.answers.scripted_llm import Reply
from tests.graph.world import add

SECTIONS = {
    "Hours": "The office opens at nine in the morning.",
    "Leave": "Everyone gets 25 days of annual leave.",
    "Travel": "Train tickets are refunded within a month.",
    "Pay": "Salaries arrive on the last working day.",
    "Security": "Passwords must have fourteen characters.",
    "Benefits": "- Dental insurance\n- Gym discount",
}
HANDBOOK = "\n\n".join(f"## {heading}\n\n{text}" for heading, text in SECTIONS.items())


class Shelf:
    def __init__(self, session):
        self.session = session

    def add(self, name, text, **labels):
        add(self.session, name, text, **labels)

    def ask(self, query, *earlier, llm=None):
        """The last state. `earlier` alternates between the user and the session."""
        self.session.parts.llm = llm
        history = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(earlier)]
        return self.session.ask(query, history).state


@pytest.fixture
def shelf(open_session):
    shelf = Shelf(open_session())
    shelf.add("handbook.md", HANDBOOK)
    return shelf


@pytest.fixture
def two_documents(shelf):
    shelf.add("취업규칙.md", "근무 시간은 오전 9시부터 오후 6시까지이다.\n\n연차 휴가는 해마다 15일을 준다.")
    return shelf


def test_every_section_is_quoted_even_a_list(shelf):
    answer = shelf.ask("Summarise this file")
    assert [each["passage"]["heading"] for each in answer["citations"]] == list(SECTIONS)
    assert all(each["quote"].removeprefix("• ") in HANDBOOK for each in answer["citations"])


def test_a_long_document_is_covered_from_its_start_to_its_end(shelf):
    text = "The crew of voyage {} charted the coast and wrote down what it saw there, day after day. "
    shelf.add("log.txt", "\n\n".join(text.format(n) * 6 for n in range(200)))
    voyages = [int(n) for n in re.findall(r"voyage (\d+)", shelf.ask("Summarise log.txt")["response"])]
    assert voyages == sorted(voyages)
    assert {voyage // 40 for voyage in voyages} == set(range(5))


OWN = "We measured the tides for a year. They rose by four centimetres."


@pytest.mark.parametrize(
    ("text", "leads"),
    [
        (f"# Tides\n\nA. Author\n\n## Abstract\n\n{OWN}\n\n{HANDBOOK}", True),
        (f"Tides\n\nAbstract—{OWN}\n\nA. Author wrote this.\n\n{HANDBOOK}", True),
        (f"# 조석\n\n## < 요 약 >\n\n{OWN}\n\n{HANDBOOK}", True),
        (f"{HANDBOOK}\n\n## 7. Executive summary\n\n{OWN}", True),
        (f"{HANDBOOK}\n\n### Summary\n\n{OWN}\n\n## Tides\n\n### Summary\n\nThis chapter was short.", False),
        (f"## Summary of fees\n\n{OWN}\n\n{HANDBOOK}", False),
    ],
)
def test_a_documents_own_summary_leads_but_not_a_chapters(shelf, text, leads):
    shelf.add("paper.md", text)
    quotes = [each["quote"] for each in shelf.ask("Summarise paper.md")["citations"]]
    assert (quotes[0] == OWN) == leads and len(quotes) > 4


def test_a_table_is_told_by_its_size_and_columns(shelf):
    shelf.add("stock.csv", "Part,Units\n" + "".join(f"P-{n},{n}\n" for n in range(70)))
    assert "a table of 70 rows: Part, Units" in shelf.ask("Summarise stock.csv")["response"]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Summarise the employee handbook please", "handbook.md"),
        ("Summarise HANDBOOK.md for a new hire", "handbook.md"),
        ("요약 취업규칙.md를 세 줄로", "취업규칙.md"),
        ("요약 취업규칙을 짧게", "취업규칙.md"),
    ],
)
def test_the_document_is_found_by_its_name(two_documents, query, name):
    assert {each["source"] for each in two_documents.ask(query)["citations"]} == {name}


def test_this_file_is_the_one_that_the_chat_last_quoted(two_documents):
    answer = two_documents.ask("Summarise this file", "How much leave?", f"{SECTIONS['Leave']} [1]")
    assert answer["response"].startswith("Summary of handbook.md")


def test_in_doubt_it_asks_which_and_takes_a_name_as_the_reply(two_documents):
    asking = two_documents.ask("Summarise this file")
    assert asking["route"] == "none"
    answer = two_documents.ask("the handbook", "Summarise this file", asking["response"])
    assert answer["response"].startswith("Summary of handbook.md")


def test_a_missing_or_expired_document_is_not_summarised(shelf):
    shelf.add("old.txt", "The old rules gave 20 days of leave.", valid_until="2001-01-01")
    assert "no such document" in shelf.ask("Summarise nothing.pdf")["response"]
    assert "expired on 2001-01-01" in shelf.ask("Summarise old.txt")["response"]


def test_a_written_summary_is_used_if_it_is_faithful_and_whole(shelf, scripted):
    reply = f"{SECTIONS['Hours']} [1] {SECTIONS['Travel']} [3] {SECTIONS['Security']} [5]"
    answer = shelf.ask("Summarise this file", llm=scripted(reply)[1])
    assert f"{SECTIONS['Hours']} [1] {SECTIONS['Travel']} [2]" in answer["response"]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (f"{SECTIONS['Hours']} [1]", "left out"),
        ("Everyone gets 30 days of annual leave. [2]", "30 days"),
        (Reply(status=500), "HTTP 500"),
    ],
)
def test_any_other_written_summary_gives_way_to_quotations(shelf, scripted, reply, why):
    answer = shelf.ask("Summarise this file", llm=scripted(reply)[1])
    assert len(answer["citations"]) == len(SECTIONS)
    assert why in say(answer["reason"])
