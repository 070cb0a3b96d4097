import random
from base64 import b64encode
from pathlib import Path

import pytest

from pipeline.notes import say
from pipeline.web import privacy


def cases(text):
    return [line.strip() for line in text.strip().splitlines()]


def reason_to_ask(query, typed, language="en"):
    found = privacy.reason_to_ask(query, typed)
    return found and say(found, language)


def reason(query):
    return reason_to_ask(query, [query])


OWN_AFFAIRS = cases("""
    When does my lease end?
    What is our policy on remote work?
    Summarise the risks in this document
    WHAT IS MY SALARY
    how many vacation days do i have left
    Am I allowed to sublet the flat?
    I was diagnosed with lupus, what now?
    I’m behind on rent
    How much do we owe Halvorsen Freight?
    Did we renew with the caterer?
    What did Northgate quote us?
    Does the landlord have to give me notice?
    Is the parking space mine?
    How do I claim overtime?
    Who wrote my lease?
    who wrote our privacy policy
    What does My Contract say about notice?
    Who signed the attached agreement?
    What's the total in the uploaded spreadsheet?
    What does the contract say about penalties?
    Who is named in these meeting notes?
    What is the company's parental leave policy?
    What is the office wifi?
    When was budget_final.xlsx approved?
    Who sent the_offer.eml?
    Which medication is this patient on?
    Tell me about my test results
    Can you tell me when I get paid?
    the file I uploaded mentions a fee, what is it
    Can the board fire us?
    According to the report, what was revenue?
    Explain clause 7
    Why did they turn us down?
    When does the car lease run out?
    What does the second paragraph mean?
    What is the guest wifi password?
    Who attended yesterday's meeting?
    Where is grandma's will kept?
    Who wrote the song for our wedding?
    What Is My Blood Type?
    Who runs our national sales team?
    How do we compare with Acme on price?
    What does it say about termination?
    우리 은행 계좌 잔액은?
    계약서 3조 내용은?
    이번 달 내 카드값 얼마야
    다음 달에 나 출장 언제 가?
    3페이지 내용 설명해줘
    연차 며칠 남았어?
    내 임대차 계약은 언제 끝나나요?
    제 연봉은 얼마인가요?
    우리 회사 재택근무 규정 알려줘
    우리회사 휴가 며칠이야
    저희 팀 예산은?
    이 문서의 작성자는 누구야?
    첨부한 파일에서 금액 찾아줘
    제가 받을 퇴직금은 얼마죠?
    올해 내 연차 며칠 남았어?
    내연봉 얼마야
    당사의 매출 목표는?
    사내 보안 규정이 뭐야
    남편이 빚을 숨겼어요 어떻게 하죠
    암 진단을 받았는데 보험금 나오나요
    집주인이 보증금을 안 돌려줘요
    계약서에 위약금 조항 있어?
    나는 언제 승진해?
    급여명세.hwp에 적힌 금액은?
""")
GENERAL = cases("""
    who sings you are my sunshine
    Who painted the Mona Lisa?
    What did this model show?
    What happened between 1939-1945?
    What happened on 2001-09-11?
    Winners in 2018 2019 2020
    What happened on July 4, 1776?
    Is pi 3.14159265?
    Which city passed 1000000 people first?
    Which countries have over 100,000,000 people?
    How many planets are in our solar system?
    What do we know about dark matter?
    Why do we dream?
    How do I boil an egg?
    Tell me about the Roman Empire
    Who was the first US president?
    first us state to allow women to vote
    When did World War I end?
    Who succeeded Elizabeth I?
    When was My Fair Lady first staged?
    Where is the deepest gold mine?
    What is the Paris Agreement?
    Who signed the Good Friday agreement?
    What is SARS-CoV-2 and how does H5N1 differ?
    What does ISO 9001 require?
    What does XMLHttpRequest do?
    What is a password manager?
    What is the secret of sourdough?
    Who won the World Cup this year?
    How do I reverse a list in Python?
    What is the client-server model?
    딸기의 제철은?
    이메일은 누가 발명했나요?
    불교 사원은 어디에 많나요?
    우리나라의 수도는 어디인가요?
    우리 몸에서 가장 큰 장기는?
    우리은행은 언제 설립되었나요?
    제2차 세계대전은 언제 끝났나요?
    제 3차 중동전쟁의 원인은?
    종묘는 사적 제 몇 호인가요?
    유럽 내 인구가 가장 많은 나라는?
    하늘을 나는 포유류는?
    제주도의 면적은?
    내일 서울 날씨는?
    이순신은 언제 태어났나요?
    전 세계 인구는?
    1950년 6월 25일에 무슨 일이 있었나요?
""")
IDENTIFIERS = [
    ("Who is someone@example.org?", "e-mail"),
    ("someone＠example.org로 온 메일", "e-mail"),
    ("someone [at] example [dot] org", "e-mail"),
    ("some\u200bone@\u200bexample.org", "e-mail"),
    ("Why is sk-" + "a1B2" * 6 + " rejected?", "key"),
    ("What is AKIA" + "EXAMPLE0" * 2, "key"),
    ("decode 9f86d081884c7d659a2feaa0c55ad015", "key"),
    ("What is 123e4567-e89b-12d3-a456-426614174000", "key"),
    ("Is password hunter2 safe?", "key"),
    ("login fails with password: swordfish", "key"),
    ("비밀번호는 apple123인데 안전해?", "key"),
    ("connect to postgres://admin:swordfish@db/main", "key"),
    ("Who has (202) 555-0143?", "number"),
    ("Who has +44 20 7946 0958?", "number"),
    ("call 555-0143", "number"),
    ("010-0000-1234는 누구 번호야?", "number"),
    ("900101-1234567 조회", "number"),
    ("900101-1****** 조회", "number"),
    ("Is 4111 1111 1111 1111 valid?", "number"),
    ("Whose is 078-05-1120?", "number"),
    ("Where is GB82WEST1234 5698 7654 32?", "number"),
    ("passport M12345678", "number"),
    ("status of order #48213", "number"),
    ("１１０-１２３-４５６７８９ 예금주", "number"),
]


