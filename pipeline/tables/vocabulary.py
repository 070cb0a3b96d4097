"""The words of table questions, in English and Korean."""

import re
from typing import Literal

from pipeline.language.words import stem

Operation = Literal["count", "sum", "average", "median", "highest", "lowest"]
EXTREMES = ("highest", "lowest")


def _english_or_korean(english: str, korean: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{english})(?![a-z])|{korean}")


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


_ENDING = r"(?=[은는이가을를만]|[^가-힣]|$)"
# Whether these mean a column's highest or its lowest depends on the column.
_UNCLEAR_EXTREME = "best|worst|fastest|slowest|latest|earliest|oldest|newest|youngest|most recent"
_UNCLEAR_EXTREME_IN_KOREAN = r"(?:가장|제일) ?(?:먼저|최근|오래|늦|빠|느|좋|나쁘|나쁜|잘)[가-힣]*|(?<!\d)1[위등]|꼴찌"
UNCLEAR_EXTREME = _english_or_korean(_UNCLEAR_EXTREME, _UNCLEAR_EXTREME_IN_KOREAN)
OPERATIONS: dict[Operation, re.Pattern[str]] = {
    "count": _english_or_korean(
        r"how many(?: times)?|(?:^|(?<=the )|(?<=total )|(?<=average )|(?<=imum )|(?<=est ))(?:number|count) of"
        r"|^count|count(?=\W*$)|headcount",
        rf"몇 ?(?:개|명|건|곳|가지|종류|종|행|줄|대|권|번)?|(?:[개갯건]|인원|(?<!할 )(?<=[ 원객품목행]))수{_ENDING}"
        r"|(?<=별 )인원",
    ),
    "sum": _english_or_korean(
        r"total|sum|add up|added up|altogether|combined|in all|overall|break ?down"
        r"|how much(?= (?:\w+ ){0,2}(?:did|was|were|has|have) | on | .*\b(?:owes?|spend)\b)"
        r"|what(?= (?:did|have) \w+ spen[dt])",
        r"총액|총합계?|합계|총계|합산[가-힣]*|합[치쳐친하][가-힣]*|더[하한][가-힣]*|(?<![가-힣])총(?!무)"
        rf"|(?<![가-힣])합{_ENDING}|전체(?= [가-힣]+[은는이가](?: 얼마|\W*$))|얼마나?(?= 썼| 지출| 팔)",
    ),
    "average": _english_or_korean(r"average|avg|(?<=the )mean|^mean", "평균값?"),
    "median": _english_or_korean("median", "중앙값|중간값"),
    "highest": _english_or_korean(
        rf"{_UNCLEAR_EXTREME}|highest|largest|biggest|greatest|maximum|max|(?<!at )most(?: common| frequent)?"
        r"|top|priciest|longest|heaviest",
        r"(?:가장|제일) ?(?:높|많|큰|크|긴|(?=비[싼싸]))[가-힣]*?(?=[^가-힣]|비[싼싸]|$)|최[대댓고다]값?"
        rf"|{_UNCLEAR_EXTREME_IN_KOREAN}",
    ),
    "lowest": _english_or_korean(
        r"lowest|smallest|minimum|min|(?<!at )least|fewest|cheapest|shortest|lightest",
        r"(?:가장|제일) ?(?:낮|적|작|짧|(?=싼|저렴))[가-힣]*?(?=[^가-힣]|싼|저렴|$)|최[소솟저]값?",
    ),
}
EACH = _english_or_korean("by|per|each|every", r"별로?|(?<![가-힣])각(?= )|마다")
DISTINCT = _english_or_korean("different|distinct|unique", "서로 다른|고유한?")
ROWS = _english_or_korean("rows?|records?|entry|entries|lines?|line items", rf"(?<![가-힣])(?:행|레코드|항목){_ENDING}")
NOT_BEFORE = _english_or_korean(r"not|\w+n['’]t|non|except(?: for)?|excluding|other than|outside(?: of)?|apart from")
NOT_AFTER = re.compile(r"제외[가-힣]*|아닌|빼고|(?:되지|하지) 않[가-힣]*")
MISSING = _english_or_korean("no|without|missing|blank|empty", "없는|비어 ?있는|빈(?= )")
OR = _english_or_korean("or", "또는|이거나|혹은")

