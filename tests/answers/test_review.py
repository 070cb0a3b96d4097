import random
import re
from types import SimpleNamespace

import pytest

from pipeline.answers.checks import exact
from pipeline.answers.checks.names import Names
from pipeline.answers.claims import split_into_claims, split_into_lines
from pipeline.answers.review import checked_lines, only_seems_to_decline, review_draft
from pipeline.cli.check_command import sentences_of
from pipeline.errors import ModelError
from pipeline.models.entailment import Inference
from pipeline.notes import note
from tests.answers import review_cases as cases
from tests.fakes import FakeModels

NUMBER_GAP = "(Withheld: it has a number that the sources do not give.)"
STEPS = cases.passage("To reset the pump:\n1. Unplug the cable.\n2. Hold the button for 5 seconds.\n3. Open the valve.")


def verdict_on(reply, question="How long is the warranty?", models=None, passages=cases.PASSAGES, **options):
    return review_draft(question, cases.draft(reply, passages), models or FakeModels(), **options)


def quotes(verdict):
    return [citation["quote"] for citation in verdict["answer"]["citations"]]


@pytest.mark.models
@pytest.mark.parametrize(("question", "reply"), cases.FAITHFUL + cases.FAITHFUL_IN_TRANSLATION)
def test_a_faithful_reply_stands_and_quotes_its_passage(question, reply, real_models):
    verdict = verdict_on(reply, question, real_models)
    assert verdict["answer"], verdict["reason"]
    assert [check for check in verdict["checks"] if check["problem"]] == []
    assert all(each["quote"] and each["quote"] in each["passage"]["text"] for each in verdict["answer"]["citations"])


@pytest.mark.models
@pytest.mark.parametrize(("question", "reply"), cases.UNFAITHFUL + cases.UNFAITHFUL_IN_TRANSLATION)
def test_an_unfaithful_direct_answer_is_not_left_standing(question, reply, real_models):
    verdict = verdict_on(reply, question, real_models)
    assert verdict["answer"] is None


def test_a_failed_sentence_is_withheld_with_why_and_the_rest_cites_its_own_words():
    verdict = verdict_on("The pump warranty lasts 24 months [1]. Repairs cost $99 [1]. Mira Holt joined in 2019 [2].")
    response = verdict["answer"]["response"]
    assert response.startswith(f"The pump warranty lasts 24 months. [1] {NUMBER_GAP} Mira Holt joined in 2019. [2]")
    assert quotes(verdict)[0] == "The warranty lasts 24 months for the pump and 6 months for the battery."
    assert quotes(verdict)[1].endswith("She joined the company in March 2019.")
    assert [bool(check["problem"]) for check in verdict["checks"]] == [False, True, False]
    assert "$99" in verdict["checks"][1]["problem"]


def test_a_failed_first_sentence_means_quoting_but_not_in_a_summary():
    reply = "The warranty lasts 36 months [1]. It covers manufacturing defects [1]."
    assert verdict_on(reply)["answer"] is None
    assert "quoted" in verdict_on(reply)["note"]
    assert verdict_on(reply, summarising=True)["answer"]["response"].startswith(NUMBER_GAP)


def test_the_reason_is_in_the_language_of_the_question():
    verdict = verdict_on("연차 휴가는 25일입니다 [4]. 병가는 77일입니다 [4].", "연차는 며칠인가요?")
    assert verdict["answer"]["response"].endswith("(이 부분은 뺐습니다: 출처에 없는 숫자가 들어 있습니다.)")


def test_steps_keep_their_numbers_and_a_withheld_one_its_place():
    reply = "To reset the pump:\n\n1. **Unplug** the cable.\n2. Hold the button for 9 seconds.\n3. Open the valve. [1]"
    response = verdict_on(reply, "How do I reset it?", passages=[STEPS])["answer"]["response"]
    lines = re.sub(r" \[\d\]", "", response).split("\n")
    assert lines == ["To reset the pump:", "", "1. Unplug the cable.", f"2. {NUMBER_GAP}", "3. Open the valve."]


def test_a_table_keeps_its_columns_and_each_row_is_checked():
    reply = "Visitors | Pay\n:--|--:\nAdults | $20 [3]\nChildren | $9 [3]"
    lines = verdict_on(reply, "What do they pay?")["answer"]["response"].split("\n")
    assert lines == ["| Visitors | Pay |", "| --- | --- |", "| Adults | $20 [1] |", f"| {NUMBER_GAP} |  |"]


def test_an_item_of_the_source_is_read_with_its_lead_in():
    verdict = verdict_on("Open the valve. [1]", passages=[STEPS])
    assert quotes(verdict)[0].startswith("To reset the pump:")


def test_a_true_sentence_with_the_wrong_citation_is_given_the_right_one():
    [citation] = verdict_on("The pump warranty lasts 24 months. [3]")["answer"]["citations"]
    assert citation["passage"] == cases.PASSAGES[0]


