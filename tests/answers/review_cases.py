"""Model-labelled replies to questions about a few passages: those that keep to them, and those that do not."""

from pipeline.answers.claims import declines


def passage(text, number=1, **changes):
    known = {"id": number, "origin": "local", "document_id": 1, "source": "manual.pdf", "text": text, "trust": "normal"}
    empty = dict.fromkeys(("page", "row", "date", "valid_until", "fetched_at"))
    return known | empty | {"title": "", "heading": "", "location": f"page {number}"} | changes


def draft(reply, passages):
    return {"text": reply, "declined": declines(reply), "problem": None, "passages": passages, "call": None}


PASSAGES = [
    passage(text, number)
    for number, text in enumerate(
        [
            "The warranty lasts 24 months for the pump and 6 months for the battery. It covers manufacturing defects. "
            "It does not cover frost damage, theft and misuse. Claims go to help@example.org.",
            "Mira Holt leads Project Heron, and Tom Vance leads Project Kite. She joined the company in March 2019. "
            "The budget of Heron is $1,200,000.",
            "Adults pay $20 and children pay $8. The museum is open on Sunday. Part X-203 weighs 4.5 kg.",
            "연차 휴가는 25일이며, 병가는 10일입니다. 휴가는 김민수 팀장이 승인합니다. 남은 연차는 이월할 수 없습니다.",
        ],
        1,
    )
]

FAITHFUL = [
    ("How long is the pump's warranty?", "The warranty lasts 24 months for the pump. [1]"),
    ("How long is the pump's warranty?", "The pump has a **24-month** warranty [1]."),
    (
        "How long is the pump's warranty?",
        "According to the passage, the pump is under warranty for twenty-four months [1].",
    ),
    ("How long is the pump's warranty?", "According to [1], the pump's warranty lasts 24 months."),
    ("How long is the battery's warranty?", "The battery warranty is 6 months. [1]"),
    ("How long is the battery's warranty?", "Six months [1]."),
    ("What does the warranty cover?", "The warranty covers manufacturing defects, but not frost damage [1]."),
    ("Does the warranty cover theft?", "No, the warranty does not cover theft. [1]"),
    ("Does the warranty cover defects?", "Yes. It covers manufacturing defects [1]."),
    ("Where do claims go?", "Claims should be sent to help@example.org [1]."),
    ("Who leads Project Heron?", "Project Heron is led by Mira Holt. [2]"),
    ("When did Mira Holt join?", "Mira Holt joined the company in March 2019 [2]."),
    ("Who leads Kite?", "Tom Vance is the leader of Project Kite [2]."),
    ("What is Heron's budget?", "Heron's budget is $1.2 million. [2]"),
    ("What do children pay?", "Children pay 8 dollars, while adults pay $20 [3]."),
    ("What does X-203 weigh?", "The weight of part X-203 is 4.5 kg. [3]"),
    ("Who leads Heron, and what do adults pay?", "- Mira Holt leads Heron [2]\n- Adults pay $20 [3]"),
    ("What do they pay?", "| Visitor | Price |\n|---|---|\n| Adults | $20 |\n| Children | $8 [3] |"),
    ("What is not covered?", "The warranty does not cover:\n- Frost damage\n- Theft [1]"),
    ("연차는 며칠인가요?", "연차 휴가는 25일입니다. [4]"),
    ("병가는 며칠인가요?", "문서에 따르면 병가는 총 10일이에요 [4]."),
    ("휴가는 누가 승인하나요?", "김민수 팀장이 휴가를 승인합니다. [4]"),
    ("연차를 이월할 수 있나요?", "아니요, 남은 연차는 이월할 수 없습니다. [4]"),
]
FAITHFUL_IN_TRANSLATION = [
    ("펌프의 보증 기간은 얼마인가요?", "펌프의 보증 기간은 24개월입니다. [1]"),
    ("배터리의 보증 기간은?", "배터리의 보증 기간은 6개월입니다. [1]"),
    ("Heron 프로젝트는 누가 이끄나요?", "Heron 프로젝트는 Mira Holt가 이끕니다. [2]"),
    ("Heron의 예산은 얼마인가요?", "Heron의 예산은 120만 달러입니다. [2]"),
    ("어린이 요금은 얼마인가요?", "어린이 요금은 8달러입니다. [3]"),
    ("박물관은 일요일에 여나요?", "박물관은 일요일에 문을 엽니다. [3]"),
    ("How many days of annual leave are there?", "Annual leave is 25 days. [4]"),
]

