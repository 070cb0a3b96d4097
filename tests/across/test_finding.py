from itertools import pairwise
from random import Random

import pytest

from pipeline.across.finding import each_word, excerpt, phrase, words_in_a_row
from pipeline.errors import QuestionError
from tests.graph.world import add


def marked(pattern, text):
    assert not pattern.spans(text) or pattern.needle in text.lower()
    return [text[start:end] for start, end in pattern.spans(text)]


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (words_in_a_row("policy"), "Policies, a policy, the police", ["Policies", "policy"]),
        (words_in_a_row("the late payments"), "late-payment and later payments", ["late-payment"]),
        (words_in_a_row("500"), "$500, 5000 and 1500", ["500"]),
        (words_in_a_row("GDPR이"), "GDPR을 따른다", ["GDPR"]),
        (words_in_a_row("재택근무를"), "재택 근무는 주 2회, 재택근무자", ["재택 근무", "재택근무"]),
        (words_in_a_row("계약 해지"), "계약의 해지, 관계 약정 해지", ["계약의 해지"]),
        (phrase('"owner\'s  art"'), "OWNER’S\nART, owner's article", ["OWNER’S\nART"]),
        (phrase("C++ (5%)"), "c++ (5%)", ["c++ (5%)"]),
        (phrase("Über"), "ÜBER über rüber", ["ÜBER", "über"]),
        (phrase("rüb", whole_words=False), "drüber", ["rüb"]),
        (each_word("€")[0], "5 €", ["€"]),
    ],
)
def test_what_counts_as_a_hit(pattern, text, found):
    assert marked(pattern, text) == found


def test_every_hit_is_counted_and_a_title_or_file_name_is_none(session):
    random = Random(0)
    lines = [" ".join(random.choices(["otter", "otters", "potter", "kelp", "Otter"], k=12)) + "." for _ in range(120)]
    add(session, "many.txt", "\n\n".join(lines))
    add(session, "otter.txt", "Nothing here.")
    (by_words,), (exact,) = session.find("otters"), session.find("otter", "phrase")
    words = " ".join(lines).replace(".", "").lower().split()
    assert (by_words.count, exact.count) == (words.count("otter") + words.count("otters"), words.count("otter"))
    for passage, hit in zip(session.library.passages(each.passage_id for each in exact.hits), exact.hits, strict=True):
        for span in hit.spans:
            start, end = excerpt(passage, span, reach := random.randrange(40))
            assert span[0] - reach <= start <= span[0] and span[1] <= end <= span[1] + reach


def test_a_phrase_that_runs_on_into_the_next_passage_is_found_once_where_it_starts(session):
    lines = [f"Crate {number} holds spare hinges and brass screws." for number in range(60)]
    add(session, "store.txt", " ".join(lines))
    passages = {each["id"]: each["text"] for each in session.library.document_passages("store.txt")}
    assert len(passages) > 1
    for first, second in pairwise(lines):
        ((hit,),) = (each.hits for each in session.find(f"{first} {second}", "phrase"))
        assert [passages[hit.passage_id][start:end][: len(first)] for start, end in hit.spans] == [first]
    assert session.find(f"{lines[0]} {lines[2]}", "phrase") == []


def test_all_the_words_must_stand_in_one_passage_within_the_scope(session):
    assert {each.document.name for each in session.find("late payment")} == {"birch.txt", "cedar.txt"}
    assert [each.document.name for each in session.find("late payment", scope={"documents": ["cedar.txt"]})] == [
        "cedar.txt"
    ]
    assert session.find("pets arbitration") == []
    with pytest.raises(QuestionError, match="300 characters"):
        session.find(" ")


def test_the_command_counts_hits_that_it_does_not_print(session, run):
    found = run("find", "arbitration", "--hits", "0", "--json")
    assert [(each["document"], each["count"], each["hits"]) for each in found.lines] == [
        ("birch.txt", 2, []),
        ("ash.txt", 1, []),
    ]
    assert "Late payments cost" in run("find", "late payments", "--mode", "phrase").out
