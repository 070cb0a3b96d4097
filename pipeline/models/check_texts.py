"""Questions and passages for converting a model: some to calibrate its int8 ranges, others to check it."""

CALIBRATION = [
    (
        "How long does the battery last?",
        "The battery lasts about 14 hours on a full charge, and less in cold weather. Charge it with the supplied "
        "65 W adapter (part no. A-1170). Do not open the case: the cells can catch fire if they are pierced.",
    ),
    (
        "who built the first bridge over the river",
        "A ferry crossed the river until 1846, when the town council paid a mining company to build a timber bridge. "
        "Floods took it twice. The present one, of wrought iron, opened in May 1902 and carries 8,000 cars a day.",
    ),
    (
        "출장비는 언제까지 청구해야 하나요?",
        "출장비는 복귀한 날부터 10일 이내에 영수증과 함께 청구해야 한다. 숙박비는 1박에 12만 원까지 인정되며, "
        "이를 넘는 금액은 부서장의 사전 승인이 필요하다.",
    ),
    (
        "Which protein lets the virus enter a cell?",
        "Samples (n = 212) were tested by RT-PCR; 37.5% were positive [4]. Antibody titres rose four-fold by day 21, "
        "whereas no change was seen in the control group (p < 0.01).",
    ),
    ("¿Cuánto cuesta el envío?", "Region: North | Item: valve X-203 | Price: $12.50 | Shipping: free"),
    ("会议几点开始？", "Заседание начинается в девять утра. 会议上午九点开始。"),
]

CHECKING = [
    (
        "When must a lost badge be reported?",
        "Visitors sign in at the front desk and wear a badge at all times. A lost badge must be reported to security "
        "within 24 hours, and a replacement costs 15 euros.",
    ),
    (
        "Why do leaves turn yellow in autumn?",
        "As the days shorten, a tree stops making chlorophyll. The green fades, and yellow pigments that were there "
        "all summer show through.",
    ),
    ("What is the capital of Peru?", "Rinse the filter under warm water once a month, and let it dry overnight."),
    ("도서관은 몇 시에 문을 닫나요?", "도서관은 평일 오전 9시에 열고 오후 8시에 닫는다. 일요일과 공휴일에는 쉰다."),
    ("Who approves overtime?", "Overtime is paid at one and a half times the hourly rate."),
    ("stock level of gasket G-17", "Part: gasket G-17 | In stock: 340 | Reorder at: 100"),
]
