"""Through the whole graph with the real models."""

from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.models.local import Models
from pipeline.models.specs import SIFTER
from pipeline.session import Session
from tests.graph.world import add

pytestmark = pytest.mark.models

DOCUMENTS = {
    "leave.md": "# Leave\n\n## Annual leave\n\nFull-time employees receive 25 days of annual leave a year.\n\n"
    "## Bereavement\n\nOn the death of a close relative, employees may take three paid days.",
    "valves.txt": "The X-203 valve opens at 4 bar. It weighs 2.5 kg. The X-310 valve opens at 9 bar.",
    "ship.txt": "The ferry Solveig was launched in 1987 at Bergen. She carries 410 passengers.",
    "house.txt": "Welcome to the cottage. Bins go out on Friday. The gate code is 4417. Please park in the lane.",
    "results.txt": "Revenue in 2023 was 4.2 million euros.",
    "도서관.txt": "시립 도서관은 평일 오후 8시에 문을 닫는다. 책은 한 번에 다섯 권까지 빌릴 수 있다.",
}


@pytest.fixture
def session(settings, real_models):
    with closing(Session(replace(settings, web="off"), real_models)) as opened:
        yield opened


@pytest.fixture
def stocked(session):
    for name, text in DOCUMENTS.items():
        add(session, name, text)
    session.library.wait_until_indexed()
    return session


def test_the_sentence_that_answers_is_marked_in_either_language_and_in_other_words(stocked):
    wanted = {
        "What is the gate code?": "The gate code is 4417.",
        "my grandma died, can i get time off": "On the death of a close relative, employees may take three paid days.",
        "where was the solveig launched": "The ferry Solveig was launched in 1987 at Bergen.",
        "At what pressure does the X-310 valve open?": "The X-310 valve opens at 9 bar.",
        "Tell me about annual leave": "Full-time employees receive 25 days of annual leave a year.",
        "도서관은 몇 시에 문을 닫나요?": "시립 도서관은 평일 오후 8시에 문을 닫는다.",
        "What time does the city library close?": "시립 도서관은 평일 오후 8시에 문을 닫는다.",
        "연차 휴가는 며칠인가요?": "Full-time employees receive 25 days of annual leave a year.",
    }
    marked = {q: next((c["direct"] for c in stocked.ask(q).citations if "direct" in c), None) for q in wanted}
    assert marked == wanted


def test_a_near_miss_is_declined_with_its_closest_passage_and_another_topic_with_none(stocked):
    for question, source in {
        "At what pressure does the X-204 valve open?": "valves.txt",
        "What is the top speed of the ferry Solveig?": "ship.txt",
        "What was the revenue in 2024?": "results.txt",
        "도서관 연체료는 얼마인가요?": "도서관.txt",
    }.items():
        turn = stocked.ask(question)
        assert (turn.route, source in [each["source"] for each in turn.closest]) == ("none", True), question
    turn = stocked.ask("Who painted the Mona Lisa?")
    assert (turn.route, turn.closest) == ("none", [])


def test_a_follow_up_is_answered_a_new_topic_left_alone_and_two_parts_answered_apart(stocked):
    history = [{"role": "user", "content": "Where was the Solveig launched?"}]
    assert "410" in stocked.ask("and how many passengers does she carry?", history).response
    assert "4417" in stocked.ask("What is the gate code?", history).response
    assert stocked.ask("who painted the mona lisa", history).route == "none"
    both = stocked.ask("What is the gate code and when was the Solveig launched?")
    assert [each["source"] for each in both.citations] == ["house.txt", "ship.txt"]


