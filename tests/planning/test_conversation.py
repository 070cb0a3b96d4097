"""Follow-ups, and messages about the last answer, in a stored chat and from a bare history."""

import pytest

from pipeline import build_graph
from tests.graph.world import GATE, LOCAL, NOWHERE, WEB, add, nodes_of, say

RULES = """# Parking

Parking costs 4 euros. Bicycles stand free in the yard. Vans need a permit from the porter.

# Noise

Quiet hours start at ten."""
PARKING = "What does parking cost in euros?"


@pytest.fixture(params=["stored", "bare"])
def converse(request, session, chat):
    """Says each message in turn, and gives the last turn."""
    history = []

    def converse(*messages):
        for message in messages:
            turn = say(session, chat, message) if request.param == "stored" else session.ask(message, history)
            history.extend([{"role": "user", "content": message}, {"role": "assistant", "content": turn.response}])
        return turn

    add(session, "rules.md", RULES)
    return converse


def test_a_follow_up_is_read_with_the_question_that_set_the_subject(converse):
    turn = converse(PARKING, "and bicycles?", "Thanks", "and vans?")
    assert (turn.state["request"]["earlier"], turn.state["question"]) == ([PARKING, "and bicycles?"], "and vans?")
    assert "Vans need a permit" in turn.response


def test_a_follow_up_reads_what_was_cited_whatever_the_search_finds(converse):
    turn = converse(PARKING, "and zzz?")
    assert turn.steps[1].update["candidates"][0]["passage"]["heading"] == "Parking"
    assert turn.state["request"]["leads"]


def test_a_new_subject_is_left_alone(converse):
    assert converse(PARKING, LOCAL).state["question"] == LOCAL


def test_a_follow_up_goes_to_the_web_in_the_users_own_words(converse, web):
    converse(WEB, "and where do they float?")
    assert web.queries[-1] == f"{WEB} and where do they float?"


def test_are_you_sure_shows_the_whole_source(converse, web):
    turn = converse(PARKING, "Are you sure?")
    assert nodes_of(turn) == ["resolve_query", "revisit"]
    assert "Vans need a permit" in turn.citations[0]["quote"] and web.requests == []


def test_a_thank_you_does_not_hide_the_last_answer(converse):
    assert "Vans need a permit" in converse(PARKING, "Thanks", "Are you sure?").response


def test_tell_me_more_gives_the_rest_of_the_section_then_more_on_the_subject(session, converse, web):
    assert "Bicycles stand free" in converse(PARKING, "Tell me more").response
    add(session, "season.txt", "A season's parking may cost fewer euros.")
    assert "season's parking" in converse("Tell me more").response
    assert converse("Tell me more").response == "I found nothing more on that subject."
    assert web.requests == []


@pytest.mark.parametrize("message", ["The first one", "Are you sure?"])
def test_a_decline_that_waits_at_the_web_pause_is_the_last_answer(session, chat, message):
    session.choose(web="ask")
    say(session, chat, GATE)
    paused = say(session, chat, "Does the kettle warranty cover dents and rust abroad?")
    assert paused.pause
    assert say(session, chat, message).citations[0]["passage"]["id"] == paused.closest[0]["passage"]["id"]


@pytest.mark.parametrize("first", [[], [LOCAL, "and who painted Mars, Pluto or Io?"]])
def test_a_follow_up_follows_the_web_query_as_it_was_edited(session, chat, first):
    session.choose(web="ask")
    *_, paused = (say(session, chat, each) for each in first or [NOWHERE])
    session.allow_web(paused.id, WEB)
    assert session.wait(paused.id).route == "web"
    assert say(session, chat, "and where do they float?").pause.query == f"{WEB} and where do they float?"


def test_that_is_wrong_gives_the_next_best_and_never_the_web(session, converse, web):
    add(session, "garage.txt", "The cost of garage parking is 9 euros.", trust="low")
    add(session, "street.txt", "The cost of street parking is 2 euros.", trust="high")
    first = converse(PARKING)
    second = converse("That is wrong")
    assert first.citations[0]["source"] == "street.txt"
    assert second.route == "local" and not {c["source"] for c in first.citations} & {
        c["source"] for c in second.citations
    }
    assert web.requests == []


def test_that_is_wrong_after_more_does_not_bring_the_same_answer_back(session, chat):
    add(session, "rules.md", "# Parking\n\nThe cost of street parking is 2 euros.\n\n# Fines\n\nPay within a week.")
    first, *_, last = (say(session, chat, each) for each in (PARKING, "Tell me more", "Tell me more", "That is wrong"))
    assert first.citations[0]["passage"]["id"] in last.state["request"]["rejected"]
    assert first.citations[0] not in last.citations


@pytest.mark.parametrize("message", ["Are you sure?", "Tell me more", "That is wrong", "The second one"])
def test_with_no_last_answer_nothing_is_searched_for(converse, web, message):
    turn = converse(message)
    assert (turn.route, nodes_of(turn), web.requests) == ("none", ["resolve_query", "revisit"], [])


@pytest.mark.parametrize("choice", ["The second one", "2", "manual"])
def test_a_listed_document_can_be_picked(converse, choice):
    assert "2. manual.txt" in converse("Summarise it").response
    assert converse(choice).response.startswith("Summary of manual.txt")


def test_the_first_one_takes_a_closest_passage(session, chat):
    session.choose(web="off")
    declined = say(session, chat, "Does the kettle warranty cover dents and rust abroad?")
    assert say(session, chat, "The first one").citations[0]["passage"]["id"] == declined.closest[0]["passage"]["id"]


def test_the_last_answer_is_not_shown_again_once_its_document_has_gone_or_left_the_scope(session, chat):
    say(session, chat, LOCAL)
    session.chats.set_scope(chat.id, {"documents": ["gate.txt"]})
    assert "24 months" not in say(session, chat, "Are you sure?").response
    session.chats.set_scope(chat.id, {})
    say(session, chat, LOCAL)
    session.remove(["manual.txt"], keep_quotations=True)
    assert "24 months" not in say(session, chat, "Are you sure?").response


def test_small_talk_is_answered_in_its_language_and_the_list_keeps_to_the_scope(session):
    session.library.edit(["gate.txt"], {"valid_until": "2001-01-01", "collection": "farm"})
    assert session.ask("안녕하세요").response.startswith("안녕하세요")
    listed = session.ask("Which documents do I have?", scope={"collections": ["farm"]})
    assert listed.response == "You have 1 document:\n1. gate.txt (expired)"


def test_a_planner_of_ones_own_is_passed_through_the_context(session):
    from pipeline.planning.plans import Plan

    class Fixed:
        def plan(self, query, history, scope):
            return Plan(LOCAL, "Always the kettle.")

    assert "24 months" in build_graph(session.parts).invoke({"query": WEB}, context={"planner": Fixed()})["response"]


def test_a_name_in_the_last_answer_is_searched_for_but_never_sent(session, converse, web):
    add(session, "team.txt", "The otter project leader is Mira Holt.")
    turn = converse("Who is the otter project leader?", "and where was she born?")
    assert turn.state["request"]["names"] == "Mira Holt"
    assert web.queries == ["Who is the otter project leader? and where was she born?"]


@pytest.mark.parametrize("message", ["{talk} {question}", "{question} {talk}"])
def test_the_question_is_found_in_a_long_message(session, message):
    talk = "Well, " + "so " * 70 + "it is. " + "As it is, " * 20 + "so be it."
    assert "24 months" in session.ask(message.format(talk=talk, question=LOCAL)).response
