"""Spreadsheets as people keep them, with model-labelled questions: the figure, or UNANSWERED."""

UNANSWERED = "unanswered"

KEPT = {
    "household budget.csv": (
        """Household budget 2024,,,,
,,,,
Date,Payee,Category,Amount (£),Paid by
03/01/2024,Grocer,Groceries,54.20,Sam
15/01/2024,Gas board,Utilities,120.00,Alex
22/01/2024,Grocer,groceries,61.35,Alex
,January total,,235.55,
02/02/2024,Landlord,Rent,"1,100.00",Sam
20/02/2024,Grocer,Groceries,(10.00),Sam
27/02/2024,Water board,Utilities,,Alex
,,,"1,090.00",
,TOTAL,,"1,325.55",
""",
        {
            "How much have I spent in total?": "1,325.55",
            "What did we spend on groceries?": "105.55",
            "Total spent in January": "235.55",
            "How much on rent in February?": "1,100.00",
            "What was the biggest expense?": "1,100.00",
            "Break down spending by category": "Utilities: 120.00",
        },
    ),
    "parts.csv": (
        """Part,Description,Max pressure (bar),Weight,Unit price,Qty in stock,Supplier
X-201,Ball valve,10,1.2 kg,$12.50,40,Norvik
X-202,Gate valve,16,2.5 kg,$30.00,0,Norvik
X-203,Check valve,25,800 g,$45.00,12,Aldous
P-100,Pump,6,14 kg,"$1,250.00",2,Voltan
""",
        {
            "Which part has the highest max pressure?": "X-203",
            "What is the most expensive part?": "P-100",
            "How many parts are out of stock?": "1",
            "How many X-203 are in stock?": "12",
            "How many suppliers are there?": "3",
            "What is the total weight of all parts?": UNANSWERED,
            "What is the heaviest part?": UNANSWERED,
            "What is the total value of the stock?": UNANSWERED,
            "What is the maximum pressure of X-203?": "25",
            "What is the maximum pressure of X-204?": UNANSWERED,
            "How many X-204 are in stock?": UNANSWERED,
        },
    ),
    "invoices.csv": (
        """Invoice no;Client;Issued;Due;Net;Gross;Status
1001;Müller GmbH;05.01.2024;04.02.2024;1.200,00 €;1.428,00 €;paid
1002;Nordwind AG;17.01.2024;16.02.2024;800,50 €;952,60 €;unpaid
1003;Müller GmbH;20.02.2024;21.03.2024;2.000,00 €;2.380,00 €;paid
1004;Nordwind AG;30.03.2024;29.04.2024;100,00 €;119,00 €;partly paid
;Summe;;;4.100,50 €;4.879,60 €;
""",
        {
            "What is the total gross?": "4,879.60 €",
            "Total net for Müller GmbH": "3,200.00 €",
            "How many invoices are there?": "4",
            "How many invoices are paid?": "2",
            "How many invoices are due in March?": "1",
            "How many days do I have to pay an invoice?": UNANSWERED,
        },
    ),
    "grades.csv": (
        """Student,Class,Maths,English,Attendance
Ann,7A,88,72,96%
Bo,7A,64,absent,82%
Cal,7B,95,81,99%
Dee,7B,51,66,75%
Class average,,74.5,73,88%
Highest,,95,81,99%
""",
        {
            "How many students are there?": "4",
            "What is the average maths mark in 7B?": "73",
            "How many students scored over 70 in maths?": "2",
            "Who has the lowest attendance?": "Dee",
            "How many students failed?": UNANSWERED,
        },
    ),
    "results.csv": (
        """Item,Q1,Q2,Total
Revenue,100,120,220
Cost of sales,40,50,90
Gross profit,60,70,130
""",
        {"What is the total revenue?": "220", "What is the total for Q1?": UNANSWERED},
    ),
    "statement.csv": (
        """Date,Details,Money out,Money in,Balance
2024-03-02,Salary,,2000.00,2500.00
2024-03-09,Coffee shop,4.50,,2495.50
2024-03-19,Coffee shop,3.50,,2492.00
""",
        {"How much did I spend at the coffee shop?": "8.00", "What is the total balance?": UNANSWERED},
    ),
    "leave.csv": (
        """Employee,Team,Leave days,Days taken
Kim,Ops,25,10
Lou,Ops,25,4
Max,Design,28,20
""",
        {
            "How many days has Max taken?": "20",
            "What is the maximum number of leave days?": "28",
            "Total employees": "3",
            "How many days of leave do I get?": UNANSWERED,
            "How many days of sick leave are there?": UNANSWERED,
            "How many leave days are there per year?": UNANSWERED,
        },
    ),
    "countries.csv": (
        """Country,Continent,Population (millions)
France,Europe,68
Spain,Europe,48
India,Asia,1428
World,,8000
""",
        {
            "What is the total population?": "1,544",
            "Which country has the largest population?": "India",
            "What is the largest country in Africa?": UNANSWERED,
            "How many people live in France?": "68",
        },
    ),
    "timesheet.csv": (
        """Project,Person,Week,Hours,Rate
Atlas,Ria,1,10,80
,Tom,1,5.5,60
,Ria,2,7,80
Borealis,Tom,1,20,60
,Uma,2,12,95
""",
        {
            "How many hours did Ria work?": "17",
            "How many hours were logged in week 2?": "19",
            "What are the total hours for Atlas?": UNANSWERED,
            "Total hours by project": UNANSWERED,
        },
    ),
    "orders.csv": (
        """Order ID,Customer,Item,Qty,Price,Total,Shipped
1,Ames,Pen,10,1.50,15.00,2024-01-03
1,Ames,Pad,2,4.00,8.00,2024-01-03
2,Birk,Pen,5,1.50,7.50,
3,Ames,Ink,2,22.00,44.00,2024-02-11
""",
        {
            "How many orders are there?": "3",
            "How many orders did Ames place?": "2",
            "How many rows are there?": "4",
            "How many pens were ordered?": "15",
            "What is the total revenue?": "74.50",
            "What is the average order value?": UNANSWERED,
            "How many orders have shipped?": UNANSWERED,
        },
    ),
    "지점별 매출.csv": (
        """2024년 상반기 지점별 매출,,,,
,,,,
지역,지점,매출액,직원 수,개점일
서울,강남점,"120,000",12,2019.03.01
서울,홍대점,"85,500",8,2021.07.15
서울 소계,,"205,500",20,
부산,해운대점,"64,000",6,2020.01.10
부산,서면점,-,5,2024.06.20
부산 소계,,"64,000",11,
합 계,,"269,500",31,
""",
        {
            "전체 매출은 얼마야?": "269,500",
            "서울 매출 합계는?": "205,500",
            "매출이 가장 높은 지점은?": "강남점",
            "부산에 지점이 몇 개 있나요?": "2",
            "직원은 모두 몇 명인가요?": "31",
            "가장 먼저 개점한 지점은?": "강남점",
            "부산 인구는 몇 명이야?": UNANSWERED,
            "서울의 평균 기온은?": UNANSWERED,
        },
    ),
    "회비.csv": (
        """이름,부서,납부일,납부액
김하나,개발팀,2024년 1월 5일,"30,000"
이두리,개발팀,2024년 2월 7일,"30,000"
박세찬,영업팀,,
최네오,영업팀,2024년 2월 20일,5만원
김하나,개발팀,2024년 3월 2일,"10,000"
계,,,"120,000"
""",
        {
            "총 납부액이 얼마예요?": "120,000원",
            "2월 납부액 합계": "80,000원",
            "개발팀은 몇 명이야?": "3",
            "회비는 얼마인가요?": UNANSWERED,
        },
    ),
}
