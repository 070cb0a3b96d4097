import pytest

from pipeline.answers.flag.sorts import another_of_its_group


@pytest.mark.parametrize(
    ("question", "sentence", "lacking"),
    [
        ("Can unused sick days be carried over?", "Annual leave: Five days can be carried over.", "sick days"),
        ("How long is sick leave?", "연차 휴가는 15일이다.", "sick leave"),
        ("병가는 며칠인가요?", "Staff get 25 days of vacation.", "병가"),
        ("배우자 출산 휴가는 며칠인가요?", "출산 휴가는 90일이다.", "배우자 출산 휴가"),
        ("When does it open at weekends?", "It opens at nine on weekdays.", "weekends"),
        ("How much vacation do I get?", "연차 휴가는 15일이다.", None),
        ("Is it open on Sunday?", "It is open on weekdays only.", None),
        ("How much leave do I get?", "Annual leave is 25 days.", None),
        ("How long is sick leave?", "The office is in Leeds.", None),
    ],
)
def test_another_member_of_the_group_is_noticed_in_either_language(question, sentence, lacking):
    assert another_of_its_group(question, sentence, sentence) == lacking


def test_a_passage_that_also_names_the_sort_asked_about_is_not_ruled_out():
    sentence = "Annual leave is 25 days."
    assert another_of_its_group("How long is sick leave?", f"{sentence} Sick leave is the same.", sentence) is None