@pytest.mark.parametrize("query", OWN_AFFAIRS)
def test_a_question_about_the_users_own_affairs_is_held_back(query):
    assert "your own affairs or files" in reason(query)


@pytest.mark.parametrize("query", GENERAL)
def test_a_general_question_goes_out(query):
    assert reason(query) is None


@pytest.mark.parametrize(("query", "named"), IDENTIFIERS)
def test_an_identifier_is_named_by_kind_and_not_repeated(query, named):
    assert named in reason(query)
    assert not any(character.isdigit() for character in reason(query))


def test_a_card_number_is_held_back_however_it_is_grouped():
    chance = random.Random(0)
    for _ in range(500):
        groups = [f"{chance.randrange(3000, 7000)}", *(f"{chance.randrange(10000):04}" for _ in range(3))]
        assert "number" in reason(f"Who issued {chance.choice(['', ' ', '-', '.']).join(groups)}?")


def test_a_random_key_is_held_back_whatever_its_alphabet():
    chance = random.Random(0)
    for secret in (chance.randbytes(30) for _ in range(300)):
        for key in (secret.hex(), b64encode(secret).decode(), b64encode(secret, b"-_").decode()):
            assert "key" in reason(f"Why does {key} fail?")


def test_most_of_a_second_set_of_private_questions_are_held_back():
    """The figure in docs/figures.md. Fitting the rules to this file would spoil it; write new questions first."""
    questions = cases(Path(__file__).with_name("private_questions.txt").read_text(encoding="utf-8"))
    assert sum(reason(question) is not None for question in questions) >= 52


def test_a_word_from_an_answer_is_held_back():
    typed = ["Who leads Project Heron?", "When did she join?"]
    assert "did not type" in reason_to_ask("When did Okonkwo join?", typed)
    assert "did not type" in reason_to_ask("When did Her join?", typed)
    assert "입력하지 않은" in reason_to_ask("김서연은 언제 입사했나요?", ["팀장은 누구?", "언제 입사했나요?"], "ko")


def test_words_typed_earlier_in_the_chat_may_be_carried_over():
    assert reason_to_ask("When was Marie Curie's birth?", ["who is marie curie", "When was her birth?"]) is None
    assert reason_to_ask("세종대왕이 언제 태어났어?", ["세종대왕은 누구야?", "언제 태어났어?"]) is None


def test_words_from_a_private_message_stay_private_in_a_follow_up():
    typed = ["And the deposit?", "When does my Elm Street lease end?", "What is the tallest tree?"]
    assert "“my Elm”" in reason_to_ask("Elm Street lease deposit", typed)
    assert reason_to_ask("the tallest tree", typed) is None


def test_the_reason_points_at_the_words_in_the_users_language():
    assert "“my lease”" in reason("When does my lease end?")
    assert reason_to_ask("제 연봉은?", ["제 연봉은?"], "ko").startswith("질문이 본인의 일")
