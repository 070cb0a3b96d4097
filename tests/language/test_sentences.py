import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.language.sentences import sentence_spans, sentences
from pipeline.language.terms import query_terms, terms
from pipeline.scripts import is_korean


@pytest.mark.parametrize(
    "expected",
    [
        ["It costs $3.50 a day.", "Pay at the desk!"],
        ["Dr. Watson lived at No. 221 in the U.S. for a year.", "Then he left."],
        ['She said "Stop."', "Nobody did."],
        ["Titres rose (Fig. 2), as Lee et al. found.[3]", "Controls did not."],
        ["The town was abandoned.[citation needed]", "It was rebuilt.[d]", "Few came back."],
        ["그 나라(900년? ~ 1050년)는 작았다.", "수도는 바닷가에 있었다."],
        ["연차는 15일이다.", "2024. 3. 1. 이후에 적용한다."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_korean_sentences_need_no_space_between_them():
    assert sentences("문을 닫는다.불을 끈다.") == ["문을 닫는다.", "불을 끈다."]


def test_list_items_are_sentences():
    assert sentences("Bring:\n- a towel\n- a lock") == ["Bring:", "- a towel", "- a lock"]


@settings(derandomize=True, deadline=None)
@given(st.text('ab AZ.!?\n"”가다1[]-。', max_size=80))
def test_spans_are_ordered_and_lose_only_white_space(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_a_korean_word_matches_whatever_particle_follows():
    assert set(terms("보증기간")) <= set(terms("보증기간은"))


def test_query_terms_leave_out_question_words_unless_nothing_else_is_left():
    assert query_terms("What is the Gate CODE?") == ["gate", "code"]
    assert query_terms("연차는 얼마나") == ["연차", "차는"]
    assert query_terms("The Who") == ["the", "who"]


def test_language_follows_the_sentence_not_the_names_in_it():
    assert is_korean("Breeze 300 Pro의 무게는?")
    assert not is_korean("what does 연차 mean here?")
    assert all(map(is_korean, ["https://example.com/a/b 요약해 줘", "staff-leave-rules.md를 요약", "보고서.pdf"]))
    assert not is_korean("Summarise 고객지원-안내.md")
