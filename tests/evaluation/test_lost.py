import random
import unicodedata

import pytest

from pipeline.errors import QuestionError
from pipeline.evaluation.lost.diagnosis import diagnose
from pipeline.evaluation.lost.places import Words
from pipeline.evaluation.trials import rerun_at_size
from tests.answers.scripted_llm import ScriptedLLM
from tests.graph.world import GATE, LOCAL, WEB, add, say

ENGLISH = "The fitter’s “well-known” rule: tighten the flange to 2.5 Nm, and refill it every 24 months."
KOREAN = "연차 휴가는 입사 1년 뒤부터 25일이며, “반차”로도 쓸 수 있습니다."


@pytest.mark.parametrize(
    ("text", "pasted", "stands"),
    [
        (ENGLISH, 'FITTER\'S "well\u00adknown" rule: tight-\nen the \ufb02ange', True),
        (ENGLISH, "ighten the flange to 2.5\u00a0Nm, and ref", True),
        (ENGLISH, "every 24 months. [2]", True),
        (ENGLISH, "tighten the flange to 25 Nm", False),
        (ENGLISH, "and refill it every 2", False),
        (ENGLISH, "4 months", False),
        (ENGLISH, "fill", False),
        ("Keep it at -5 °C.", "5 °C", False),
        ("It covers 12 m².", "12 m2", True),
        ("Part: Filter | Price: $40", "Filter\t$40", True),
        ("See the guide (https://a.test/guide) before you start.", "the guide before you start", True),
        (KOREAN, unicodedata.normalize("NFD", '연차휴가는 입사 1년 뒤부\n터 25일이며, "반차"로도'), True),
        (KOREAN, "5일", False),
        ("연휴 가는 길", "휴가", False),
    ],
)
def test_a_paste_is_found_whatever_became_of_its_form_but_not_with_other_words_or_numbers(text, pasted, stands):
    assert Words(pasted).stand_in(text) == stands


def test_any_run_of_words_is_found_at_its_place_however_it_is_cut_and_spaced():
    chance = random.Random(0)
    for _ in range(200):
        words = chance.choice([ENGLISH, KOREAN]).split()
        cut, start = chance.randrange(1, len(words)), chance.randrange(len(words) - 3)
        chosen = words[start : chance.randrange(start + 3, len(words) + 1)]
        pasted = "".join(chance.choice([each, each.upper()]) + chance.choice([" ", "\n", " \t"]) for each in chosen)
        place = next(Words(pasted).places_in([{"text": " ".join(words[:cut])}, {"text": " ".join(words[cut:])}]))
        found = " ".join(each.passage["text"][slice(*each.span)] for each in place)
        assert list(filter(str.isalnum, found)) == list(filter(str.isalnum, "".join(chosen)))
        assert len(place) == 1 + (start < cut < start + len(chosen))


@pytest.mark.parametrize("text", ["", "?!", "word " * 500])
def test_no_words_or_too_many_are_refused(text):
    with pytest.raises(QuestionError, match="2,000 characters"):
        Words(text)


@pytest.fixture
def lost(session, chat):
    """`lost(question, words)` gives the run and its loss."""
    session.choose(web="off")

    def ask(question, words, **changes):
        session.library.wait_until_indexed()
        turn = say(session, chat, question)
        turn = session.wait(session.rerun(turn.id, 0, changes).id) if changes else turn
        return turn, diagnose(turn, words, session.library)

    return ask


def after_its_rerun(session, turn, loss, words):
    rerun = session.wait(session.rerun(turn.id, len(turn.steps) - 1, loss.reruns[0].changes).id)
    return diagnose(rerun, words, session.library).stage


@pytest.mark.parametrize(
    ("question", "words"), [(LOCAL, "lasts 24\nmonths"), (LOCAL, "twenty-four months"), ("연차 휴가는?", "휴가는25일")]
)
def test_words_in_the_reply_were_not_lost(lost, question, words):
    assert lost(question, words)[1].stage == "not_lost"


def test_words_that_no_document_has_were_not_read_and_the_nearest_text_is_shown(lost):
    _, loss = lost(LOCAL, "The kettle warranty lasts 36 months.")
    assert (loss.stage, loss.pieces[0][0].passage["source"], loss.lacking) == ("not_read", "manual.txt", ["36"])


def test_a_page_number_in_a_paste_is_passed_over_but_a_line_that_was_not_read_is_not(session, lost):
    turn, loss = lost(LOCAL, "The kettle warranty\r\n- 17 -\r\nlasts 24 months.")
    assert loss.stage == "not_lost"
    assert diagnose(turn, "The kettle warranty lasts 24 months.\nNot in Peru.", session.library).stage == "not_read"


def test_words_across_two_passages_were_cut_and_another_size_joins_them(session, lost):
    filler = " ".join(f"Crate {number} holds spare hinges and brass screws." for number in range(24))
    add(session, "store.txt", f"{filler} The cellar key hangs by stairs. Its tag is green and round.")
    words = "The cellar key hangs by stairs. Its tag is green"
    turn, loss = lost("Where does the cellar key hang?", words)
    assert (loss.stage, len(loss.pieces), loss.passage_size) == ("cut", 2, 300)
    before = session.library.document_passages("store.txt")
    rerun = session.chats.turn(rerun_at_size(session, turn, 300, lambda doing, done: None).id)
    assert (rerun.rerun_of, len(diagnose(rerun, words, session.library).pieces)) == (turn.id, 1)
    assert session.library.document_passages("store.txt") == before


