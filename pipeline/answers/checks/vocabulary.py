"""The small word lists that the checks rest on."""

import re

from pipeline.language.words import content_stems, stem

# Words that a writer may add, or swap for one another, without changing a fact.
FRAMING = content_stems(
    """according passage document source text context information provided stated states says mentions notes indicates
    describes explains shows based answer yes however additionally furthermore moreover therefore thus overall summary
    specifically while whereas although though because since such both each per via through during within including
    total period duration length amount number time date year lasts runs takes gets receives gives provides offers
    includes contains holds consists comes makes uses costs priced located situated found known called named set
    occurred happened took place serves works starts begins entitled allowed may might must needs required requires
    shall will able approximately around roughly about person long every first finally next covers discusses up
    under measures equals stands remains due currently available please
    문서 자료 본문 구절 내용 따르면 의하면 대한 대해 경우 동안 기간 위해 통해 또한 하지만 그러나 따라서 제공된 명시되어
    나와 받을 받습니다 주어집니다 가능합니다 정도 모두 각각 이며 위치 사람
    필요합니다 필요한 받아야 됩니다 제공됩니다 지급됩니다 부여됩니다 사용할 규정 규정상 현재 기준 해당 관련"""
)

# Words of one line may stand for one another.
_ALIKE = """send submit file go mail hand; end terminate cancel stop finish; begin start commence; allow permit let
fall fell drop decrease decline reduce lower cut; rise rose increase grow climb raise; buy purchase acquire
pay reimburse refund repay; fee price charge cost; approve approval consent permission authorise authorize
build construct; found establish create; lead head manage run direct; convert turn change transform; help assist aid
show reveal demonstrate indicate; observe see seen report record; remote home; employee staff worker; company firm
ship vessel boat; car vehicle; doctor physician; child kid; weigh weight; high height tall; wide width; deep depth
big large size; fast speed quick; replace change swap; check inspect verify; fix repair; contact call reach; keep store
die death; born birth; choose select pick; ask request; tell inform notify; prior advance beforehand; main primary chief
customer client; mistake error fault defect; join hire; live reside; before prior; sick ill illness
holiday vacation pto annual; 급여 월급 임금 봉급
사전 미리; 승인 허가 허락; 비용 요금 가격 금액; 직원 사원 근로자 임직원; 제출 내야
종료 만료; 담당 맡았; 휴가 연차; 이내 안에; first original earliest; 처음 최초 첫 초대; 가장 제일; 세상 세계
사망 사망일 별세 죽었; 출생 생일 탄생 태어난 태어났; 설립 설립일 창립"""
_GROUPS = [{stem(word) for word in group.split()} for group in re.split("[;\n]", _ALIKE)]
SYNONYMS = {word: set().union(*(each for each in _GROUPS if word in each)) for group in _GROUPS for word in group}

# What stands beside a number to make it a limit, and what makes it a rate.
BOUNDS = {
    "at most": re.compile(
        r"(?i)\b(?:up to|at most|(?:no|not) (?:more|later|longer) than|(?<!no )(?:less|fewer) than|within|maximum of)\b"
        r"|최대|이내|이하|미만|(?<=\d[가-힣])까지"
    ),
    "at least": re.compile(
        r"(?i)\b(?:at least|no (?:less|fewer|earlier) than|(?<!no )(?<!not )more than|minimum of"
        r"|(?:over|after)(?= \W?\d))\b"
        r"|최소|적어도|이상|초과"
    ),
}
RATES = {
    period: re.compile(
        rf"(?i)\b(?:(?:per|each|every) {period}|{adverb})\b|/{period}"
        rf"|(?:(?<=\d )|(?<=s )|(?<=ce ))an? {period}\b|(?<![가-힣\d])(?:{korean})"
    )
    for period, adverb, korean in (
        ("hour", "hourly", "시간당|매시간"),
        ("day", "daily", r"매일|하루에?(?= )|일(?= \d)|1일(?= \d)"),
        ("week", "weekly", r"매주|주당|일주일에|주(?= \d)"),
        ("month", "monthly", r"매[월달]|월간|한 달에|월(?= \d)"),
        ("year", "yearly|annually|per annum", r"매년|연간|[1일] ?년에|연(?= \d)"),
    )
}

NEGATION = re.compile(
    r"(?i)\b(?:not(?! only| \w+ than)|no(?![.,]| \w+ than)|non(?=-)|never|cannot|none|neither|nor|without|nobody"
    r"|nothing|unable|prohibit\w*|forbid\w*"
    r"|banned|exclud\w+|except)\b|n['’]t\b"
    r"|않|없|못[ 하합했한]|아[니닙닌님](?![요오]|라 )|(?<![가-힣])안[ 되됩돼]|불가|금지|제외"
)

_OPPOSITES = """before:after more:less more:fewer most:least above:below over:under maximum:minimum max:min open:closed
increase:decrease increase:reduce rise:fall rose:fell higher:lower highest:lowest larger:smaller largest:smallest
longer:shorter earlier:later first:last first:second north:south east:west won:lost buy:sell import:export
required:optional mandatory:optional must:may approved:rejected accepted:rejected enable:disable start:end begin:end
inside:outside indoor:outdoor public:private paid:free profit:loss born:died join:leave all:some always:sometimes
day:week day:month week:month month:year domestic:international positive:negative 국내:해외 전:후
이상:미만 초과:이하 이전:이후 최대:최소 증가:감소 상승:하락 오전:오후 필수:선택 유료:무료 유급:무급 시작:종료"""
OPPOSITES = [(stem(a), stem(b)) for pair in _OPPOSITES.split() for a, b in (pair.split(":"), pair.split(":")[::-1])]

WEEKDAYS = {
    f"{korean}요일": english
    for korean, english in zip(
        "월화수목금토일", ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"), strict=True
    )
}
