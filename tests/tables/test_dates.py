import datetime

import pytest

from pipeline.tables.sheets.dates import periods, periods_from, read_period
from tests.tables.conftest import states, where

DAYS = [datetime.date(2024, month, day) for month, day in ((2, 28), (3, 4), (3, 15), (4, 3), (11, 20))]


def in_march(desk, spelling, days=DAYS):
    rows = "".join(f'"{spelling.format(day)}",{7 * 10**number + 1}\n' for number, day in enumerate(days))
    desk.add("fees.csv", f"Date,Amount\n{rows}")
    return desk.run(operation="sum", columns=["Amount"], where=[where("Date", "March 2024")])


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
    assert states(in_march(desk, spelling).value, 71 + 701)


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


@pytest.mark.parametrize(
    ("said", "period"),
    [
        ("last month", "2024-12"),
        ("지난달에", "2024-12"),
        ("this quarter", "2025-01..2025-03"),
        ("last quarter", "2024-10..2024-12"),
        ("작년", "2024"),
        ("next year", "2026"),
        ("last week", "2025-01-06..2025-01-12"),
        ("the last 7 days", "2025-01-09..2025-01-15"),
        ("어제", "2025-01-14"),
    ],
)
def test_a_period_is_counted_from_today(said, period):
    assert list(map(str, periods_from(datetime.date(2025, 1, 15), said))) == [period]
    assert str(read_period(period)) == period


@pytest.mark.parametrize(
    ("said", "period"),
    [
        ("the first half of 2024", "2024-01..2024-06"),
        ("2024년 하반기", "2024-07..2024-12"),
        ("the third quarter", "July..September"),
        ("the 1990s", "1990..1999"),
        ("5월 1일부터 10일까지", "May 10"),
    ],
)
def test_a_period_of_several_parts_is_found(said, period):
    assert period in map(str, periods(said))
