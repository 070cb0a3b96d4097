"""The flag, the quotations and trust, through the whole graph with the real models."""

from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.answers.flag import weights
from pipeline.assistant import Assistant
from pipeline.search.local import search_library

pytestmark = pytest.mark.models

DOCUMENTS = {
    "leave.md": "# Leave\n\n## Annual leave\n\nFull-time employees receive 25 days of annual leave a year.",
    "valves.txt": "The X-203 valve opens at 4 bar. It weighs 2.5 kg. The X-310 valve opens at 9 bar.",
    "ship.txt": "The ferry Solveig was launched in 1987 at Bergen. She carries 410 passengers.",
    "house.txt": "Welcome to the cottage. Bins go out on Friday. The gate code is 4417. Please park in the lane.",
    "results.txt": "Revenue in 2023 was 4.2 million euros.",
    "orders.csv": "Order ID,Customer,Status\n10231,Ames,shipped\n10232,Birk,cancelled\n",
    "mixer.md": "## Overview\n\nThe mixer MX-7-A suits bakeries.\n\n## Capacity\n\nThe mixer's bowl holds 20 litres.",
    "도서관.txt": "시립 도서관은 평일 오후 8시에 문을 닫는다. 책은 한 번에 다섯 권까지 빌릴 수 있다.",
}


@pytest.fixture
def assistant(settings, real_models):
    with closing(Assistant(replace(settings, web="off"), real_models)) as opened:
        yield opened


@pytest.fixture
def stocked(assistant):
    for name, text in DOCUMENTS.items():
        add(assistant, name, text)
    assistant.library.wait_until_indexed()
    return assistant


def add(assistant, name, text, **labels):
    assert assistant.library.add_upload(name, text.encode(), labels).status == "added"


def reason_of(turn):
    return next(step.update["reason"] for step in turn.steps if step.node == "grade")


def test_the_answering_sentence_comes_first_in_either_language(stocked):
    for question, sentence in {
        "What is the gate code?": "The gate code is 4417.",
        "where was the solveig launched": "The ferry Solveig was launched in 1987 at Bergen.",
        "How much does the X-203 weigh?": "It weighs 2.5 kg.",
        "At what pressure does the X-310 valve open?": "The X-310 valve opens at 9 bar.",
        "What is the status of order 10232?": "Order ID: 10232 | Customer: Birk | Status: cancelled",
        "How many litres does the bowl of the MX-7-A mixer hold?": "The mixer's bowl holds 20 litres.",
        "Tell me about annual leave": "Full-time employees receive 25 days of annual leave a year.",
        "도서관은 몇 시에 문을 닫나요?": "시립 도서관은 평일 오후 8시에 문을 닫는다.",
        "What time does the city library close?": "시립 도서관은 평일 오후 8시에 문을 닫는다.",
        "연차 휴가는 며칠인가요?": "Full-time employees receive 25 days of annual leave a year.",
        "Solveig 페리는 언제 진수되었나요?": "The ferry Solveig was launched in 1987 at Bergen.",
    }.items():
        assert stocked.ask(question).response.startswith(f"{sentence} [1]"), question


def test_a_neighbour_is_no_answer_and_the_reason_says_what_is_missing(stocked):
    for question, told in {
        "At what pressure does the X-204 valve open?": "another item, not “X-204”",
        "How much does the X-310 weigh?": "gives no weight",
        "How many days of sick leave do employees receive?": "another sort, not “sick leave”",
        "How many sick days do full-time employees get?": "another sort, not “sick days”",
        "정규직 직원의 병가는 1년에 며칠인가요?": "“병가”이(가) 아닌",
        "When does the city library close at weekends?": "another sort, not “weekends”",
        "What is the top speed of the ferry Solveig?": "gives no speed",
        "What was the revenue in 2024?": "another year or number, not “2024”",
        "What is the status of order 10233?": "not “10233”",
        "How many litres does the bowl of the MX-7-B mixer hold?": "another item, not “MX-7-B”",
        "Who painted the Mona Lisa?": "No passage is about",
        "X-204 밸브는 몇 bar에서 열리나요?": "“X-204”이(가) 아닌",
    }.items():
        turn = stocked.ask(question)
        assert (turn.route, told in reason_of(turn)) == ("none", True), (question, reason_of(turn))
        assert told in turn.response


def test_another_name_or_period_is_no_answer(assistant):
    add(assistant, "hotel.md", "# Marlow Hotel\n\nThank you for booking. Breakfast is served from 7 to 10.")
    assert assistant.ask("When does the Marlow Hotel serve breakfast?").route == "local"
    for question, told in {
        "When does the Fenwick Hotel serve breakfast?": "something else, not “Fenwick Hotel”",
        "when does the fenwick hotel serve breakfast": "something else, not “fenwick hotel”",
    }.items():
        turn = assistant.ask(question)
        assert (turn.route, told in turn.response) == ("none", True), (question, turn.response)
    add(assistant, "보고.txt", "2월에는 개발자 세 명을 채용했다.")
    assert assistant.ask("2월에는 개발자를 몇 명 채용했나요?").route == "local"
    assert "“5월”이(가) 아닌" in assistant.ask("5월에는 개발자를 몇 명 채용했나요?").response


def test_a_term_in_the_other_language_finds_its_passage_and_no_neighbour(assistant):
    add(assistant, "terms.txt", "The warranty lasts 24 months from the date of purchase.")
    add(assistant, "it.txt", "Laptops are replaced every four years.")
    assert assistant.ask("보증 기간은 얼마인가요?").citations[0]["source"] == "terms.txt"
    assert assistant.ask("노트북은 몇 년마다 교체하나요?").citations[0]["source"] == "it.txt"
    assert assistant.ask("휴대폰은 몇 년마다 교체하나요?").route == "none"


