"""Sorts that rule each other out, in English and Korean. The models take one for another, above all in translation."""

import re

# Each group's members, as patterns.
_GROUPS = (
    (
        r"annual (?:paid )?leave|vacation|\bpto\b|paid time off|holiday (?:allowance|entitlement)|연차|연가",
        r"\bsick(?:ness)? (?:leave|days?|pay|time|absence)|medical leave|off sick|병가|질병 ?휴[가직]",
        r"maternity|(?<!배우자 )(?<!배우자)출산 ?(?:전후 ?)?휴가|산전후 ?휴가",
        r"paternity (?:leave|pay)|배우자 ?출산 ?휴가",
        r"(?:parental|childcare) leave|육아 ?휴[직가]",
        r"(?:bereavement|compassionate) leave|경조사? ?휴가",
        r"sabbatical|안식[년월]",
    ),
    (r"breakfast|조식|아침", r"\blunch|중식|점심", r"dinner|supper|evening meal|석식|저녁"),
    (
        r"weekday|\b(?:mon|tues|wednes|thurs|fri)day|평일|주중|[월화수목금]요일",
        r"weekend|\b(?:satur|sun)day|주말|[토일]요일",
    ),
    (r"domestic(?!at)|국내", r"overseas|abroad|international|foreign|해외|국외|국제|외국"),
    (r"\badult|성인|어른", r"\bchild|\bkids?\b|\bp(?:a)?ediatric|\bminors\b|\bjunior|어린이|아동|소아|소인"),
    (r"laptop|노트북", r"phones?\b(?! number)|휴대 ?(?:폰|전화)|핸드폰|스마트폰", r"printer|프린터"),
    (r"\btaxi|택시", r"\bbus(?:es)?\b|버스", r"\btrains?\b|기차|열차", r"\bflights?\b|airfare|항공|비행기"),
    (r"check(?:ing)?[- ]?in\b|체크인|입실", r"check(?:ing)?[- ]?out\b|체크아웃|퇴실"),
    (r"full[- ]time|정규직(?<!비정규직)|전일제", r"part[- ]time|비정규직|시간제|파트 ?타임|아르바이트"),
)
# Such a sentence also speaks of the sorts that it does not name.
_COVERS_ALL = r"(?i)\b(?:only|every day|daily|except|any)\b|[가-힣]만 |매일|제외|모든"


def another_of_its_group(question: str, passage: str, sentence: str) -> str | None:
    """The sort that is asked about, where the passage never names it and the answering sentence names another."""
    if re.search(_COVERS_ALL, sentence):
        return None
    for group in _GROUPS:
        asked = [member for member in group if _named(question, member)]
        if asked and not _named(passage, *asked) and _named(sentence, *group):
            return _named(question, *asked)
    return None


def _named(text: str, *members: str) -> str | None:
    found = re.search(f"(?i)(?:{'|'.join(members)})[a-z]*", text)
    return found[0] if found else None