Relation = Literal["=", ">", "≥", "<", "≤"]
RELATIONS_BEFORE: dict[Relation, str] = {
    "≥": r"at least|no (?:less|fewer) than|since|from|on or after|between|>=|≥",
    "≤": r"at most|no more than|up to|until|through|on or before|<=|≤",
    ">": r"(?:more|greater|higher|larger|bigger|longer|older|later) than|over|above|exceed(?:s|ed|ing)?|after|>",
    "<": r"(?:less|fewer|lower|smaller|shorter|younger|earlier|cheaper) than|under|below|before|<",
    "=": r"exactly|equal to|equals|=",
}
RELATIONS_AFTER: dict[Relation, str] = {
    "≥": r"or (?:more|higher|above|later|older|over)|이상[가-힣]*|부터|이후[가-힣]*",
    "≤": r"or (?:less|fewer|lower|below|earlier|younger|under)|이하[가-힣]*|까지",
    ">": r"초과[가-힣]*|[을를이가]? ?넘[는은]|보다 (?:더 )?[많높크큰비][가-힣]*",
    "<": r"미만[가-힣]*|이?전[에의]?(?![가-힣])|보다 (?:더 )?[적낮작싼][가-힣]*",
}

# Column names.
IDENTIFIER = _english_or_korean(
    r"(?:id|no\.?|number|code|sku|zip|postcode|phone|isbn|class|room|seat|floor)$|#|^(?:week|month|quarter)$",
    "번호|코드|사번|순번|연번|^(?:반|학년|층|호실|주차)$",
)
YEAR = _english_or_korean(r"year|yr|fy|date|joined|hired|founded|built|born|published|released", "연도|년도|년$")
QUANTITY = _english_or_korean(
    r"qty|quantity|units|stock|on hand|count|headcount|pieces|copies|sold|available", "수량|재고|개수|인원|판매량"
)
MONEY = _english_or_korean(
    r"price|cost|amount|salary|revenue|sales|pay|wage|fee|budget|spend|value|total",
    "가격|단가|금액|급여|연봉|월급|매출|비용|예산",
)
RATE = _english_or_korean("unit|per|rate|average|avg", "단가|평균|[율률]$")
ADDS_UP = _english_or_korean(
    "sales|revenue|amount|total|units|quantity|qty|sold|hours|profit|cost|spend", "매출|금액|수량|판매|비용"
)
PRICE = _english_or_korean("^price", "^가격")
BALANCE = _english_or_korean("balance|cumulative|running total|ytd|odometer|reading", "잔액|잔고|누계|누적")
UNIT_COLUMN = re.compile(r"(?i)units?|uom|unit of measure|단위")
CURRENCY_COLUMN = _english_or_korean("currency|ccy|curr", "통화|화폐")
SCALED = _english_or_korean(r"thousands?|millions?|billions?|[$€£] ?[kmb]n?|000s?", r"[천만억] ?[원명개]")
PERSON = re.compile(
    r"(?i)^(?:(?:full |employee |student |customer )?name|employee|(?:sales ?)?(?:rep|person)|assignee|owner|customer"
    r"|student|이름|성명|담당자|사용자|고객명?)$"
)
GENERIC = _stems("id no number name date type code amount total sold count of in 명 번호 일자")
YES = frozenset({"yes", "y", "true", "예", "o", "✓"})
NO = frozenset({"no", "n", "false", "아니오", "아니요", "x"})