def test_a_messages_intent_is_read_in_both_languages(real_models):
    wanted = {
        "greeting": ["Hey there, how are you?", "안녕하세요~"],
        "thanks": ["thank you so much, that was really helpful", "고마워요 ㅎㅎ"],
        "help": ["What can you do?", "뭘 할 수 있어?"],
        "documents": ["Which documents do I have?", "내가 올린 파일 뭐 있어?"],
        "summary": ["Can you summarize the handbook?", "취업규칙.md를 요약해 주세요"],
        "sure": ["Are you sure?", "확실해요?"],
        "more": ["Tell me more", "더 자세히 알려줘"],
        "wrong": ["No, that is wrong", "그거 틀렸어"],
        "second": ["the second one", "두 번째 거"],
        "search": [
            "Which documents do I need for a visa?",
            "Hello, what is the notice period?",
            "감사 보고서는 언제 내나요?",
        ],
    }
    read = {each: real_models.parser.parse(each).intents for messages in wanted.values() for each in messages}
    assert [
        each
        for intent, messages in wanted.items()
        for each in messages
        if max(read[each], key=read[each].get) != intent
    ] == []


@pytest.mark.parametrize(
    ("winner", "loser", "shown"),
    [
        (
            {"trust": "high", "date": "2020-01-01"},
            {"trust": "low", "date": "2025-06-01"},
            "wiki.txt (2025-06-01, low trust) says:",
        ),
        ({"date": "2025-06-01"}, {"date": "2020-01-01"}, "Earlier, wiki.txt (2020-01-01) said:"),
    ],
)
def test_trust_then_date_wins_whatever_the_wording_and_the_other_is_shown(session, winner, loser, shown):
    add(session, "policy.txt", "Book trains early. Staff on a trip get $40 a day for meals. Fly economy.", **winner)
    add(session, "wiki.txt", "The meal allowance is $55 a day.", **loser)
    first, other = session.ask("How much is the meal allowance?").response.split("\n\n")
    assert "$40" in first and "$55" not in first
    assert f"{shown} The meal allowance is $55 a day." in other


def test_a_language_model_writes_from_the_winner_and_the_other_is_quoted(session, scripted):
    server, session.parts.llm = scripted("The meal allowance is $40 a day. [1]")
    add(session, "wiki.txt", "The meal allowance is $55 a day.", trust="low")
    add(session, "policy.txt", "Book trains early. The meal allowance is $40 a day.", trust="high")
    written, other = session.ask("How much is the meal allowance?").response.split("\n\n")
    assert (written, other.endswith("$55 a day. [2]")) == ("The meal allowance is $40 a day. [1]", True)
    assert "$55" not in str(server.requests)


def test_trust_neither_makes_an_answer_nor_hides_one(session):
    add(session, "heron.txt", "The travel budget of Project Heron is $900.", date="2020-01-01", trust="low")
    add(session, "kite.txt", "The travel budget of Project Kite is $500.", date="2025-01-01", trust="high")
    add(session, "policy.txt", "Travel budgets are reviewed by the finance team.", trust="high")
    assert session.ask("What is the travel budget of Project Heron?").citations[0]["source"] == "heron.txt"


def test_an_expired_document_is_mentioned_only_where_it_would_have_answered(session):
    add(session, "offer.txt", "The winter discount is 30 percent.", valid_until="2001-01-01")
    turn = session.ask("How big is the winter discount?")
    assert (turn.route, "offer.txt" in turn.response, "30" in turn.response) == ("none", True, False)
    assert "offer.txt" not in session.ask("Who painted the Mona Lisa?").response


@pytest.mark.parametrize("setting", ["judge_model", "reranker_model"])
def test_any_cross_encoder_can_judge_or_rerank(settings, setting):
    settings = replace(settings, web="off", **{setting: SIFTER.name})
    with closing(Session(settings, Models(settings))) as session:
        add(session, "ship.txt", DOCUMENTS["ship.txt"])
        turn = session.ask("When was the ferry Solveig launched?")
        assert turn.citations[0]["direct"] == "The ferry Solveig was launched in 1987 at Bergen."
        assert session.ask("Who painted the Mona Lisa?").route == "none"


def test_a_document_that_is_named_in_plain_words_is_summarised_and_a_question_on_it_searched(session):
    add(session, "annual-report.md", "Sales rose by 4 percent. The Oslo office opened in May. Costs were flat.")
    add(session, "menu.txt", "Soup is served on Mondays.")
    for asked in ("Summarise the annual report", "Give me a summary of the annual report"):
        assert session.ask(asked).response.startswith("Summary of annual-report.md")
    assert session.ask("What does the annual report say about the Oslo office?").graded
