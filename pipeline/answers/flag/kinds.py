"""The kind of thing that a question asks for, such as a date or a speed, and whether a text holds one."""

import re
from dataclasses import dataclass

from pipeline.answers.checks.quantities import CODE, MONTHS


@dataclass(frozen=True)
class Kind:
    english: str
    korean: str
    asked_by: re.Pattern[str]
    given_by: re.Pattern[str]

    def is_given(self, text: str, question: str) -> bool:
        """What the question itself says is no answer, and neither is the number in a code."""
        found = self.given_by.finditer(CODE.sub(" ", text))
        return any(not re.search(rf"(?<!\w){re.escape(each[0])}(?![a-z\d])", question, re.I) for each in found)


def _kind(english: str, korean: str, asked_by: str, given_by: str) -> Kind:
    return Kind(english, korean, re.compile(asked_by, re.I), re.compile(given_by, re.I))


def _measure(units: str, names: str) -> str:
    """A number with its unit, or a number after the measure's name, as in a table."""
    return rf"{_NUMBER}[ -]?(?:{units})(?![a-z])|(?:{names})[^.|\d]{{0,30}}\d"


_SPELLED = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh"
    "|nine)ty|hundreds?|thousands?|millions?|billions?|dozens?|half|quarter|thirds?|single|double|twice|once"
)
_NATIVE = "한|두|세|네|다섯|여섯|일곱|여덟|아홉|열|하나|둘|셋|넷"
_NUMBER = rf"(?:\d[\d,.]{{0,20}}(?: ?[천만억조])?|\b(?:{_SPELLED})\b|(?<![가-힣])(?:{_NATIVE})(?= ))"
_FREE = r"\bfree\b|no (?:charge|cost|fee)|무료|무상"
_TIME = (
    rf"\d+|(?-i:\b(?:{'|'.join(MONTHS)})\b)|\b(?:\w{{3,6}}day|days?|(?:week|month|year|hour|minute|night|morning"
    r"|evening|decade|centur|season)\w*|noon|spring|summer|autumn|winter|era|period|age|annually|daily"
    r"|when(?:ever)?|after|before|during|once|until|if|only|upon)\b|요일|시대|세기|매[일주월년]|즉시|[때후전]"
)

# The first that fits counts, so the particular ones come first.
KINDS = (
    _kind(
        "speed",
        "속도",
        r"\bhow fast (?:is|was|are|were)\b|\bwhat\b.{0,25}\bspeed\b|속도[는가]",
        _measure(
            r"k?m/[hs]|kph|mph|knots?|rpm|[kmg]bps|[kmg]b/s|\w+ (?:an|per) (?:hour|second)|노트", "speed|속도|시속"
        ),
    ),
    _kind(
        "weight",
        "무게",
        r"\bhow heavy\b|\bhow much\b.*\bweighs?\b|\bwhat\b.{0,15}\bweight of\b|(?:무게|중량)[는가은이]",
        _measure(r"[km]?g|k?da|\w*grams?|kilos?|lbs?|pounds?|ounces?|oz|ton(?:ne)?s?|킬로|그램|톤", "weigh|무게|중량"),
    ),
    _kind(
        "width",
        "너비",
        r"\bhow wide\b|\bthe width of\b|(?:너비|폭)[는은]",
        r"\bwid(?:e|th)|beam|across|diameter|\d ?[x×]|너비|폭",
    ),
    _kind(
        "noise level",
        "소음",
        r"\bhow (?:loud|noisy)\b|\bnoise level\b|소음[은이]",
        r"\d ?db|decibel|loud|nois|quiet|silent|소음|데시벨",
    ),
    _kind(
        "pressure",
        "압력",
        r"\bwhat(?:'s| is) the (?:max|min|operating|working|rated)\w* pressure\b|압력[은이]",
        _measure("m?bars?|psi|[hkm]?pa|atm|mmhg", "pressure|압력"),
    ),
    _kind(
        "price",
        "금액",
        r"\bhow much\b.*\b(?:costs?|fees?|charges?|price)\b|\bwhat(?:'s| is| was) the (?:\w+ )?(?:price|cost|fee)\b"
        r"|(?:가격|요금|비용|단가|금액)[은는이가](?: ?얼마|\W*$)",
        rf"[$€£₩¥] ?\d|\d ?[%pc]\b|\d ?%|{_FREE}|"
        + _measure(
            r"dollars?|euros?|pounds?|won|yen|cents?|usd|eur|gbp|krw|원|달러|유로|엔",
            r"\b(?:price|cost|fee|usd|eur|gbp|krw)|가격|요금|비용|단가|금액",
        ),
    ),
    _kind(
        "colour",
        "색",
        r"\b(?:what|which) colou?rs?\b|무슨 색|색[상깔]?[은이]",
        r"\b(?:red|orange|yellow|green|blue|purple|violet|pink|brown|black|white|gr[ae]y|silver|gold|beige|navy"
        r"|colou?r)|색|빨[간강]|파[란랑]|노[란랑]|검[은정]|흰|초록",
    ),
    _kind(
        "phone number",
        "전화번호",
        r"\bwhat\b.{0,25}\b(?:(?:tele)?phone|fax) number\b|(?:전화|팩스) ?번호",
        r"\d[\d ().-]{2,20}\d",
    ),
    _kind(
        "date or time",
        "날짜나 시간",
        r"^\W*(?:and )?when (?:is|was|are|were|do|does|did|will|has|have|had)\b"
        r"|\b(?:what|which) (?:year|date|day|month|century|decade|time)\b|언제|몇 ?(?:년도|월|시(?!간))|[일날]은\W*$",
        _TIME,
    ),
    _kind(
        "figure",
        "수치",
        r"\bhow (?:many|long|old|far|tall|high|wide|deep)\b|\bwhat (?:percent|proportion|fraction)"
        r"|\bwhat(?:'s| is| was) the (?:\w+ )?(?:population|area|height|length|size|number|temperature) of\b"
        r"|(?<![가-힣])몇|며칠|얼마",
        rf"{_NUMBER}|\ban? (?:hour|day|week|month|year)\b|\b(?:no|none|all|unlimited|until)\b|하루|이틀|없|{_FREE}",
    ),
)


def kind_asked_for(question: str) -> Kind | None:
    return next((kind for kind in KINDS if kind.asked_by.search(question)), None)