def test_no_passage_size_is_offered_for_a_cut_at_a_heading(session, lost):
    add(session, "shed.md", "# Rakes\n\nRakes hang on hooks.\n\n# Spades\n\nSpades lean on the wall.")
    _, loss = lost(GATE, "hang on hooks. Spades Spades lean")
    assert (loss.stage, loss.passage_size) == ("cut", None)


@pytest.fixture
def crowded(session):
    """Forty sections are about the orchard gate, and none has its code."""
    add(session, "gates.md", "\n\n".join(f"# Gate {n}\n\nThe orchard gate has latch L{n}." for n in range(40)))
    add(session, "shed.txt", "Spades lean on walls.")


def test_a_passage_that_no_search_found_reaches_the_judge_in_the_rerun(session, crowded, lost):
    turn, loss = lost(GATE, "Spades lean on walls")
    assert (loss.stage, after_its_rerun(session, turn, loss, "Spades lean on walls")) == (
        "not_found",
        "under_threshold",
    )


def test_a_passage_ranked_too_low_is_read_in_the_rerun(session, crowded, lost):
    turn, _ = lost(GATE, "latch", tuning={"candidates": 2})
    words = turn.state["candidates"][4]["passage"]["text"]
    loss = diagnose(turn, words, session.library)
    assert (loss.stage, loss.pieces[0][1].rank) == ("ranked_low", 5)
    assert after_its_rerun(session, turn, loss, words) in ("under_threshold", "left_out")


@pytest.mark.parametrize(("question", "words"), [(GATE, "4417"), ("연차 휴가는?", "25일입니다")])
def test_a_passage_under_the_threshold_answers_in_the_rerun(session, lost, question, words):
    turn, loss = lost(question, words, threshold=1)
    assert (loss.stage, after_its_rerun(session, turn, loss, words)) == ("under_threshold", "not_lost")


def test_a_sentence_left_out_of_the_quotation_is_quoted_in_the_rerun(session, lost):
    add(session, "key.txt", "The cellar key hangs by the stairs. " + "Crates hold hinges. " * 40 + "Owls nest above.")
    turn, loss = lost("Where does the cellar key hang?", "Owls nest above")
    assert (loss.stage, after_its_rerun(session, turn, loss, "Owls nest above")) == ("left_out", "not_lost")


def test_words_in_several_places_are_judged_by_the_one_that_got_furthest(session, crowded, lost):
    add(session, "a-diary.txt", "We sang of zephyrine.")
    _, loss = lost(GATE, "zephyrine", threshold=1)
    assert (loss.stage, loss.pieces[0][0].passage["source"]) == ("under_threshold", "gate.txt")


def test_a_document_that_was_not_chosen_is_searched_in_the_rerun_and_an_expired_one_is_told_of(session, lost):
    turn, loss = lost(GATE, "4417", scope={"documents": ["manual.txt"]})
    assert (loss.stage, after_its_rerun(session, turn, loss, "4417")) == ("outside", "not_lost")
    add(session, "old.txt", "The orchard gate code is 9001.", valid_until="2001-01-01")
    assert "expired" in lost(GATE, "9001")[1].why["key"]


def test_a_run_that_graded_nothing_took_another_branch(lost):
    assert lost("hello", "4417")[1].stage == "other_branch"


def test_a_run_that_took_a_table_can_be_rerun_with_its_passages(session, lost):
    add(session, "stock.csv", "Part,Count\nHinge,4\nScrew,6\n")
    turn, loss = lost(GATE, "4417", plans=[{"table": "stock.csv", "operation": "count"}])
    assert (loss.stage, after_its_rerun(session, turn, loss, "4417")) == ("other_branch", "not_lost")


def test_nothing_is_claimed_of_a_document_that_has_changed_or_a_trace_that_is_erased(session, lost):
    turn, _ = lost(GATE, "4417")
    add(session, "gate.txt", "The orchard gate code is 5500.")
    assert diagnose(turn, "5500", session.library).stage == "unknown"
    session.remove(["manual.txt"])
    assert diagnose(session.chats.turn(turn.id), "4417", session.library).stage == "unknown"


def test_a_web_page_is_followed_as_a_document_is(session, chat):
    turn = say(session, chat, WEB)
    assert diagnose(turn, "urchins", session.library).stage == "not_lost"
    strict = session.wait(session.rerun(turn.id, 0, {"threshold": 1}).id)
    loss = diagnose(strict, "urchins", session.library)
    assert (loss.stage, after_its_rerun(session, strict, loss, "urchins")) == ("under_threshold", "not_lost")


def test_a_language_model_that_declines_is_named_as_the_cause(session, lost):
    with ScriptedLLM("NO_ANSWER") as server:
        session.parts.apply(server.settings(session.settings))
        session.choose(llm_role="judge")
        _, loss = lost(GATE, "4417")
    assert loss.stage == "under_threshold" and "language model" in loss.why["key"]
