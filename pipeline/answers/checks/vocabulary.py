"""The small word lists that the checks rest on."""

import re

from pipeline.answers.words import content_stems, stem

# Words that a writer may add, or swap for one another, without changing a fact.
FRAMING = content_stems(
    """according passage document source text context information provided stated states says mentions notes indicates
    describes explains shows based answer yes however additionally furthermore moreover therefore thus overall summary
    specifically while whereas although though because since such both each per via through during within including
    total period duration length amount number time date year lasts runs takes gets receives gives provides offers
    includes contains holds consists comes makes uses costs priced located situated found known called named set
    occurred happened took place serves works starts begins entitled allowed may might must needs required requires
    shall will able approximately around roughly about person long every first finally next covers discusses up
    문서 자료 본문 구절 내용 따르면 의하면 대한 대해 경우 동안 기간 위해 통해 또한 하지만 그러나 따라서 제공된 명시되어
    나와 받을 받습니다 주어집니다 가능합니다 정도 모두 각각 이며 위치 사람"""
)

NEGATION = re.compile(
    r"(?i)\b(?:not(?! only)|no(?![.,])|never|cannot|none|neither|nor|without|nobody|nothing|unable|prohibit\w*|forbid\w*"
    r"|banned|exclud\w+|except)\b|n['’]t\b"
    r"|않|없|못[ 하합했한]|아[니닙닌님](?![요오]|라 )|(?<![가-힣])안[ 되됩돼]|불가|금지|제외"
)

_OPPOSITES = """before:after more:less more:fewer most:least above:below over:under maximum:minimum max:min open:closed
increase:decrease increase:reduce rise:fall rose:fell higher:lower highest:lowest larger:smaller largest:smallest
longer:shorter earlier:later first:last first:second north:south east:west won:lost buy:sell import:export
required:optional mandatory:optional must:may approved:rejected accepted:rejected enable:disable start:end begin:end
inside:outside indoor:outdoor public:private paid:free profit:loss born:died join:leave all:some always:sometimes
daily:weekly daily:monthly weekly:monthly monthly:annually monthly:yearly day:week day:month week:month month:year
이상:이하 이상:미만 초과:이하 초과:미만 이전:이후 최대:최소 증가:감소 상승:하락 오전:오후 필수:선택 유료:무료 유급:무급 시작:종료"""
OPPOSITES = [(stem(a), stem(b)) for pair in _OPPOSITES.split() for a, b in (pair.split(":"), pair.split(":")[::-1])]

WEEKDAYS = {
    f"{korean}요일": english
    for korean, english in zip(
        "월화수목금토일", ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"), strict=True
    )
}
