import datetime

import pytest

from tests.tables.conftest import states

DAYS = [datetime.date(2024, month, day) for month, day in ((2, 28), (3, 4), (3, 15), (4, 3), (11, 20))]


def in_march(desk, spelling, days=DAYS):
    rows = "".join(f'"{spelling.format(day)}",{7 * 10**number + 1}\n' for number, day in enumerate(days))
    desk.add("fees.csv", f"Date,Amount\n{rows}")
    return desk.ask("What is the total amount in March 2024?")


@pytest.mark.parametrize(
    "spelling",
    [
        "{:%Y-%m-%d}",
        "{:%Y%m%d}",
        "{:%d.%m.%Y}",
        "{:%m/%d/%Y}",
        "{0.month}/{0.day}/{0:%y}",
        "{0.day}/{0.month}/{0:%y}",
        "{0.day}-{0:%b-%y}",
        "{:%B %d, %Y}",
        "{0.year}년 {0.month}월 {0.day}일",
    ],
)
def test_a_total_by_month_is_the_same_however_the_dates_are_spelled(desk, spelling):
    assert states(in_march(desk, spelling), 71 + 701)


@pytest.mark.parametrize(
    ("spelling", "days"),
    [
        ("{:%y.%m.%d}", DAYS),  # 24.03.15 may be a day of 2015
        ("{0.month}/{0.day}/{0:%y}", DAYS[1::2]),  # no day is above 12
        ("{0.month}/{0.day}/{0:%y}", [*DAYS, datetime.date(1968, 3, 20)]),
    ],
)
def test_dates_that_can_be_read_in_two_ways_are_declined_by_name(desk, spelling, days):
    outcome = in_march(desk, spelling, days)
    assert not outcome.citations
    assert "cannot be read as one date" in outcome.response
