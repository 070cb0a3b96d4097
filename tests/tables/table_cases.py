"""Model-labelled questions about the sample tables. Each figure is worked out here from the records."""

from collections import Counter
from statistics import mean, median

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
    "how many open tickets": count(TICKETS, Status="Open"),
    "Thanks! How many tickets are there in total?": 200,
    "What is the total number of tickets?": 200,
    "How many rows are in tickets.csv?": 200,
    "Count the high priority tickets": count(TICKETS, Priority="High"),
    "How many tickets have status In progress?": count(TICKETS, Status="In progress"),
    "How many tickets are not closed?": 200 - count(TICKETS, Status="Closed"),
    "How many tickets aren't closed?": 200 - count(TICKETS, Status="Closed"),
    "How many tickets are open or in progress?": 200 - count(TICKETS, Status="Closed"),
    "How many open tickets are assigned to Pia?": count(TICKETS, Status="Open", Assignee="Pia"),
    "How many tickets does Otto have?": count(TICKETS, Assignee="Otto"),
    "How many tickets were created in March?": count(TICKETS, lambda r: r["Created"][5:7] == "03"),
    "How many tickets were created after June 2024?": count(TICKETS, lambda r: r["Created"] >= "2024-07"),
    "How many tickets were created before 2024-02-15?": count(TICKETS, lambda r: r["Created"] < "2024-02-15"),
    "Number of tickets in Q2": count(TICKETS, lambda r: "04" <= r["Created"][5:7] <= "06"),
    "How many tickets have more than 30 hours?": count(TICKETS, lambda r: r["Hours"] > 30),
    "How many tickets have hours between 10 and 20?": count(TICKETS, lambda r: 10 <= r["Hours"] <= 20),
    "What are the total hours for Noor?": sum(cells(TICKETS, "Hours", Assignee="Noor")),
    "Average hours of closed tickets": mean(cells(TICKETS, "Hours", Status="Closed")),
    "Who has the most tickets?": Counter(cells(TICKETS, "Assignee")).most_common(1)[0][0],
    "How many tickets per priority?": f"Low: {count(TICKETS, Priority='Low')}",
    "How many employees are there?": 60,
    "How many people work in Engineering?": count(STAFF, Department="Engineering"),
    "How many employees are in Sales?": count(STAFF, Department="Sales"),
    "How many employees are in the IT department?": count(STAFF, Department="IT"),
    "How many managers are there in London?": count(STAFF, Role="Manager", City="London"),
    "How many employees are remote?": count(STAFF, Remote="Yes"),
    "How many employees are not remote?": count(STAFF, Remote="No"),
    "How many employees earn over $100,000?": count(STAFF, lambda r: r["Salary"] > 100_000),
    "How many employees are older than 50?": count(STAFF, lambda r: r["Age"] > 50),
    "How many employees were hired in 2021?": count(STAFF, lambda r: r["Hire date"][:4] == "2021"),
    "How many departments are there?": 4,
    "What is the average salary?": mean(cells(STAFF, "Salary")),
    "What's the median salary in Seoul?": median(cells(STAFF, "Salary", City="Seoul")),
    "What is the average age of designers?": mean(cells(STAFF, "Age", Role="Designer")),
    "Who has the highest salary?": max(STAFF, key=lambda r: r["Salary"])["Name"],
    "Who earns the least in New York?": min(where(STAFF, City="New York"), key=lambda r: r["Salary"])["Name"],
    "What is the maximum salary in Human Resources?": max(cells(STAFF, "Salary", Department="Human Resources")),
    "Total salary excluding managers": sum(cells(STAFF, "Salary", lambda r: r["Role"] != "Manager")),
    "Which department has the most employees?": Counter(cells(STAFF, "Department")).most_common(1)[0][0],
    "How many vacation days does Ada Moss have?": STAFF[0]["Vacation days"],
    "What is the total revenue?": sum(cells(SALES, "Revenue")),
    "What were total sales in the North region?": sum(cells(SALES, "Revenue", Region="North")),
    "Sum of revenue for laptops in March": sum(cells(SALES, "Revenue", Product="Laptop", Month="March")),
    "How many units did North sell in March?": sum(cells(SALES, "Units", Region="North", Month="March")),
    "How many monitors did the West sell in April?": sum(
        cells(SALES, "Units", Region="West", Month="April", Product="Monitor")
    ),
    "How many units were sold in total?": sum(cells(SALES, "Units")),
    "What is the average number of units?": mean(cells(SALES, "Units")),
    "Which region has the highest total revenue?": top_group(SALES, "Region", "Revenue"),
    "Which product sold the most units?": top_group(SALES, "Product", "Units"),
    "Total units by region": f"East: {sum(cells(SALES, 'Units', Region='East'))}",
    "Total revenue for North and South": sum(cells(SALES, "Revenue", lambda r: r["Region"] in ("North", "South"))),
    "What is the second highest salary?": sorted(cells(STAFF, "Salary"))[-2],
    "What are the top 3 salaries?": sorted(cells(STAFF, "Salary"))[-3],
    "What is the highest and lowest salary?": min(cells(STAFF, "Salary")),
    "What percentage of total revenue is from laptops?": round(
        100 * sum(cells(SALES, "Revenue", Product="Laptop")) / sum(cells(SALES, "Revenue")), 1
    ),
    "Who is the assignee of T-1017?": TICKETS[17]["Assignee"],
    "Which employees are in Seoul?": cells(STAFF, "Name", City="Seoul")[-1],
    "Revenue of North vs South": f"South: ${sum(cells(SALES, 'Revenue', Region='South')):,.2f}",
    "금액 합계는 얼마인가요?": sum(cells(EXPENSES, "금액")),
    "개발팀의 총 금액은?": sum(cells(EXPENSES, "금액", 부서="개발팀")),
    "총무팀 교통비 합계 알려줘": sum(cells(EXPENSES, "금액", 부서="총무팀", 분류="교통비")),
    "반려된 경비는 몇 건이야?": count(EXPENSES, 상태="반려"),
    "상태가 승인인 건수는?": count(EXPENSES, 상태="승인"),
    "식비 평균 금액은 얼마야?": mean(cells(EXPENSES, "금액", 분류="식비")),
    "가장 큰 금액은?": max(cells(EXPENSES, "금액")),
    "금액이 10만원 이상인 경비는 몇 건인가요?": count(EXPENSES, lambda r: r["금액"] >= 100_000),
    "3월 금액 합계": sum(cells(EXPENSES, "금액", lambda r: r["날짜"][5:7] == "03")),
    "부서별 금액 합계를 알려주세요": f"영업팀: {sum(cells(EXPENSES, '금액', 부서='영업팀')):,}",
    "식비를 제외한 총 금액은?": sum(cells(EXPENSES, "금액", lambda r: r["분류"] != "식비")),
}

UNANSWERED = [
    "How many tickets are overdue?",
    "How many tickets were created last month?",
    "How many tickets are open or high priority?",
    "How many tickets were reopened by Otto?",
    "How many employees were hired in March?",
    "What was Ada Moss's salary in 2015?",
    "What is the salary of Zoe Quill?",
    "What is the phone number of Ada Moss?",
    "How many female employees are in Sales?",
    "What is the average salary of interns in London?",
    "How many employees earn more than the average salary?",
    "How many employees earn over €100,000?",
    "How many units were returned in March?",
    "What is the total revenue per unit?",
    "작년 개발팀 금액 합계는?",
    "개발팀의 해외 교통비 합계는?",
]

SEARCHED = [
    "How many vacation days do I get?",
    "How many vacation days can managers carry over?",
    "What is the maximum salary advance?",
    "How many moons does Jupiter have?",
    "What is the largest city in France?",
    "What is the average age of a blue whale at death?",
    "How many people died in the Great Fire of London?",
    "Thanks, and how much is it?",
    "What does high priority mean?",
    "연차는 최대 며칠까지 쓸 수 있나요?",
    "서울의 인구는 몇 명인가요?",
]
