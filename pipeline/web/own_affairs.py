"""Finds the words by which a question speaks of the user's own affairs or files, in English and Korean.

The first person counts unless it is plainly impersonal. A needless pause costs a click; a leak cannot be undone.
"""

import re


def _any_of(words: str) -> str:
    """Words between spaces as alternatives of a pattern; an underscore is a space within one."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def _pattern(*alternatives: str) -> str:
    """Left uncompiled, since most commands never need it and compiling would slow their start."""
    return f"(?i:{'|'.join(alternatives)})"


# Even "the contract" is the user's, whereas it takes "this page" to make a page theirs.
_OWN_PAPER = _any_of(
    """doc document file pdf report memo minutes transcript contract agreement lease policy invoice receipt e-?mail
    spreadsheet workbook slide presentation manual handbook attachment upload folder proposal payslip nda offer_letter
    screenshot"""
)
_ANY_PAPER = _any_of(
    f"""{_OWN_PAPER} paper publication article note policies statement letter message sheet deck quote clause section
    page form draft resume résumé cv spec ticket scan budget offer bill prescription table chart text plan
    study paragraph passage image photo list record log order review guide analysis"""
)
_AFFAIR = _any_of(
    """salary pay paycheck payroll bonus raise pto vacation leave overtime expense reimburs\\w+ refund deposit rent
    landlord tenant mortgage loan debt tax taxes pension insurance account password severance boss manager hr employer
    employee colleague coworker client customer supplier vendor team company office staff meeting offsite project vpn
    doctor diagnosis result medication tested pregnant depression therapist lawyer divorce custody visa affair arrest
    bankruptcy wife husband partner son daughter order"""
)
_SHARED_BY_ALL = _any_of(
    """solar_system galaxy universe planet sun moon earth atmosphere oceans species ancestors bod(?:y|ies) brains?
    cells blood dna genes eyes ears skin bones lungs immune_system understanding knowledge world country nation
    national lady"""
)
_PRIVATE_MATTER = _pattern(rf"\b(?:(?:my|our) (?:\w++ )?{_ANY_PAPER}|{_AFFAIR})s?\b")
_IMPERSONAL = _pattern(
    r"\b(?:tell|show|give|teach|find|get|help|let|remind|walk|explain to|list for) me\b",
    r"\bi(?: wonder| was wondering|(?: want| need| would like|'d like) to know|(?: am|'m) curious| heard| meant?)\b",
    r"\bwe (?:know|call|humans|live in)\b",
    r"\b(?:war|part|type|phase|class|stage|volume|chapter|title|letter|division|complex|the) i\b",
)
# These are impersonal only where no private matter is named: "how do I boil an egg", but not "how do I claim overtime".
_ANYONE = _pattern(
    r"\b(?:how (?:do|can|would)|where (?:do|can)) i\b",
    r"\bwhy do we\b(?! (?:have to|owe|still)\b)",
    rf"\bour {_SHARED_BY_ALL}\b(?! (?:test|trial)s?\b)",
    r"(?-i:\b[a-z]++ (?:My|Our|We|Me)(?: [A-Z][a-z]++)++|(?<=[a-z] )[A-Z][a-z]++ I\b(?! [a-z]|'))",  # titles, kings
)
_ABOUT_A_WORK = _pattern(
    r"\bwho (?:sings?|sang|sung|wrote|plays?|(?:has )?played|directed|starred|voices?d?|recorded|composed)\b",
    r"\b(?:lyrics|the (?:song|album|movie|film|novel)|episodes? of|cast of|season \d+|theme from|tv show)\b",
)
_FIRST_PERSON = _pattern(
    r"\b(?:my|our) [\w'-]+|\b(?:ours|myself|ourselves|me|we(?:'\w+)?|i'(?:m|ve|d|ll)|im|ive)\b",
    r"\b(?:is|are|was|of|than|to|with|about) mine\b|^(?:is|are|was|were) (?!an? |there )[\w ]{1,40} mine\b",
    r"(?<![^ ])i(?= [a-z]|\?|$)",
    r"\b(?:owe|pay|paid|charge|bill|sen[dt]|cost|offer|quote|gave|sold)(?:s|e?d)? (?-i:us)\b",
    # In lower case "us" is also the country, which follows "the" or comes before a noun.
    r"(?<!\bthe )(?<!\bin )(?<!\bis )\b(?-i:us)\b"
    r"(?! (?!(?:an?|the|to|for|about|in|on|at|if|that|last|this|any|up|down|out|off|back)\b)[a-z])",
)
_OWN_THINGS = _pattern(
    rf"\b(?:this|these|those|enclosed|above|internal) (?:[\w-]++ ){{0,2}}?{_ANY_PAPER}s?\b",
    rf"\b(?:the|that) (?:(?-i:[a-z]++) )?(?:{_OWN_PAPER}|notes|landlord|tenant|client|insurer)s?\b"
    r"(?!-| (?:of|that|by|between|which|format|extension|system|size|type|rate)\b)",
    r"\b(?:page|clause|slide|section|paragraph|row) \d++(?:\.\d++)?+(?! of (?:the )?(?-i:[A-Z]))",
    r"\bthe (?:first|second|third|last|next) (?:paragraph|page|clause|slide|section|row)\b(?! of)",
    r"\b(?:does|did) (?:it|the will) (?:say|mention|state)\b|\bin here\b",
    r"\b(?:unreleased|unannounced|performance (?:plan|review)|disciplinary)\b",
    r"\b(?:uploaded|confidential|the attached)\b|\b(?:of|in|about|summari[sz]e|wrote|signed) this\W*$",
    rf"\bthe (?:company|team|office) (?:{_ANY_PAPER}|{_AFFAIR}|wi-?fi)s?\b|\bthe (?:company|firm)'s|\bhere\?",
    r"\b(?:this|at) (?:company|office|team|client|customer|patient|employee|workplace)\b|\bcompany polic\w+",
    r"\bthe (?:[\w-]++ ){0,2}?(?:password|passcode|(?:gate|door|alarm|access) code)\b",
    r"\b(?:the|(?:today|yesterday|tomorrow|week|\w{3,6}day)'s) (?:last |next )?meeting\b(?! (?:of|between))",
    r"^(?:husband|wife|boss)\b|(?<!\bs )\b(?-i:mom|mum|dad|grandma|grandpa)\b(?! (?:in|on|of|from)\b)",
)
_FILE_NAME = _pattern(r"\w\.(?:pdf|docx?|xlsx?|pptx?|hwpx?|csv|tsv|txt|md|epub|eml|msg|mbox|od[tsp]|rtf|zip)(?![a-z])")

_KOREAN_PAPER = _any_of(
    """문서 파일 자료 보고서 논문 계약 약관 규정 규칙 정책 매뉴얼 설명서 안내서 회의 메모 메일 이메일 편지 영수증 청구서
    견적 제안서 기획서 명세서 고지서 이력서 진단서 처방전 엑셀 시트 슬라이드 발표 조항 페이지 첨부 폴더 공문 pdf
    표(?:에|의|를)"""
)
_KOREAN_AFFAIR = _any_of(
    """연봉 월급 급여 연차 휴가 퇴직금 보증금 월세 전세 대출 세금 연금 보험 계좌 카드 비밀번호 주문 예약 일정 검사 진단
    성적 집 차 회사 팀 부서 상사 고객 거래처 남편 아내 아들 딸 아이 이름 주소 명의 꺼 거 것"""
)
_KOREAN_SHARED_BY_ALL = _any_of("나라 말 몸 은하 민족 조상 역사 지구 태양계 사회 헌법 속담 전통")
_KOREAN_FIRMS = _any_of("은행 카드 금융")  # with a space after 우리, they are the speaker's own
_KOREAN_OPENINGS = _pattern(
    rf"(?:우리|저희)(?! ?{_KOREAN_SHARED_BY_ALL}|{_KOREAN_FIRMS}|가 사는 (?:지구|은하|우주))(?: ?[가-힣]+)?",
    r"(?:[내제](?:가|게)|[나저](?:의|한테|에게|를|도|랑|보고)|저는|본인의)[는도서]?\b",
    # After a noun 내 means "within", before a number 제 makes an ordinal, and after a subject 나는 is a verb.
    r"(?<![국권역관직체] )(?<!\d[일년분초] )(?<!유럽 |일본 |북한 |국가 |도시 |세포 |시간 |기간 |개월 |범위 )내 \w+",
    r"제 (?!몇|\d|[일이삼사오] ?[차대회호장조]\b)\w+",
    r"(?<![이가을를서] )나는\b|(?:나|저|울) \w+|^난 \w+",
    rf"[내제] ?(?:{_KOREAN_PAPER}|{_KOREAN_AFFAIR})[서료]?(?:[은는이가을를의에도]|에서|으로)?\b",
    rf"(?!이메일)(?:이|그|이번|지난|본|해당|위|보낸|받은) ?{_KOREAN_PAPER}",
    r"첨부[된한]|업로드[된한]|올린 [거것글]|올려 ?[준둔]",
    rf"올린 {_KOREAN_PAPER}|여기에? (?:나온|적힌|있는)|[위이] 내용|적혀 ?있|\d ?(?:페이지|쪽)",
    r"(?:문서|파일|계약서|보고서|회의록|첨부파일|매뉴얼|견적서|명세서)(?:(?:에서|에는|에|의|상)\b| 제? ?\d)",
    r"(?:당사|자사|사내)(?:의|는|에서|에)?\b|대외비|취업 ?규칙|인사 ?(?:평가|고과)",
    r"(?:[가-힣]|[가-힣]{3}) (?:대리|과장|차장|부장|팀장)[은는이가의]?\b(?! 운전)",
    rf"(?:회사|팀|부서|사무실) (?:\w++ )?(?:{_KOREAN_PAPER}|{_KOREAN_AFFAIR}|복지)|(?:와이파이|현관) 비(?:밀번호|번)",
    # Korean leaves "my" and "I" unsaid, so a relative or a salary with no owner is the speaker's.
    r"^(?:남편|아내|와이프|엄마|아빠|시?어머니|아버지|부모님|아들|딸|동생|[남여]자친구|아이(?=가)|상사(?=가))"
    r"(?:[은는이가을를의와과도랑]|이랑|한테|에게|께서)?\b",
    r"집주인|거래처|출장비|(?:팀장|부장|과장|대표|사장)님",
    r"(?:연차|휴가|월급|보너스|잔액)[이가은는]? (?:\w++ )?(?:남았|들어)",
)
_KOREAN_OWN = _pattern(
    rf"(?<![가-힣])(?:{_KOREAN_OPENINGS})",
    r"(?:받았|당했|걸렸|나왔|샀|냈|빌렸|밀렸|다쳤|잃어버렸|(?:계약|신청|가입|주문|입사|퇴사|이혼)했|다니|[먹받앓]고 있)"
    r"(?:는데|어요\.|습니다)|중인데",
)


def find_own_affair(query: str) -> str | None:
    """The first telling phrase of a query whose white space is single spaces."""
    found = re.search(_OWN_THINGS, query) or re.search(_KOREAN_OWN, query) or _first_person(query)
    if found:
        return found[0].strip(" ,.;?")
    return next((word for word in query.split() if re.search(_FILE_NAME, word)), None)


def _first_person(query: str) -> re.Match[str] | None:
    if not re.search(_PRIVATE_MATTER, query):
        if re.search(_ABOUT_A_WORK, query) and not re.search(r"(?i)\b(?:for|at) (?:my|our)\b", query):
            return None
        query = re.sub(_ANYONE, "_", query)
    return re.search(_FIRST_PERSON, re.sub(_IMPERSONAL, "_", query))