def test_keyword_search_alone_finds_a_passage_by_a_translated_term(assistant):
    add(assistant, "town.txt", "The pharmacy is on Mill Lane.")
    [candidate] = search_library("약국은 어디인가요?", assistant.library, assistant.models).candidates
    assert candidate["keyword"] is not None


def test_a_refusal_does_not_repeat_a_name_that_a_follow_up_took_from_an_answer(assistant):
    add(assistant, "team.txt", "Project Heron is led by Mira Holt.")
    history = [
        {"role": "user", "content": "Who leads Project Heron?"},
        {"role": "assistant", "content": "Project Heron is led by Mira Holt. [1]"},
    ]
    assistant.remove_document("team.txt")
    add(assistant, "other.txt", "The new designer was born in Leeds.")
    turn = assistant.ask("Where was she born?", history, threshold=0.99)
    assert "Mira" in reason_of(turn)
    assert (turn.route, "Mira" in turn.response) == ("none", False)


def test_a_korean_sentence_about_another_subject_is_neither_the_answer_nor_quoted_beside_it(assistant):
    add(assistant, "가람.md", "# 가람 도서관\n\n가람 도서관은 강가에 있다. 현재 관장은 2014년 8월에 취임하였다.")
    turn = assistant.ask("누리박물관의 현재 관장은 언제 취임했나요?")
    assert (turn.route, "“누리박물관”" in turn.response) == ("none", True), turn.confidence
    add(assistant, "누리.md", "# 누리박물관\n\n누리박물관은 산에 있다. 현재 관장은 2021년 3월에 취임하였다.")
    turn = assistant.ask("누리박물관의 현재 관장은 언제 취임했나요?")
    assert {citation["source"] for citation in turn.citations} == {"누리.md"}


def test_a_follow_up_is_answered_and_a_new_topic_is_left_alone(stocked):
    history = [{"role": "user", "content": "Where was the Solveig launched?"}]
    assert "410" in stocked.ask("and how many passengers does she carry?", history).citations[0]["quote"]
    assert "4417" in stocked.ask("What is the gate code?", history).citations[0]["quote"]
    assert stocked.ask("who painted the mona lisa", history).route == "none"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("winner", "loser", "shown"),
    [
        ({"trust": "high", "date": "2020-01-01"}, {"trust": "low", "date": "2025-06-01"}, "(2025-06-01, low trust)"),
        ({"date": "2025-06-01"}, {"date": "2020-01-01"}, "(2020-01-01, normal trust)"),
    ],
)
def test_trust_then_date_wins_and_the_other_is_shown(assistant, order, winner, loser, shown):
    policy = "Book trains early. Taxis need a receipt. Staff on a trip get a meal allowance of $40 a day. Fly economy."
    documents = [("policy.txt", policy, winner), ("wiki.txt", "The meal allowance is $55 a day.", loser)]
    for name, text, labels in documents[::order]:
        add(assistant, name, text, **labels)
    first, other = assistant.ask("How much is the meal allowance?").response.split("\n\n")
    assert first.startswith("Staff on a trip get a meal allowance of $40 a day. [1]")
    assert "$55" not in first
    assert f"wiki.txt {shown} says: The meal allowance is $55 a day." in other


def test_a_language_model_writes_from_the_winner_and_the_other_is_quoted(assistant, scripted):
    server, assistant.llm = scripted("The meal allowance is $40 a day. [1]")
    add(assistant, "wiki.txt", "The meal allowance is $55 a day.", trust="low")
    add(assistant, "policy.txt", "Book trains early. The meal allowance is $40 a day.", trust="high")
    written, other = assistant.ask("How much is the meal allowance?").response.split("\n\n")
    assert (written, other.endswith("$55 a day. [2]")) == ("The meal allowance is $40 a day. [1]", True)
    assert "$55" not in str(server.requests)


def test_a_newer_document_on_a_neighbouring_subject_neither_wins_nor_disagrees(assistant):
    add(assistant, "heron.txt", "The travel budget of Project Heron is $900.", date="2020-01-01")
    add(assistant, "kite.txt", "The travel budget of Project Kite is $500.", date="2025-01-01", trust="high")
    turn = assistant.ask("What is the travel budget of Project Heron?")
    assert turn.response == "The travel budget of Project Heron is $900. [1]"


def test_trust_neither_makes_an_answer_nor_hides_one(assistant):
    add(assistant, "policy.txt", "The meal allowance is reviewed by the finance team.", trust="high")
    add(assistant, "forum.txt", "The meal allowance is $55 a day.", trust="low")
    turn = assistant.ask("How much is the meal allowance?")
    assert turn.citations[0]["source"] == "forum.txt"
    assert "differs" not in turn.response


def test_an_expired_document_is_mentioned_only_where_it_would_have_answered(assistant):
    add(assistant, "offer.txt", "The winter discount is 30 percent.", valid_until="2001-01-01")
    turn = assistant.ask("How big is the winter discount?")
    assert (turn.route, "offer.txt" in turn.response, "30" in turn.response) == ("none", True, False)
    assert "offer.txt" not in assistant.ask("Who painted the Mona Lisa?").response


@pytest.mark.parametrize(
    "strongest",
    [
        {"reader": 12, "reader, on a plain question": 12, "a plain question": 1},
        {"no reader": 1, "ahead of the rest": 6},
        {"no reader": 1, "another language": 1, "alike in meaning": 4},
    ],
)
def test_a_veto_outweighs_everything_that_the_models_can_say(strongest):
    for veto in weights.VETOES:
        assert sum(weights.contributions(strongest | {"relevance": 6, veto: 1}).values()) < 0