@pytest.mark.parametrize(
    ("second", "stands"),
    [
        ("The passages do not say from when.", True),
        ("The passages do not say, but shipping is free.", False),
        ("Billing information does not include card details. [1]", False),
        ("Warranty for the pump and battery: NO_ANSWER", False),
    ],
)
def test_a_gap_may_be_admitted_but_not_filled(second, stands):
    response = verdict_on(f"The warranty lasts 24 months [1]. {second}")["answer"]["response"]
    assert (second.removesuffix(" [1]") in response) == stands


@pytest.mark.models
@pytest.mark.parametrize(
    ("reply", "is_an_answer"),
    [
        ("No information is shared with advertisers [1].", True),
        ("관리자도 비밀번호를 확인할 수 없습니다 [1].", True),
        ("The passages do not say who the advertisers are [1].", False),
        ("비밀번호 변경 방법은 확인할 수 없습니다 [1].", False),
    ],
)
def test_words_that_sound_like_declining_are_an_answer_if_the_passage_says_them(reply, is_an_answer, real_models):
    policy = cases.passage("We never share information with advertisers. 비밀번호는 관리자도 확인할 수 없다.")
    assert only_seems_to_decline(cases.draft(reply, [policy]), real_models) == is_an_answer


@pytest.mark.parametrize("title", ["## Warranty", "**Warranty**"])
def test_a_title_is_not_the_direct_answer_and_cites_nothing(title):
    assert verdict_on(f"{title}\nThe warranty lasts 36 months [1]. It covers defects [1].")["answer"] is None
    answer = verdict_on(f"{title}\nThe warranty lasts 24 months [1].")["answer"]
    assert answer["response"] == "Warranty\nThe warranty lasts 24 months. [1]"


def test_the_unfinished_end_of_a_cut_reply_is_dropped():
    draft = cases.draft("The warranty lasts 24 months [1]. It covers", cases.PASSAGES) | {"call": {"cut_short": True}}
    assert review_draft("How long?", draft, FakeModels())["answer"]["response"] == "The warranty lasts 24 months. [1]"


def test_without_the_entailment_model_the_answer_is_quoted_and_says_why(monkeypatch):
    def fail(pairs):
        fault = "The model {name} does not load. Delete {folder} to have it fetched again."
        raise ModelError(note(fault, name="NLI", folder="cache"))

    models = FakeModels()
    monkeypatch.setattr(models.entailment, "judge", fail)
    verdict = verdict_on("The warranty lasts 24 months. [1]", models=models)
    assert verdict["answer"] is None
    assert "NLI does not load" in verdict["note"]
    assert "NLI 모델" in verdict_on("보증 기간은 24개월입니다. [1]", "보증 기간은?", models)["note"]


@pytest.mark.parametrize(
    ("claim", "source", "is_there"),
    [
        ("$1.2 million", "$1,200,000", True),
        ("120만 달러", "$1,200,000", True),
        ("two years", "24개월", True),
        ("6 pm", "18:00", True),
        ("March 1, 2024", "2024-03-01", True),
        ("24 years", "24 months", False),
        ("€160", "$160", False),
        ("-5", "5", False),
    ],
)
def test_a_number_must_be_there_by_value_and_unit(claim, source, is_there):
    assert (exact.missing_numbers(claim, source) == []) == is_there


@pytest.mark.parametrize(
    ("claim", "is_there"),
    [("X203을", True), ("x-203", True), ("X-20", False), ("help@example.org.", True), ("https://ample.org", False)],
)
def test_a_code_or_address_must_be_there_whole(claim, is_there):
    assert (exact.missing_code(claim, "Part X-203: write to help@example.org.") is None) == is_there


@pytest.mark.parametrize(
    ("claim", "missing"),
    [
        ("It is led by Mira Holt's team on Mondays, and by Jose.", None),
        ("It lasts a day, says Dr Alan Reed.", "Dr"),
        ("It is led by Mira Holts and Mira Bolt.", "Bolt"),
        ("She sells to Asian and U.S. buyers, and in the European Union.", None),
        ("She sells to buyers in the U.K.", "UK"),
        ("Sales And Support: Anyone may call in Mar 2020. Really, I think so.", None),
        ("She named her deputy Tom Reed: he starts soon.", "Tom"),
        ("Reed가 이끕니다.", "Reed"),
        ("김민호 팀장이 승인합니다.", "김민호"),
        ("승인은 김민수 팀장이 하고, 서울시 청년은 면제됩니다.", None),
    ],
)
def test_a_name_must_be_there(claim, missing):
    source = "Mira Holt and José sell in Asia, the United States and the EU each Monday. 김민수 팀장. 서울특별시 청년."
    assert Names(source).missing_from(claim) == missing


