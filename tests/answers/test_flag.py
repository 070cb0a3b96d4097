"""The flag, the quotations and trust, through the whole graph with the real models."""

from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.answers.flag import weights
from pipeline.assistant import Assistant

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
        "Solveig 페리는 언제 진수되었나요?": "The ferry Solveig was launched in 1987 at Bergen.",
    }.items():
        assert stocked.ask(question).response.startswith(f"{sentence} [1]"), question


def test_a_neighbour_is_no_answer_and_the_reason_says_what_is_missing(stocked):
    for question, told in {
        "At what pressure does the X-204 valve open?": "another item, not “X-204”",
        "How much does the X-310 weigh?": "gives no weight",
        "How many days of sick leave do employees receive?": "another sort, not “sick leave”",
        "How many sick days do full-time employees get?": "another sort, not “sick days”",
        "What is the top speed of the ferry Solveig?": "gives no speed",
        "What was the revenue in 2024?": "another year or number, not “2024”",
        "What is the status of order 10233?": "not “10233”",
        "How many litres does the bowl of the MX-7-B mixer hold?": "another item, not “MX-7-B”",
        "Who painted the Mona Lisa?": "No passage is about",
        "X-204 밸브는 몇 bar에서 열리나요?": "“X-204”이(가) 아닌",
    }.items():
        turn = stocked.ask(question)
        assert (turn.route, told in reason_of(turn)) == ("none", True), (question, reason_of(turn))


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


def test_a_veto_outweighs_everything_that_the_models_can_say():
    strongest = {"relevance": 6, "reader": 12, "reader, on a plain question": 12, "a plain question": 1}
    for veto in weights.VETOES:
        assert sum(weights.contributions(strongest | {veto: 1}).values()) < 0
