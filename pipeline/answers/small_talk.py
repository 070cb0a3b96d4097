"""Greetings, thanks, and questions about Glassrag or its library. Only a whole message counts, never a part."""

import re
import unicodedata
from typing import Literal

from pipeline.language.scripts import in_language_of
from pipeline.library.records import Document

Kind = Literal["greeting", "thanks", "farewell", "help", "document list"]

MOST_LISTED = 50
_LONGEST = 200  # characters

_PLEASANTRIES: dict[Kind | None, str] = {
    "thanks": r"(?:many )?thanks?(?: you| u)?(?: (?:so|very) much| a (?:lot|ton|bunch|million)| again| anyway)?"
    r"(?: for (?:that|this|everything|\w+ing(?: (?:me|that|this|it))?(?: out| up)?"
    r"|(?:all )?(?:the|your|that) (?:\w+ )??"
    r"(?:help|answers?|info|information|time|reply|response|summary|explanation|details|list)))?"
    r"|thx|ty|cheers|(?:much )?appreciated|i appreciate (?:it|that|your help)|got it|i see|understood|makes sense"
    r"|(?:that|this)(?:s| is| was)? (?:very |really )?(?:helps|helped|helpful|useful|great|perfect|clear)(?: a lot)?"
    r"|(?:very )?helpful|great|perfect|awesome|cool|nice|excellent|ok|okay|alright|all right|well done|good job"
    r"|고마워요?|고맙습니다|고맙다|감사(?:합니다|해요|해|드립니다|드려요)?|땡큐|ㄱㅅ|알겠(?:습니다|어요?)|알았어요?|좋아요"
    r"|(?:큰 |많은 )?도움이? (?:많이 )?(?:됐|되었)(?:어요?|습니다)|수고(?:하셨습니다|했어요?|하세요)",
    "farewell": r"(?:good ?)?bye(?: bye)?|good night|see you(?: later| soon)?|thats all(?: for (?:now|today))?"
    r"|have a (?:good|nice|great) day|안녕히 ?(?:계세요|가세요)|잘 ?(?:가요?|있어요?)",
    "greeting": r"(?:hi+|hello+|hey+|hiya|howdy|greetings|yo)(?: there| again| all| everyone)?"
    r"|(?:good )?morning|good (?:afternoon|evening|day)|how are you(?: doing)?(?: today)?|hows it going|whats up"
    r"|nice to meet you|안녕(?:하세요|하십니까)?|(?:만나서 )?반(?:가워요?|갑습니다)|하이|헬로|ㅎㅇ"
    r"|좋은 아침(?:이에요|입니다)?",
    None: r"glassrag|mate|friend|buddy|[ㅎㅋ]+|덕분에|oh|ah|wow|well|no|yes|and|so|please|네|예|응|아|정말|너무"
    r"|진짜|대단히|답변|알려 ?[줘주]셔?서|도와 ?[줘주]셔?서",
}
_PLEASANTRY = {kind: re.compile(f"(?:{pattern})(?: |$)") for kind, pattern in _PLEASANTRIES.items()}

