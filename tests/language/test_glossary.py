import pytest

from pipeline.language.glossary import is_all_said, terms_across, translations
from pipeline.language.words import words


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("노트북은 언제 교체하나요?", "Laptops are replaced every four years.", {"노트북": True, "교체": True}),
        ("의자는 언제 교체하나요?", "Laptops are replaced every four years.", {"의자": False, "교체": True}),
        ("Where are bicycles parked?", "자전거는 본관 뒤에 세우세요.", {"bicycle": True, "parking": True}),
        ("보증금은 얼마인가요?", "The warranty is free.", {"보증금": False}),
        ("Can it be carried over?", "넘길 수 있다.", {}),
    ],
)
def test_terms_are_matched_in_any_inflection_and_whole(question, text, expected):
    assert terms_across(question, text) == expected


def test_a_word_that_the_glossary_lacks_is_not_taken_as_said():
    text = "The yoga class meets on Wednesday."
    assert is_all_said(words("수업은"), terms_across("수업은", text))
    assert not is_all_said(words("복싱 수업은"), terms_across("복싱 수업은", text))


def test_translations_are_in_the_other_language():
    assert translations("약국이 어디인가요?") == ["pharmacy"]
    assert translations("Where is the pharmacy?") == ["약국"]