# Words that point to a column without naming it, and the columns that they may mean, likeliest first.
HINTS = {
    _english_or_korean(r"expensive|cheap(?:est|er)?|priciest|priced?|costs?|costing", "비[싼싸]|싼|저렴한?|가격"): (
        r"price|단가|가격",
        r"cost|비용",
        r"amount|total|금액",
    ),
    _english_or_korean(r"earns?|earned|earning|earner|salary|salaries|pay|(?<=est[ -])paid|payroll", "급여"): (
        r"salary|wage|\bpay\b|연봉|월급|급여",
    ),
    _english_or_korean(r"revenue|sales|turnover", "매출액?|판매액"): (
        r"revenue|sales(?! tax)|매출",
        r"^(?:amount|total|금액)",
    ),
    _english_or_korean(r"spend|spent|spending|expenses?|expenditure", "지출액?|썼[가-힣]*|쓴|비용"): (
        r"spen[dt]|expense|money out|paid out|debit|withdrawal|지출|출금",
        r"amount|cost|금액|비용",
    ),
    _english_or_korean(r"value|amount|worth", "금액|총액"): (r"value|amount|금액", r"^total"),
    _english_or_korean(r"units|quantity|pieces", "수량"): (r"qty|quantity|units|수량|판매량",),
    _english_or_korean(r"heaviest|lightest|weighs?"): (r"weight|mass",),
    _english_or_korean(r"far"): (r"distance",),
    _english_or_korean(r"older|younger|aged", "나이"): (r"\bage\b|나이|연령",),
}

FILLER = _stems(
    """tell show give find calculate compute please know want like need value figure table spreadsheet sheet file data
    dataset csv tsv xlsx xls excel list listed recorded logged across all among within whole entire together currently
    current now column equal marked based located belong contain contains single one ever any just got s
    score mark result 점수 성적
    알려줘 알려 알려주세요 주세요 줘 구해줘 구해 계산해줘 계산 보여줘 말해줘
    표 파일 시트 엑셀 데이터 목록 전체 모든 모두 전부 다 값 좀 중 중에서
    현재 기준 소속 팀 부 야 니 요 인 인지 일 동안 곳 것 거 게 건 가진 속한 대한 해당 받는 돼 돼요 죠 지"""
)
# These say how a row relates to a value that follows them. Alone they may be a condition: "how many were paid?"
LINKING = _stems(
    """work working live living sell sold make made place placed order ordered have handle handled manage own assign
    assigned report raise raised file filed submit submitted get receive generate bring ship pay charge supply supplied
    stored store kept write come"""
)
KOREAN_LINKING = re.compile(r"(?:근무|일하|일한|판매|팔[린렸았]|판$|발생|주문|담당|기록|사용|받|사는|거주)[가-힣]*")
PEOPLE = _stems("people person employee staff member worker 직원 사람 사원 인원 임직원")
ABOUT_PEOPLE = _english_or_korean(
    r"employees?|staff|people|personnel|roster|members?|salary|department|job title|hire date",
    "직원|사원|성명|부서|직급|명단",
)
THINGS = _stems("item thing 것 품목")

# A question about a rule or an entitlement is for the documents' prose, whatever columns it happens to name.
ABOUT_A_RULE = _english_or_korean(
    r"(?<!^)(?:can|could|would)(?! you)|may i|must|should|allowed|permitted|entitled|required|needed|recommended|limit"
    r"|(?:do|does|will)(?: \w+){1,4} (?:get|need|take)",
    r"수 (?:있|없)|[해어아]야|가능|허용|한도",
)
# Arithmetic that is not offered, or a condition that cannot be known. These mark a table question, and stop it.
UNSUPPORTED = _english_or_korean(
    r"second|third|percent(?:age)?|share|ratio|proportion|difference|growth|change|increase|last|next|this(?! (?:table"
    r"|file|sheet|spreadsheet|list))|today|yesterday|week|month|quarter|year|those|them|these|than|between|before|after"
    r"|above|below|under|only|both|same|but|if|when|why|\d[\d,.]*[km]?",
    r"번째|비율|비중|차이|증가|감소|지난|작년|올해|이번|어제|오늘|그중|상위|하위",
)
