import pytest

from pipeline.answers.followups import resolve_followup


def resolved(shelf, query, *earlier):
    """`earlier` alternates between the user and the assistant."""
    history = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(earlier)]
    return resolve_followup(query, history, shelf.library, shelf.models).query


@pytest.mark.parametrize(
    ("previous", "query", "expected"),
    [
        ("Where was the Meridian launched?", "and when did she leave?", "when did Meridian leave?"),
        ("How loud is the X-310?", "What is its weight?", "What is X-310's weight?"),
        ("How much does the X-203 weigh?", "And the X-204?", "How much does the X-204 weigh?"),
        ("How much does the X-203 weigh?", "What about the price?", "What is the price of X-203?"),
        ("What is the hotel limit in London?", "And in Berlin?", "What is the hotel limit in Berlin?"),
        ("How long is maternity leave?", "What about sick leave?", "How long is sick leave?"),
        ("How loud is the X-310?", "Oops, I meant what about the X-203, please?", "How loud is the X-203?"),
        ("연차 휴가는 며칠인가요?", "그건 어떻게 신청해요?", "연차 휴가 어떻게 신청해요?"),
        ("AP-300의 소비 전력은?", "그럼 무게는?", "AP-300의 무게는?"),
    ],
)
def test_wording_that_points_back_is_completed(shelf, previous, query, expected):
    assert resolved(shelf, query, previous) == expected


@pytest.mark.parametrize(
    "query",
    [
        "Who painted the Mona Lisa?",
        "how long is the warranty",
        "Is it possible to pay by card?",
        "Where is Lisbon and how big is it?",
        "헤파 필터 교체 주기는?",
    ],
)
def test_a_new_topic_is_not_dragged_back(shelf, query):
    shelf.add("ship.txt", "The Meridian was launched at Gdansk.")
    shelf.add("terms.txt", "The warranty lasts 24 months.")
    assert resolved(shelf, query, "Where was the Meridian launched?") == query


def test_a_person_is_taken_from_the_reply_and_kept_over_a_thank_you_and_later_turns(shelf):
    chat = ["Who leads Project Heron?", "Project Heron is led by Mira Holt. [1]"]
    assert resolved(shelf, "When did she join?", *chat) == "When did Mira Holt join?"
    chat += ["When did she join?", "In 2019. [1]", "Thanks!", "Glad to help."]
    assert resolved(shelf, "and when did she leave?", *chat) == "when did Mira Holt leave?"


def test_a_question_with_no_subject_keeps_the_previous_one_where_the_documents_fit(shelf):
    shelf.add("kite.txt", "The budget is small: the Kite budget is $5.")
    shelf.add("heron.txt", "Heron replaces the old test rig in Leeds, on a budget of $900.")
    assert resolved(shelf, "What is the budget?", "Who leads Heron?") == "What is the budget (Heron)?"