_FILES = r"(?:documents|docs|files|pdfs|uploads)"
_PLACE = r"(?: (?:in|to|into) (?:here|(?:my|the|your|this) (?:library|chat|knowledge base)))?(?: so far| now| here)?"
_HELD = r"(?:uploaded|added|loaded|indexed|available|stored)"
_KOREAN_HELD = (
    r"(?:(?:내가?|제가?|나의|지금|현재|전체|모든|라이브러리에|가진|가지고 있는|있는|올린"
    r"|(?:업로드|등록|저장|추가)[한된]) ?)*"
)
_KOREAN_TELL = r"(?:좀 )?(?:보여|알려) ?(?:줘요?|주세요|줄래요?)"
_REQUESTS: dict[Kind, re.Pattern[str]] = {
    "document list": re.compile(
        rf"(?:(?:can|could) you )?(?:please )?(?:(?:tell|show) me )?(?:(?:which|what|how many) {_FILES} "
        rf"(?:(?:do |did |have )?(?:i|you|we) (?:currently )?(?:have(?: access to| {_HELD})?|got|{_HELD}|upload"
        r"|add|know about)"
        rf"|can (?:i ask about|you (?:see|search|read|access))|(?:are|have been)(?: there| you using| {_HELD})?)"
        rf"|(?:list|show)(?: me)?(?: all)?(?: of)?(?: my| the| your)?(?: {_HELD})? {_FILES}"
        rf"(?: (?:that )?(?:i|ive|you)(?: have)?(?: {_HELD})?)?|do (?:i|you|we) have any {_FILES}(?: {_HELD})?"
        rf"|what are (?:my|the {_HELD}) {_FILES}"
        rf"|what(?:s| is| do i have)(?= in (?:my|the|your) library)|what (?:have i uploaded|did i upload)|my {_FILES})"
        rf"{_PLACE}(?: please)?"
        rf"|{_KOREAN_HELD}(?:(?:어떤|무슨) (?:문서|파일|자료)들?[이가을를]? ?(?:가지고 |올렸"
        r"|(?:업로드|등록|저장)[되돼]어? ?)?있?[나요어지니습까죠]+"
        rf"|(?:문서|파일|자료)들?[이가은는을를]? ?(?:(?:목록|리스트)[을를은]?(?: ?{_KOREAN_TELL})?|{_KOREAN_TELL}"
        r"|(?:몇 ?개|뭐가?|무엇이?|어떤 게) ?(?:있[나요어지니습까죠]+|야|예요|인가요|입니까)))"
    ),
    "help": re.compile(
        r"help(?: me)?|what (?:else )?can (?:you do(?: for me)?|you help(?: me)? with|i ask(?: you)?(?: about)?)"
        r"|(?:who|what) are you|what do you do"
        r"|how (?:can you help(?: me)?|do you work|do i use (?:you|glassrag|this app))"
        r"|what is (?:glassrag|this app)|can you help(?: me)?|도움말|도와 ?(?:줘|주세요)"
        r"|(?:너|넌|너는|당신은) (?:누구|뭐)[가-힣]{0,3}"
        r"|(?:(?:너|넌|너는|당신은) )?(?:뭘|뭐|무엇을|어떤 걸|무슨 일을) ?할 ?수 ?있[가-힣]{1,3}"
    ),
}
_REPLIES: dict[Kind, tuple[str, str]] = {
    "greeting": ("Hello! Ask me anything about your documents.", "안녕하세요! 문서에 대해 궁금한 것을 물어보세요."),
    "thanks": ("Glad to help. Ask again whenever you like.", "도움이 되었다니 기쁩니다. 언제든 다시 물어보세요."),
    "farewell": ("Goodbye!", "안녕히 가세요!"),
    "help": (
        "I answer questions from your documents and cite the passages. When they have no answer I can search the "
        "web, if you allow it. I can also list your documents, summarise one, and count, total or average a table.",
        "문서에서 답을 찾아 출처와 함께 알려 드립니다. 문서에 답이 없으면, 허용하신 경우 웹을 검색합니다. "
        "문서 목록, 문서 요약, 표의 개수·합계·평균도 물어보실 수 있습니다.",
    ),
}


def kind_of_small_talk(message: str) -> Kind | None:
    if len(message) > _LONGEST:
        return None
    plain = re.sub(r"['’]", "", unicodedata.normalize("NFC", message).casefold())
    rest = " ".join(re.findall(r"\w+", plain))
    heard: set[Kind | None] = set()
    while rest:
        if asked := next((kind for kind, pattern in _REQUESTS.items() if pattern.fullmatch(rest)), None):
            return asked
        openings = [(found.end(), kind) for kind, pattern in _PLEASANTRY.items() if (found := pattern.match(rest))]
        if not openings:
            return None
        end, kind = max(openings, key=lambda opening: opening[0])
        heard.add(kind)
        rest = rest[end:]
    return next((kind for kind in _PLEASANTRIES if kind in heard), None)


def without_pleasantries(message: str) -> str:
    """ "Thanks! Now the total?" is "Now the total?"."""
    while (opening := re.match(r"[^,.!]{1,60}[,.!]+\s*(?=\S)", message)) and kind_of_small_talk(opening[0]):
        message = message[opening.end() :]
    return message


def small_talk_reply(kind: Kind, message: str) -> str:
    return in_language_of(message, *_REPLIES[kind])


def list_documents(message: str, documents: list[Document]) -> str:
    if not documents:
        return in_language_of(
            message, "There are no documents yet. Upload a file to begin.", "아직 문서가 없습니다. 파일을 올려 주세요."
        )
    count, more = len(documents), len(documents) - MOST_LISTED
    expired = in_language_of(message, " (expired)", " (만료됨)")
    lines = [
        in_language_of(message, f"You have {count:,} document{'s' * (count > 1)}:", f"문서가 {count:,}개 있습니다:")
    ]
    lines += [f"• {document.name}{expired * document.expired}" for document in documents[:MOST_LISTED]]
    if more > 0:
        lines.append(
            in_language_of(message, f"The library lists {more:,} more.", f"나머지 {more:,}개는 라이브러리에 있습니다.")
        )
    return "\n".join(lines)
