"""The closed part of table questions, in English and Korean: operations, comparisons and the words that join them.

Nothing here names a column. An adjective gives a direction and a quality, which is matched to a column by meaning.
"""

import re
from dataclasses import dataclass
from typing import Literal

from pipeline.language.words import Word
from pipeline.tables.plan import Relation

TermKind = Literal["operation", "order", "group", "not", "none", "join", "asks", "rows", "back", "rule", "unsupported"]


@dataclass(frozen=True)
class Term:
    """`label` is the operation, the direction or the sort of thing asked for."""

    kind: TermKind
    pattern: re.Pattern[str]
    label: str = ""
    quality: str = ""


def _either(english: str, korean: str = "(?!)") -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])(?:{english or '(?!)'})(?![a-z])|{korean}")


_NOUN_END = r"(?=[은는이가을를만]|[^가-힣]|$)"
_VERY = r"(?:가장|제일|젤|더) ?"
# Direction, quality, the English adjective up to its -er or -est, and the Korean. "either" depends on the column.
_ADJECTIVES = (
    ("highest", "", "high|great", "높|많"),
    ("lowest", "", "low|few", "낮|적"),
    ("highest", "size", "bigg|larg", "크|큰|커|넓"),
    ("lowest", "size", "small", "작|좁"),
    ("highest", "price", "prici|dear|costli", "비[싸싼쌌]"),
    ("lowest", "price", "cheap", "싸|싼|저렴"),
    ("highest", "weight", "heavi", "무[거겁]"),
    ("lowest", "weight", "light", "가[벼볍]"),
    ("highest", "length", "long", "길|긴"),
    ("lowest", "length", "short", "짧"),
    ("highest", "height", "tall", "(?!)"),
    ("highest", "age", "old", "오래"),
    ("lowest", "age", "young|new", "어[린리려]|젊|최근|최신|늦"),
    ("highest", "date", "lat", "(?!)"),
    ("lowest", "date", "earli", "먼저|일찍"),
    ("either", "speed", "fast|slow", "빠[르른]|빨[리라]|느[리린려]"),
)
_NO_SUPERLATIVE = "inter|requ|for|harv|cont|inv|sugg|prot|manif|dig|hon|arr|mod|midw|northw|southw"

TERMS = (
    Term(
        "operation",
        _either(
            r"how many(?: times| different| distinct| unique)?|(?:number|count|no\.) of(?: different| distinct)?"
            r"|^count|count(?=\W*$)|headcount",
            r"몇 ?(?:개|명|건|곳|군데|가지|종류|종|행|줄|대|권|번|편|곡)?"
            rf"|(?:[개갯건]|인원|(?<![할될] )(?<= ))수{_NOUN_END}",
        ),
        "count",
    ),
    Term(
        "operation",
        _either(
            r"total|sum|add(?:ed)? up|altogether|combined|in all|overall|break ?down"
            r"|how much(?= (?:\w+ ){0,2}(?:did|was|were|has|have) | on )|what(?= (?:did|have) \w+ spen[dt])",
            r"총액|총합계?|합계|총계|합산[가-힣]*|합[치쳐친하][가-힣]*|더[하한][가-힣]*|(?<![가-힣])총(?![무점리장])"
            rf"|(?<![가-힣])합{_NOUN_END}|전체(?= [가-힣]+[은는이가](?: 얼마|\W*$))",
        ),
        "sum",
    ),
    Term("operation", _either("average|avg|mean(?= )", "평균값?"), "average"),
    Term("operation", _either("median", "중앙값|중간값"), "median"),
    Term(
        "operation", _either(r"what (?:percent(?:age)?|share|proportion|fraction) of", "몇 ?(?:퍼센트|프로|%)"), "share"
    ),
    Term("order", _either("most expensive|more expensive"), "highest", "price"),
    Term("order", _either("least expensive|less expensive"), "lowest", "price"),
    Term("order", _either("most recent(?:ly)?"), "highest", "date"),
    *(
        Term(
            "order",
            _either(f"(?:{english})e(?:st|r)", f"{_VERY}(?:{korean})[가-힣]*|(?:{korean})[가-힣]? 순[가-힣]*"),
            *rest,
        )
        for *rest, english, korean in _ADJECTIVES
    ),
    Term(
        "order",
        _either(
            r"max(?:imum)?|(?<!at )most(?: common| frequent)?|more|top|rank(?:ed)?(?= .*by )",
            "최[대댓고다]값?|상위|1[위등]",
        ),
        "highest",
    ),
    Term("order", _either(r"min(?:imum)?|(?<!at )least|less|bottom", "최[소솟저]값?|하위|꼴찌"), "lowest"),
    Term("order", _either("best|worst|better|worse", "가장|제일"), "either"),
    Term("group", _either("by|per|each|every", r"(?<=[가-힣])별로?(?![가-힣])|(?<![가-힣])각(?= )|마다")),
    Term("not", _either(r"not|\w+n['’]t|non|except|excluding|other than|outside|apart from")),
    Term("not", _either("", r"제외[가-힣]*|아닌|빼고|(?:되지|하지) 않[가-힣]*"), "after"),
    Term("none", _either("no|never|without|out of|missing|blank|empty", "없는|비어 ?있는")),
    Term("join", _either("and|as well as|plus", r"(?<=[가-힣A-Za-z\d])(?:이?랑|하고|[와과])(?= )|및|그리고"), "and"),
    Term("join", _either("or", ",|또는|이거나|혹은"), "or"),
    Term("join", _either(r"vs\.?|versus|than|compared? (?:to|with)|against", "보다|대비"), "against"),
    Term("asks", _either("who|whose|whom", "누[가구][가-힣]*"), "which", "person"),
    Term(
        "asks",
        _either(
            "which|list|^show|^give me|^find|name(?= the| all)|any(?:thing|one)?", "어느|어떤|명단|목록|뭐가|무엇이"
        ),
        "which",
    ),
    Term("asks", _either("when|what year", "언제[가-힣]*"), "date", "date"),
    Term("asks", _either("where(?! .*(?:is|=) )|^where", "어디[가-힣]*"), "which", "location"),
    Term("asks", _either("how much", "얼마[가-힣]*"), "amount", "price"),
    Term("rows", _either("rows?|records?|entry|entries|line items", rf"(?<![가-힣])(?:행|레코드|항목){_NOUN_END}")),
    Term(
        "back",
        _either(
            "its?|their|they|them|th(?:at|is) one|those|these|he|she|his|her",
            "거기|그중|그 중|그[건게거곳]|(?<![가-힣])그(?= )",
        ),
    ),
    Term(
        "unsupported",
        _either(
            r"ago|(?:last|next|this|past) (?:year|month|week|quarter)|yesterday|tomorrow",
            r"지난|작년|올해|내년|이번|어제",
        ),
    ),
    Term(
        "rule",
        _either(
            r"(?:can|could|may|do|will|am) i(?! (?:see|have(?! to)|get (?:a|the)) )|(?<= )(?:can|could)(?! you| i )"
            r"|must|should|ha(?:ve|s) to|allowed|entitled|why|mean(?=\W*$)",
            r"수 (?:있|없)|[해어아]야 ?[하해되돼]|(?<![가-힣])왜(?![가-힣])",
        ),
    ),
)
# It tells that something is ranked, but neither by what nor which way, so the word stays to be matched by meaning.
OTHER_SUPERLATIVE = _either(rf"(?!(?:{_NO_SUPERLATIVE})est)[a-z]{{3,}}est")

