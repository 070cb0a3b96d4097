import pytest

from pipeline.llm.client import prompt_cost
from pipeline.llm.tokens import estimate_tokens
from pipeline.planning.history import HISTORY_TOKENS, MOST_TURNS, SUMMARY_STRIDE, trim_history
from tests.answers.scripted_llm import Reply


def chat_of(turns, topic="part", padding=""):
    pairs = ((f"What is {topic} {n}?", f"It is number {n}.{padding}") for n in range(turns))
    return [{"role": role, "content": text} for q, a in pairs for role, text in (("user", q), ("assistant", a))]


def test_a_short_chat_is_kept_whole_and_needs_no_model(scripted):
    server, llm = scripted()
    assert trim_history(chat_of(5), llm)["messages"] == chat_of(5)
    assert server.requests == []


@pytest.mark.parametrize("padding", ["", " 길게 쓴 답변입니다." * 40])
def test_a_long_chat_keeps_its_latest_whole_turns_within_the_budget(scripted, padding):
    chat = chat_of(500, padding=padding)
    trimmed = trim_history(chat, scripted(llm_context=16384)[1], summarise=False)
    assert 0 < trimmed["kept_turns"] == 500 - trimmed["dropped_turns"] <= MOST_TURNS
    assert trimmed["messages"] == chat[-2 * trimmed["kept_turns"] :]
    assert sum(estimate_tokens(message["content"]) for message in trimmed["messages"]) <= HISTORY_TOKENS
    assert chat == chat_of(500, padding=padding)


def test_a_latest_turn_over_the_budget_is_shortened_not_lost(scripted):
    question, answer = trim_history(chat_of(2, padding=" word" * 5000), scripted()[1], summarise=False)["messages"]
    assert question["content"] == "What is part 1?"
    assert answer["content"].startswith("It is number 1.")


def test_dropped_turns_are_summarised_from_the_first_on_and_not_at_every_turn(scripted):
    server, llm = scripted("They spoke of valves.", llm_context=2048)
    summaries = {trim_history(chat_of(turns, "valve"), llm)["summary"] for turns in range(501, 501 + SUMMARY_STRIDE)}
    assert summaries == {"They spoke of valves."}
    [sent] = server.requests
    assert prompt_cost(sent["messages"]) <= llm.prompt_limit
    assert all(f"valve {n}?" in sent["messages"][1]["content"] for n in (0, 246, 495))


def test_a_failed_summary_costs_only_the_summary(scripted):
    trimmed = trim_history(chat_of(50, "gear"), scripted(Reply(status=500))[1])
    assert (trimmed["summary"], trimmed["kept_turns"]) == ("", MOST_TURNS)