@pytest.mark.parametrize(
    ("question", "reply", "stands"),
    [
        ("Who leads it?", "Project Heron is led by Mira Stone. [2]", False),
        ("Who leads it?", "## Key Facts\nProject Heron is led by Mira Holt. [2]", True),
        ("Who leads it at Acme?", "At Acme, Project Heron is led by Mira Holt. [2]", True),
        ("Who approves leave?", "Leave is approved by the team leader Kim Min-su. [4]", True),
    ],
)
def test_however_lenient_the_model_a_new_name_stands_only_if_asked_or_translated(question, reply, stands, monkeypatch):
    models = FakeModels()
    monkeypatch.setattr(models.entailment, "judge", lambda pairs: [Inference(1, 0)] * len(pairs))
    verdict = verdict_on(reply, question, models)
    assert bool(verdict["answer"]) == stands
    assert not (stands and any(each["problem"] for each in verdict["checks"]))
    assert stands or "a name that the sources do not give (Stone)" in verdict["reason"]


@pytest.mark.parametrize(
    ("reply", "stands"),
    [
        ("The museum is not open on Sunday. [3]", False),
        ("Adults won't pay $20. [3]", False),
        ("The warranty doesn't cover theft. [1]", True),
    ],
)
def test_a_denial_that_the_model_overlooks_stands_only_if_the_source_has_it(reply, stands, monkeypatch):
    models = FakeModels()
    monkeypatch.setattr(models.entailment, "judge", lambda pairs: [Inference(0.98, 0.01)] * len(pairs))
    assert bool(verdict_on(reply, models=models)["answer"]) == stands


@pytest.mark.parametrize(("joiner", "stands"), [(", and", True), (", because", False)])
def test_two_facts_may_be_checked_apart_unless_one_is_given_as_the_reason(joiner, stands, monkeypatch):
    models = FakeModels()
    monkeypatch.setattr(models.entailment, "judge", lambda pairs: [Inference(float("," not in c), 0) for _, c in pairs])
    verdict = verdict_on(f"Adults have to pay $20{joiner} the museum opens on Sunday. [3]", models=models)
    assert bool(verdict["answer"]) == stands


@pytest.mark.parametrize(
    ("question", "reply", "shown"),
    [
        ("When?", "According to [3], the museum is open on Sunday.", "According to [1], the museum is open on Sunday."),
        ("When?", "The museum is open on Sunday, as in [3].", "The museum is open on Sunday, as in [1]."),
        (
            "When?",
            "Adults pay $20 [3]. [2] says Mira Holt leads Heron.",
            "Adults pay $20. [1] [2] says Mira Holt leads",
        ),
        ("병가는?", "[4]에 따르면 병가는 10일입니다.", "[1]에 따르면 병가는 10일입니다."),
    ],
)
def test_a_mark_that_a_sentence_reads_out_stays_in_its_place(question, reply, shown):
    answer = verdict_on(reply, question)["answer"]
    assert answer["response"].startswith(shown)
    assert len(re.findall(r"\[\d\]", answer["response"])) == len(answer["citations"])


@pytest.mark.parametrize(
    ("reply", "text", "cited"),
    [("The name is in argv[1] [2].", "The name is in argv[1].", (2,)), ("It lasts a day[1].", "It lasts a day.", (1,))],
)
def test_an_index_is_no_citation(reply, text, cited):
    assert [(each.text, each.cited) for each in split_into_claims(reply)] == [(text, cited)]


def test_any_reply_is_covered_whole_and_no_invented_number_stands_however_lenient_the_model(monkeypatch):
    pieces = ["The warranty lasts 24 months.", "It costs 777.", "Yes.", "병가는 10일", "Covers:", "[1]", "[2, 3]", "**"]
    pieces += ["According to [1],", "[4]에 따르면"]
    pieces += ["\n", "\n", "\n\n", "\n- ", "\n2. ", "\n# ", "|", "\n|a|b|\n|-|-|\n", "\n|a|777|\n|-|-|\n", "\n```\n"]
    pick, models = random.Random(5), FakeModels()
    monkeypatch.setattr(models.entailment, "judge", lambda pairs: [Inference(1, 0)] * len(pairs))
    session = SimpleNamespace(
        check=lambda asked, said, given: checked_lines(asked, split_into_lines(said), given, models)
    )
    for _ in range(200):
        reply = " ".join(pick.choices(pieces, k=pick.randint(0, 9)))
        listed = sentences_of({"answer": reply, "passages": [cases.PASSAGES[0]["text"]]}, session)["sentences"]
        assert "".join("".join(each["text"] for each in listed).split()) == "".join(reply.split())
        assert not any(each["supported"] and "777" in each["text"] for each in listed), reply
        if answer := verdict_on(reply, models=models)["answer"]:
            assert "777" not in answer["response"], reply
            assert all(each["quote"] in each["passage"]["text"] for each in answer["citations"])
            marks = {int(number) for number in re.findall(r"\[(\d+)\]", answer["response"])}
            assert marks == set(range(1, len(answer["citations"]) + 1))


def test_a_short_item_is_read_with_every_lead_in_above_it():
    lines = split_into_lines("Covered:\n- Pump:\n  - Seals\n- Battery")
    assert [line.claims[0].lead_in for line in lines] == ["", "Covered:", "Covered: Pump:", "Covered:"]