RELATIONS_BEFORE: dict[Relation, str] = {
    ">=": r"at least|no (?:less|fewer) than|since|from(?= \S+ (?:to|until|on))|on or after|between|>=|≥",
    "<=": r"at most|no more than|up to|until|through|on or before|<=|≤",
    ">": r"(?:more|greater|higher|larger|bigger|longer|heavier|taller|older|later) than|over|above|exceed\w*|after|>",
    "<": r"(?:less|fewer|lower|smaller|shorter|lighter|younger|earlier|cheaper) than|under|below|before|<",
    "=": r"exactly|equal to|equals|=",
}
RELATIONS_AFTER: dict[Relation, str] = {
    ">=": r"(?:or|and) (?:more|higher|above|later|older|over|up)|\+|이상[가-힣]*|부터|이후[가-힣]*",
    "<=": r"(?:or|and) (?:less|fewer|lower|below|earlier|younger|under)|이하[가-힣]*|까지",
    ">": r"초과[가-힣]*|[을를이가]? ?넘[가-힣]+|보다 (?:더 )?[많높크큰비][가-힣]*",
    "<": r"미만[가-힣]*|이?전[에의]?(?![가-힣])|보다 (?:더 )?[적낮작싼][가-힣]*",
}

# What may follow a name or a number within one Korean word.
ENDING = re.compile(
    r"(?:님|씨|들|별|개|명|건|곳|위)?(?:[은는이가을를의에와과도만로인중]|에서|에게|으로|부터|까지|보다|이?랑|하고|짜리){0,3}"
    r"(?:이?[야요죠고]|이?[에예]요|인가요?|인지|입니[까다]|이?었[가-힣]*|였[가-힣]*)?"
)
OPENER = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|and|also|now|then|what about|how about|same)\b[, ]*|그럼 ?|그러면 ?|그리고 )+"
)

# Words of asking, which say nothing about the table.
_ASKING_WORDS = """
    tell show give find calculate compute compare please pls thanks know want like need get got whats wheres whos
    hows figure table spreadsheet sheet file data dataset csv tsv xlsx xls excel column listed recorded
    according across all among within whole entire together currently current now today right still just ever
    only both exactly roughly one ones thing much many up out ve re d ll m contain include belong difference
    between here shows gives gets needs contains includes included belongs compared
    알려줘 알려 알려주세요 주세요 줘 구해줘 계산해줘 계산 보여줘 보여주세요 말해줘 비교 비교해줘 궁금 표 파일 시트
    엑셀 데이터 전체 모든 모두 전부 다 값 좀 중 중에서 현재 지금 기준 야 니 요 인 인지 곳 것 거 게 건
    가진 속한 대한 해당 돼 돼요 씨 님 정도"""
_ASKING = frozenset(_ASKING_WORDS.split())


def is_telling(word: Word) -> bool:
    return word.is_content and word.text.lower() not in _ASKING and (word.text.isascii() or word.stem not in _ASKING)


def terms_in(text: str) -> list[tuple[Term, re.Match[str]]]:
    """The longest first; of equally long ones, that which is listed first."""
    found = [(term, match) for term in TERMS for match in term.pattern.finditer(text)]
    return sorted(found, key=lambda pair: -len(pair[1][0]))
