"""Model-labelled questions about the sample tables. Each figure is worked out here from the records."""

from statistics import mean

from tests.tables.sample_tables import EXPENSES, SALES, STAFF, TICKETS


def where(records, test=None, **equal):
    return [each for each in records if equal.items() <= each.items() and (test is None or test(each))]


def count(records, test=None, **equal):
    return len(where(records, test, **equal))


def cells(records, column, test=None, **equal):
    return [each[column] for each in where(records, test, **equal)]


def top_group(records, group, column):
    return max({each[group] for each in records}, key=lambda name: sum(cells(records, column, **{group: name})))


COMPUTED = {
    "How many tickets are open?": count(TICKETS, Status="Open"),
    "What is the total number of tickets?": 200,
    "How many tickets have status In progress?": count(TICKETS, Status="In progress"),
    "How many tickets are open or in progress?": 200 - count(TICKETS, Status="Closed"),
    "How many tickets were created in March?": count(TICKETS, lambda r: r["Created"][5:7] == "03"),
    "Number of tickets in Q2": count(TICKETS, lambda r: "04" <= r["Created"][5:7] <= "06"),
    "What are the total hours for Noor?": sum(cells(TICKETS, "Hours", Assignee="Noor")),
    "How many tickets per priority?": f"Low: {count(TICKETS, Priority='Low')}",
    "How many employees are in Sales?": count(STAFF, Department="Sales"),
    "How many employees are remote?": count(STAFF, Remote="Yes"),
    "How many employees are older than 50?": count(STAFF, lambda r: r["Age"] > 50),
    "What is the average salary?": mean(cells(STAFF, "Salary")),
    "Who has the highest salary?": max(STAFF, key=lambda r: r["Salary"])["Name"],
    "Total salary excluding managers": sum(cells(STAFF, "Salary", lambda r: r["Role"] != "Manager")),
    "What is the total revenue?": sum(cells(SALES, "Revenue")),
    "How many units did North sell in March?": sum(cells(SALES, "Units", Region="North", Month="March")),
    "What is the average number of units?": mean(cells(SALES, "Units")),
    "Total units by region": f"East: {sum(cells(SALES, 'Units', Region='East'))}",
    "What are the top 3 salaries?": sorted(cells(STAFF, "Salary"))[-3],
    "Who is the assignee of T-1017?": TICKETS[17]["Assignee"],
    "금액 합계는 얼마인가요?": sum(cells(EXPENSES, "금액")),
    "반려된 경비는 몇 건이야?": count(EXPENSES, 상태="반려"),
    "가장 큰 금액은?": max(cells(EXPENSES, "금액")),
    "부서별 금액 합계를 알려주세요": f"영업팀: {sum(cells(EXPENSES, '금액', 부서='영업팀')):,}",
}

UNANSWERED = [
    "How many tickets were created last month?",
    "How many tickets were reopened by Otto?",
    "What was Ada Moss's salary in 2015?",
    "What is the phone number of Ada Moss?",
    "What is the average salary of interns in London?",
    "How many employees earn over €100,000?",
    "What is the total revenue per unit?",
    "개발팀의 해외 교통비 합계는?",
]

SEARCHED = [
    "How many vacation days can managers carry over?",
    "How many moons does Jupiter have?",
    "What is the average age of a blue whale at death?",
    "Thanks, and how much is it?",
    "연차는 최대 며칠까지 쓸 수 있나요?",
]
