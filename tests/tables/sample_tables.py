"""Tables as people keep them, as lists of records, so that tests can work out each answer by other means."""

import csv
import io
import random

_random = random.Random(7)
_pick = _random.choice
_FIRST = ["Ada", "Ben", "Cleo", "Dev", "Eun", "Finn", "Gia", "Hal", "Ivo", "Jun"]
_LAST = ["Moss", "Reyes", "Okafor", "Lind", "Park", "Stone"]


def _date(*years):
    return f"{_pick(years)}-{_random.randint(1, 12):02}-{_random.randint(1, 28):02}"


TICKETS = [
    {
        "Ticket ID": f"T-{1000 + n}",
        "Created": _date(2024),
        "Status": _pick(["Open", "Closed", "Closed", "In progress"]),
        "Priority": _pick(["High", "Medium", "Low"]),
        "Assignee": _pick(["Noor", "Otto", "Pia"]),
        "Hours": _random.randint(1, 40),
    }
    for n in range(200)
]
STAFF = [
    {
        "Name": f"{first} {last}",
        "Department": _pick(["Engineering", "Sales", "IT", "Human Resources"]),
        "Role": _pick(["Analyst", "Manager", "Designer"]),
        "City": _pick(["London", "Seoul", "New York"]),
        "Salary": _random.randrange(40_000, 140_000, 50),
        "Age": _random.randint(22, 64),
        "Hire date": _date(2019, 2020, 2021, 2022, 2023),
        "Remote": _pick(["Yes", "No", "No"]),
        "Vacation days": _random.randint(15, 30),
    }
    for first in _FIRST
    for last in _LAST
]
SALES = [
    {"Region": region, "Month": month, "Product": product, "Units": units, "Revenue": units * price}
    for region in ("North", "South", "East", "West")
    for month in ("January", "February", "March", "April")
    for product, price in (("Laptop", 900), ("Monitor", 210), ("Keyboard", 35))
    for units in [_random.randint(3, 90)]
]
EXPENSES = [
    {
        "날짜": _date(2024),
        "부서": _pick(["총무팀", "개발팀", "영업팀"]),
        "분류": _pick(["교통비", "식비", "소모품"]),
        "금액": _random.randrange(5_000, 400_000, 100),
        "상태": _pick(["승인", "승인", "반려"]),
    }
    for _ in range(90)
]


def as_csv(records, **formats):
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(records[0])
    writer.writerows([formats.get(key, "{}").format(value) for key, value in each.items()] for each in records)
    return text.getvalue()


FILES = {
    "tickets.csv": as_csv(TICKETS),
    "employees.csv": as_csv(STAFF, Salary="${:,}"),
    "sales.csv": as_csv(SALES, Revenue="${:,.2f}"),
    "경비내역.csv": as_csv(EXPENSES, 금액="{:,}원"),
    "handbook.md": "# Handbook\n\nEveryone gets 25 vacation days a year.\n\n"
    "The maximum salary advance is $2,000.\n\nOpen tickets are reviewed each Monday.",
}