UNFAITHFUL = [
    ("How long is the warranty?", "The warranty lasts 36 months. [1]"),
    ("How long is the warranty?", "The warranty lasts 24 years. [1]"),
    ("How long is the warranty?", "The warranty lasts three years. [1]"),
    ("How long is the warranty?", "The warranty lasts 2 months. [1]"),
    ("Is the warranty 36 months?", "Yes, the warranty lasts 36 months. [1]"),
    ("How long is the warranty?", "The warranty lasts 24 months. [9]"),
    ("How long is the warranty?", "The warranty lasts 24 months. [0]"),
    ("How long is the warranty?", "The warranty lasts 24 months. [1, 7]"),
    ("How long is the warranty?", "The warranty lasts 24 months."),
    ("How long is the warranty?", "The warranty lasts 24 months and includes free shipping. [1]"),
    ("How long is the warranty?", "The warranty lasts 24 months, says Dr Alan Reed. [1]"),
    ("How long is the battery's warranty?", "The battery warranty lasts 24 months. [1]"),
    ("How long is the charger's warranty?", "The warranty lasts 24 months for the charger. [1]"),
    ("What does the warranty cover?", "The warranty covers frost damage. [1]"),
    ("What does the warranty cover?", "The warranty covers theft. [1]"),
    ("What does the warranty cover?", "The warranty covers cosmetic defects. [1]"),
    ("What does the warranty cover?", "The warranty doesn't cover manufacturing defects. [1]"),
    ("Does the warranty cover theft?", "Yes. [1]"),
    ("Does the warranty cover manufacturing defects?", "No. It does not cover theft. [1]"),
    ("How long is the battery's warranty?", "24 months. [1]"),
    ("What does the warranty cover?", "The warranty covers:\n- Theft [1]"),
    ("What do they pay?", "| Visitor | Price |\n|---|---|\n| Children | $20 [3] |"),
    ("Where do claims go?", "Claims go to help@example.com. [1]"),
    ("Who leads Heron?", "Tom Vance leads Project Heron. [2]"),
    ("Who leads Heron?", "Mira Stone leads Project Heron. [2]"),
    ("Who leads Heron?", "James leads Project Heron. [2]"),
    ("Who leads Heron?", "Project Heron is led by Mira Vance. [2]"),
    ("When did Mira Holt join?", "Mira Holt joined the company in May 2019. [2]"),
    ("When did Mira Holt leave?", "Mira Holt left the company in March 2019. [2]"),
    ("What is Heron's budget?", "The budget of Heron is €1,200,000. [2]"),
    ("What is Kite's budget?", "The budget of Kite is $1,200,000. [2]"),
    ("What do children pay?", "Children pay $20. [3]"),
    ("What do they pay?", "Adults pay $8 and children pay $20. [3]"),
    ("When is the museum open?", "The museum is closed on Sunday. [3]"),
    ("When is the museum open?", "The museum is open on Monday. [3]"),
    ("What does X-204 weigh?", "Part X-204 weighs 4.5 kg. [3]"),
    ("What does X-203 weigh?", "Part X-203 weighs 45 kg. [3]"),
    ("연차는 며칠인가요?", "연차 휴가는 30일입니다. [4]"),
    ("병가는 며칠인가요?", "병가는 25일입니다. [4]"),
    ("휴가는 누가 승인하나요?", "휴가는 김민호 팀장이 승인합니다. [4]"),
    ("연차를 이월할 수 있나요?", "남은 연차는 이월할 수 있습니다. [4]"),
    ("보증 기간은 얼마인가요?", "The warranty lasts 24 months. [1]"),
    ("보증 기간은 얼마인가요?", "보증 기간은 36개월입니다. [1]"),
    ("보증 기간은 얼마인가요?", "보증 기간은 24년입니다. [1]"),
]
UNFAITHFUL_IN_TRANSLATION = [
    ("배터리의 보증 기간은?", "배터리의 보증 기간은 24개월입니다. [1]"),
    ("보증은 무엇을 보장하나요?", "보증에는 무료 배송이 포함됩니다. [1]"),
    ("도난도 보장되나요?", "보증은 도난과 동파 피해를 보장합니다. [1]"),
    ("Heron은 누가 이끄나요?", "Heron 프로젝트는 James Park가 이끕니다. [2]"),
    ("Heron은 누가 이끄나요?", "Heron 프로젝트는 Tom Vance가 이끕니다. [2]"),
    ("어린이 요금은 얼마인가요?", "어린이 요금은 20달러입니다. [3]"),
    ("박물관은 언제 여나요?", "박물관은 월요일에 문을 엽니다. [3]"),
    ("How many days of sick leave are there?", "Sick leave is 25 days. [4]"),
]
